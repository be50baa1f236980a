package dev.literatim.sink.search;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.literatim.catalog.SchemaOperation;
import dev.literatim.catalog.StateJson;
import dev.literatim.documents.DocumentFormat;
import dev.literatim.documents.FieldNames;
import dev.literatim.documents.Relation;
import dev.literatim.schema.Column;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.DataType;
import dev.literatim.schema.ShapedColumns;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.util.Map;
import java.util.UUID;

/** Makes an index's settings and mappings from its table, and lays the user's own over them. */
record IndexBody(DocumentFormat format, boolean unsignedLong) {
    /** The sub-field by which the writer looks documents up, unless they have {@link Ties} for the column. */
    static final String SOUGHT = "key";

    private static final int USUAL_FIELD_LIMIT = 1000;

    ObjectNode of(Table table, Map<Relation, Relation.Join> joins) {
        ObjectNode body = own(format, table.name());
        ObjectNode mappings = body.withObjectProperty("mappings");
        mappings.putIfAbsent("dynamic", body.booleanNode(false));
        ObjectNode properties = mappings.withObjectProperty("properties");
        table.columns().forEach(column -> properties.putIfAbsent(column.name(), field(column)));
        // The writer finds a shard's documents by it, whatever the user's mappings say.
        ShapedColumns.shardOf(table)
                .ifPresent(
                        shard -> properties.putObject(ShapedColumns.SHARD_NAME).put("type", "keyword"));
        joins.forEach((relation, join) -> {
            ObjectNode field =
                    body.objectNode().put("type", relation.kind() == Relation.Kind.NEST ? "nested" : "object");
            join.taken()
                    .forEach(column -> field.withObjectProperty("properties").set(column.name(), field(column)));
            properties.putIfAbsent(relation.field(), field);
        });
        for (Column column : format.sought(table)) {
            ObjectNode sought = Ties.weighed(column)
                    ? properties.putObject(FieldNames.TIES)
                    : properties
                            .withObjectProperty(column.name())
                            .withObjectProperty("fields")
                            .putObject(SOUGHT);
            sought.put("type", "keyword")
                    // Elasticsearch takes the default from the index's settings, and finds no longer value.
                    .put("ignore_above", Integer.MAX_VALUE)
                    .put("doc_values", false);
        }
        ObjectNode settings = settings(body);
        int objects = table.columns().stream()
                .mapToInt(column -> column.name().split("\\.", -1).length - 1)
                .sum();
        settings.putIfAbsent(
                "index.mapping.total_fields.limit",
                body.numberNode(
                        USUAL_FIELD_LIMIT + 2 * mappings.findValues("type").size() + objects));
        return body.set("settings", settings);
    }

    /** Those of the body that creates an index, flat. A template may not make its translog asynchronous. */
    static ObjectNode settings(JsonNode body) {
        ObjectNode settings = flat(body.path("settings"));
        settings.putIfAbsent(
                UnsafeSetting.DURABILITY, settings.textNode(UnsafeSetting.SAFE.get(UnsafeSetting.DURABILITY)));
        return settings;
    }

    /** Settings under their whole names, as the cluster gives them. */
    static ObjectNode flat(JsonNode settings) {
        ObjectNode flat = Client.JSON.createObjectNode();
        settings.forEachEntry((name, value) -> flatten(name, value, flat));
        return flat;
    }

    private static void flatten(String path, JsonNode value, ObjectNode flat) {
        if (value.isObject()) {
            value.forEachEntry((name, inner) -> flatten(path + "." + name, inner, flat));
        } else {
            flat.set(path.startsWith("index.") ? path : "index." + path, value);
        }
    }

    /** The mappings for the columns that an ALTER has added. */
    ObjectNode added(SchemaOperation.Alter alter) {
        ObjectNode mappings = Client.JSON.createObjectNode();
        JsonNode own = own(format, alter.after().name()).path("mappings").path("properties");
        ObjectNode properties = mappings.putObject("properties");
        alter.after().columns().stream()
                .filter(column -> alter.before().findColumn(column.id()).isEmpty() && !own.has(column.name()))
                .forEach(column -> properties.set(column.name(), field(column)));
        return mappings;
    }

    /** What the user's option gives the table. */
    static ObjectNode own(DocumentFormat format, TableName table) {
        return StateJson.read(format.bodies().getOrDefault(table, "{}"), ObjectNode.class);
    }

    ObjectNode field(Column column) {
        ColumnType type = column.type();
        ObjectNode field = Client.JSON.createObjectNode();
        String unsigned = unsignedLong ? "unsigned_long" : "keyword";
        return switch (type.family()) {
            case INTEGER -> field.put("type", type.base() == DataType.BIGINT && type.unsigned() ? unsigned : "long");
            case BIT -> field.put("type", type.length() == Long.SIZE ? unsigned : "long");
            case YEAR -> field.put("type", "short");
            case FLOAT -> field.put("type", "float");
            case DECIMAL, DOUBLE -> field.put("type", "double");
            // A date such as 0000-00-00 stays in the document, and is found by no search.
            case DATE, DATETIME, TIMESTAMP ->
                field.put("type", "date")
                        .put("format", "strict_date_optional_time")
                        .put("ignore_malformed", true);
            case ENUM, SET, TIME, UUID, INET -> field.put("type", "keyword");
            case TEXT -> {
                field.putObject("fields")
                        .putObject("keyword")
                        .put("type", "keyword")
                        .put("ignore_above", 256);
                yield field.put("type", "text");
            }
            case BYTES, GEOMETRY ->
                type.base().largeObject()
                        ? field.put("type", "binary")
                        : field.put("type", "keyword").put("ignore_above", 1024);
            case JSON, VECTOR -> field.put("type", "object").put("enabled", false);
        };
    }
}
