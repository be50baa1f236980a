package dev.literatim.events;

import static java.util.stream.Collectors.joining;

import dev.literatim.bytes.Bytes;
import dev.literatim.encode.CellEncoder;
import dev.literatim.encode.JsonObjects;
import dev.literatim.encode.Row;
import dev.literatim.engine.SchemaChange;
import dev.literatim.position.BinlogOffset;
import dev.literatim.schema.Table;
import org.jspecify.annotations.Nullable;

/**
 * Events with Debezium's field names. Our own have a shorter {@code source}, and keep an update that changes the key as
 * one event.
 */
final class DebeziumEvents implements Events {
    private static final byte[] READ = Events.utf8("{\"op\":\"r\",\"before\":null,\"after\":");
    private static final byte[] CREATE = Events.utf8("{\"op\":\"c\",\"before\":null,\"after\":");
    private static final byte[] UPDATE = Events.utf8("{\"op\":\"u\",\"before\":");
    private static final byte[] DELETE = Events.utf8("{\"op\":\"d\",\"before\":");
    private static final byte[] AFTER = Events.utf8(",\"after\":");
    private static final byte[] NOTHING_AFTER = Events.utf8(",\"after\":null");
    private static final byte[] TIME = Events.utf8(",\"ts_ms\":");

    private final Table table;
    private final JsonObjects objects;
    private final int[] key;
    private final boolean faithful;

    /** All that comes before a GTID. */
    private final byte[] logged;

    private final byte[] copied;
    private final Bytes ending = new Bytes();

    /** With a name for the pipeline, the events are Debezium's and not ours. */
    DebeziumEvents(Table table, CellEncoder[] cells, @Nullable String pipeline) {
        this.table = table;
        objects = new JsonObjects(table, cells);
        key = table.positionsOf(table.keyColumns());
        faithful = pipeline != null;
        String source = ",\"source\":{\"db\":" + Events.quoted(table.name().database()) + ",\"table\":"
                + Events.quoted(table.name().table())
                + (pipeline == null ? "" : ",\"connector\":\"mysql\",\"name\":" + Events.quoted(pipeline));
        logged = Events.utf8(source + (faithful ? ",\"snapshot\":\"false\"" : "") + ",\"gtid\":");
        copied = Events.utf8(source + (faithful ? ",\"snapshot\":\"true\"" : "") + ",\"gtid\":null");
    }

    @Override
    public void from(String gtid, long epochMillis, boolean cascaded) {
        if (gtid.isEmpty()) {
            ending.clear().put(copied);
        } else if (faithful && BinlogOffset.isOne(gtid)) {
            BinlogOffset start = BinlogOffset.parse(gtid);
            ending.clear().put(logged).putUtf8("null,\"file\":\"" + start.file() + "\",\"pos\":" + start.offset());
        } else {
            ending.clear().put(logged).put('"').putUtf8(gtid).put('"');
        }
        ending.put(TIME)
                .putDecimal(epochMillis)
                .put('}')
                .put(TIME)
                .putDecimal(System.currentTimeMillis())
                .putUtf8(cascaded ? ",\"cascaded\":true}" : "}");
    }

    @Override
    public void copied(Row row, Bytes out) {
        objects.whole(row, out.put(READ)).put(ending);
    }

    @Override
    public void inserted(Row row, Bytes out) {
        objects.whole(row, out.put(CREATE)).put(ending);
    }

    @Override
    public void updated(Row before, Row after, Bytes out) {
        objects.again(after, objects.whole(before, out.put(UPDATE)).put(AFTER)).put(ending);
    }

    @Override
    public void deleted(Row row, Bytes out) {
        objects.whole(row, out.put(DELETE)).put(NOTHING_AFTER).put(ending);
    }

    @Override
    public void key(Row row, Bytes out) {
        objects.some(row, key, out);
    }

    @Override
    public void truncated(Bytes out) {
        out.putUtf8("{\"op\":\"t\",\"before\":null,\"after\":null").put(ending);
    }

    @Override
    public void defined(SchemaChange change, Bytes out) {
        String columns = table.columns().stream()
                .map(column -> "{\"name\":%s,\"typeName\":%s,\"typeExpression\":%s,\"position\":%d,\"optional\":%b}"
                        .formatted(
                                Events.quoted(column.name()),
                                Events.quoted(
                                        column.type().base() + (column.type().unsigned() ? " UNSIGNED" : "")),
                                Events.quoted(column.type().declared()),
                                table.columns().indexOf(column) + 1,
                                column.nullable()))
                .collect(joining(",", "[", "]"));
        String definition = change == SchemaChange.DROP
                ? "null"
                : "{\"primaryKeyColumnNames\":" + Events.names(table.keyColumns()) + ",\"columns\":" + columns + "}";
        out.putUtf8("{%s\"databaseName\":%s,\"ddl\":null,\"tableChanges\":[{\"type\":\"%s\",\"id\":%s,\"table\":%s}]"
                        .formatted(
                                faithful ? "" : "\"op\":\"s\",",
                                Events.quoted(table.name().database()),
                                change,
                                Events.quoted('"' + table.name().database() + "\".\""
                                        + table.name().table() + '"'),
                                definition))
                .put(ending);
    }
}
