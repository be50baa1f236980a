package dev.literatim.events;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.literatim.schema.TableName;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.Base64;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What a topic's writer needs to know of keys, whichever envelope they are in. */
public final class MessageKeys {
    private static final byte[] WHOLE_TABLE = Events.utf8("{}");
    private static final byte[] WHOLE_TABLE_WITH_SCHEMA = Events.utf8(ConnectSchemas.message(
            ConnectSchemas.whole(ConnectSchemas.struct("dev.literatim.WholeTable", ConnectSchemas.NO_FIELDS)), "{}"));

    /** A column that is named "schema" has no such value. */
    private static final byte[] WITH_SCHEMA = Events.utf8(ConnectSchemas.START + "{" + ConnectSchemas.plain("struct"));

    private static final Pattern PADDED_FRACTION = Pattern.compile("(?:\\.0+|(\\.\\d*[1-9])0+)(Z?)$");

    private MessageKeys() {}

    /** Of the event "forget this table". A compacted topic takes no message without a key, and no row has this one. */
    public static byte[] ofWholeTable(Envelope envelope) {
        return (envelope == Envelope.CONNECT ? WHOLE_TABLE_WITH_SCHEMA : WHOLE_TABLE).clone();
    }

    public static boolean isWholeTable(byte @Nullable [] key) {
        return Arrays.equals(key, WHOLE_TABLE) || Arrays.equals(key, WHOLE_TABLE_WITH_SCHEMA);
    }

    public static byte[] ofSchemaEvent(Envelope envelope, TableName table) {
        return Events.utf8(
                envelope == Envelope.CONNECT
                        ? ConnectSchemas.message(
                                ConnectSchemas.whole(ConnectSchemas.plain("string")), Events.quoted(table.toString()))
                        : table.toString());
    }

    /**
     * The bytes that choose a key's partition. A sink knows a row by its key's values, which stay when a wider type or
     * another order of the columns changes the bytes of Connect's keys. The delete under the old key must not overtake
     * the row under the new one, so those keys are placed by their values alone.
     */
    public static byte[] placement(byte[] key) {
        if (!Arrays.equals(key, 0, Math.min(key.length, WITH_SCHEMA.length), WITH_SCHEMA, 0, WITH_SCHEMA.length)) {
            return key;
        }
        Map<String, String> message = Members.of(new String(key, UTF_8));
        String schema = message.getOrDefault("schema", "");
        Map<String, Map<String, String>> fields =
                schema.contains(ConnectTypes.DECIMAL) ? ConnectSchemas.byName(schema) : Map.of();
        return Events.utf8(Members.of(message.get("payload")).entrySet().stream()
                .map(column -> text(column.getValue(), fields.getOrDefault(Events.quoted(column.getKey()), Map.of())))
                .map(text -> PADDED_FRACTION.matcher(text).replaceFirst("$1$2"))
                .sorted()
                .collect(joining(",")));
    }

    private static String text(String json, Map<String, String> field) {
        String text = unquoted(json);
        String scale = Members.of(field.get("parameters")).get("scale");
        if (scale == null) {
            return text;
        }
        try {
            return new BigDecimal(new BigInteger(Base64.getDecoder().decode(text)), Byte.parseByte(unquoted(scale)))
                    .toPlainString();
        } catch (IllegalArgumentException e) {
            // It is another producer's key, in a topic that has been taken over.
            return text;
        }
    }

    private static String unquoted(String json) {
        return json.startsWith("\"") ? json.substring(1, json.length() - 1) : json;
    }
}
