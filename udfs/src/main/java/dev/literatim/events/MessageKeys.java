package dev.literatim.events;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.literatim.schema.ShapedColumns;
import dev.literatim.schema.TableName;
import java.util.Arrays;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a topic's writer needs to know of keys, whichever envelope they are in. */
public final class MessageKeys {
    private static final byte[] WHOLE_TABLE = Events.utf8("{}");
    private static final byte[] WHOLE_TABLE_WITH_SCHEMA = Events.utf8(ConnectSchemas.message(
            ConnectSchemas.whole(ConnectSchemas.struct("dev.literatim.WholeTable", ConnectSchemas.NO_FIELDS)), "{}"));

    /** A column that is named "schema" has no such value. */
    private static final byte[] WITH_SCHEMA = Events.utf8(ConnectSchemas.START + "{" + ConnectSchemas.plain("struct"));

    private MessageKeys() {}

    /** Of the event "forget this table". A compacted topic takes no message without a key, and no row has this one. */
    public static byte[] ofWholeTable(Envelope envelope) {
        return (envelope == Envelope.CONNECT ? WHOLE_TABLE_WITH_SCHEMA : WHOLE_TABLE).clone();
    }

    public static boolean isWholeTable(byte @Nullable [] key) {
        return Arrays.equals(key, WHOLE_TABLE) || Arrays.equals(key, WHOLE_TABLE_WITH_SCHEMA);
    }

    /** Whether a message is one of this shard's, in any envelope. */
    public static boolean isOfShard(byte @Nullable [] key, String shard) {
        Map<String, String> members = Members.of(key == null ? null : new String(key, UTF_8));
        Map<String, String> columns = key != null && hasSchema(key) ? Members.of(members.get("payload")) : members;
        return Events.quoted(shard)
                .equals(columns.getOrDefault(
                        ShapedColumns.SHARD_NAME, columns.get(MaxwellEvents.IN_KEY + ShapedColumns.SHARD_NAME)));
    }

    public static byte[] ofSchemaEvent(Envelope envelope, TableName table) {
        return Events.utf8(
                envelope == Envelope.CONNECT
                        ? ConnectSchemas.message(
                                ConnectSchemas.whole(ConnectSchemas.plain("string")), Events.quoted(table.toString()))
                        : table.toString());
    }

    /** Whether it is as Kafka Connect's JsonConverter writes a row's key, whoever sent it. */
    public static boolean hasSchema(byte[] key) {
        return Arrays.equals(key, 0, Math.min(key.length, WITH_SCHEMA.length), WITH_SCHEMA, 0, WITH_SCHEMA.length);
    }

    /**
     * The bytes that choose a key's partition. A sink knows a row by its key's values, which stay when a wider type or
     * another order of the columns changes the bytes of Connect's keys. The delete under the old key must not overtake
     * the row under the new one, so those keys are placed by their values alone.
     */
    public static byte[] placement(byte[] key) {
        return hasSchema(key) ? Events.utf8(KeyValues.of(new String(key, UTF_8))) : key;
    }
}
