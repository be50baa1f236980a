package dev.literatim.events;

import static java.util.stream.Collectors.joining;

import dev.literatim.schema.TableName;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes and reads the schemas that Kafka Connect's JsonConverter wants beside each key and value. */
final class ConnectSchemas {
    static final String START = "{\"schema\":";
    static final String PAYLOAD = ",\"payload\":";

    /** Of a struct without any. */
    static final String NO_FIELDS = "[]";

    private static final String ORIGIN = String.join(
            ",",
            field(
                    "source",
                    struct(
                            "dev.literatim.Source",
                            list(
                                    required("db", "string"),
                                    required("table", "string"),
                                    required("connector", "string"),
                                    required("name", "string"),
                                    required("snapshot", "string"),
                                    optional("gtid", "string"),
                                    optional("file", "string"),
                                    optional("pos", "int64"),
                                    required("ts_ms", "int64"))),
                    false),
            required("ts_ms", "int64"));

    /** Debezium's sinks and transformations know a schema event by this name. */
    static final String SCHEMA_CHANGE = whole(struct(
            "io.debezium.connector.mysql.SchemaChangeValue",
            list(
                    required("databaseName", "string"),
                    optional("ddl", "string"),
                    field("tableChanges", arrayOf(tableChange()), false),
                    ORIGIN)));

    private ConnectSchemas() {}

    private static String tableChange() {
        String column = struct(
                "dev.literatim.Column",
                list(
                        required("name", "string"),
                        required("typeName", "string"),
                        required("typeExpression", "string"),
                        required("position", "int32"),
                        required("optional", "boolean")));
        String table = struct(
                "dev.literatim.Table",
                list(
                        field("primaryKeyColumnNames", arrayOf(plain("string")), false),
                        field("columns", arrayOf(column), false)));
        return struct(
                "dev.literatim.TableChange",
                list(required("type", "string"), required("id", "string"), field("table", table, true)));
    }

    /** Of a change, whose two rows have these fields. */
    static String envelope(TableName table, String before, String after) {
        // Avro has one definition for a name.
        String earlier = before.equals(after) ? "Value" : "EarlierValue";
        return whole(struct(
                name(table, "Envelope"),
                list(
                        field("before", struct(name(table, earlier), before), true),
                        field("after", struct(name(table, "Value"), after), true),
                        required("op", "string"),
                        ORIGIN,
                        optional("cascaded", "boolean"),
                        optional("last", "boolean"))));
    }

    static String key(TableName table, String fields) {
        return whole(struct(name(table, "Key"), fields));
    }

    /** One that Avro takes too. */
    private static String name(TableName table, String last) {
        return Stream.of(table.database(), table.table(), last)
                .map(part -> part.replaceAll("\\W", "_").replaceFirst("^\\d", "_$0"))
                .collect(joining("."));
    }

    static String message(String schema, String payload) {
        return START + schema + PAYLOAD + payload + "}";
    }

    /** The fields of a struct's schema, as a JSON array. */
    static String fieldsOf(@Nullable String struct) {
        return Members.of(struct).getOrDefault("fields", NO_FIELDS);
    }

    /** The members of each field of a struct, by its name as a JSON string. */
    static Map<String, Map<String, String>> byName(@Nullable String struct) {
        Map<String, Map<String, String>> fields = new HashMap<>();
        for (String field : Members.items(fieldsOf(struct))) {
            Map<String, String> members = Members.of(field);
            fields.put(members.getOrDefault("field", ""), members);
        }
        return fields;
    }

    static String plain(String type) {
        return "\"type\":\"" + type + '"';
    }

    /** The type is given as some members of a schema, like those of {@link #plain}. */
    static String field(String name, String type, boolean optional) {
        return "{" + type + ",\"optional\":" + optional + ",\"field\":" + Events.quoted(name) + "}";
    }

    static String whole(String type) {
        return "{" + type + ",\"optional\":false}";
    }

    static String arrayOf(String type) {
        return plain("array") + ",\"items\":" + whole(type);
    }

    static String struct(String name, String fields) {
        return plain("struct") + ",\"fields\":" + fields + ",\"name\":\"" + name + '"';
    }

    private static String required(String name, String type) {
        return field(name, plain(type), false);
    }

    private static String optional(String name, String type) {
        return field(name, plain(type), true);
    }

    private static String list(String... fields) {
        return "[" + String.join(",", fields) + "]";
    }
}
