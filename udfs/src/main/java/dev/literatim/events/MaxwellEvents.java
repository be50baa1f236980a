package dev.literatim.events;

import static java.util.stream.Collectors.joining;

import dev.literatim.bytes.Bytes;
import dev.literatim.encode.CellEncoder;
import dev.literatim.encode.JsonCells;
import dev.literatim.encode.JsonObjects;
import dev.literatim.encode.Row;
import dev.literatim.engine.SchemaChange;
import dev.literatim.position.BinlogOffset;
import dev.literatim.schema.Column;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.Table;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Events as Maxwell writes them. A copied row is an {@code insert}, since many readers refuse its
 * {@code bootstrap-insert}.
 */
final class MaxwellEvents implements Events {
    /** Comes before a column's name in a message's key. */
    static final String IN_KEY = "pk.";

    private static final byte[] INSERT = Events.utf8(",\"type\":\"insert\",\"data\":");
    private static final byte[] UPDATE = Events.utf8(",\"type\":\"update\",\"data\":");
    private static final byte[] DELETE = Events.utf8(",\"type\":\"delete\",\"data\":");
    private static final byte[] OLD = Events.utf8(",\"old\":");

    private final Table table;
    private final JsonObjects objects;
    private final JsonObjects keys;
    private final int[] key;
    private final byte[] name;
    private final Bytes start = new Bytes();

    MaxwellEvents(Table table, CellEncoder[] cells) {
        this.table = table;
        objects = new JsonObjects(table, cells);
        keys = new JsonObjects(
                table.columns().stream()
                        .map(column -> IN_KEY + column.name().toLowerCase(Locale.ROOT))
                        .toList(),
                cells);
        key = table.positionsOf(table.keyColumns());
        name = Events.utf8("{\"database\":" + Events.quoted(table.name().database()) + ",\"table\":"
                + Events.quoted(table.name().table()));
    }

    static @Nullable CellEncoder cell(ColumnType type) {
        return switch (type.family()) {
            case SET -> JsonCells.labelArray(type);
            case DATETIME, TIMESTAMP -> JsonCells.quoted(CellEncoder.VERBATIM);
            default -> null;
        };
    }

    @Override
    public void from(String gtid, long epochMillis, boolean cascaded) {
        start.clear()
                .put(name)
                .putUtf8(",\"ts\":" + epochMillis / 1000
                        + (gtid.isEmpty()
                                ? ""
                                : (BinlogOffset.isOne(gtid) ? ",\"position\":\"" : ",\"gtid\":\"") + gtid + '"')
                        + (cascaded ? ",\"cascaded\":true" : ""));
    }

    @Override
    public void copied(Row row, Bytes out) {
        inserted(row, out);
    }

    @Override
    public void inserted(Row row, Bytes out) {
        objects.whole(row, out.put(start).put(INSERT)).put('}');
    }

    @Override
    public void updated(Row before, Row after, Bytes out) {
        objects.replaced(
                        before,
                        after,
                        objects.whole(after, out.put(start).put(UPDATE)).put(OLD))
                .put('}');
    }

    @Override
    public void deleted(Row row, Bytes out) {
        objects.whole(row, out.put(start).put(DELETE)).put('}');
    }

    @Override
    public void key(Row row, Bytes out) {
        out.put(name);
        for (int column : key) {
            keys.member(row, column, out);
        }
        out.put('}');
    }

    @Override
    public void truncated(Bytes out) {
        out.put(start).putUtf8(",\"type\":\"table-truncate\"}");
    }

    @Override
    public void defined(SchemaChange change, Bytes out) {
        out.put(start).putUtf8(",\"type\":\"table-" + change.name().toLowerCase(Locale.ROOT) + "\",\"sql\":null");
        if (change != SchemaChange.DROP) {
            String columns = table.columns().stream().map(MaxwellEvents::column).collect(joining(","));
            out.putUtf8(",\"def\":")
                    .put(name)
                    .putUtf8(
                            ",\"columns\":[" + columns + "],\"primary-key\":" + Events.names(table.keyColumns()) + "}");
        }
        out.put('}');
    }

    private static String column(Column column) {
        ColumnType type = column.type();
        return "{\"type\":\"" + type.base().sqlName() + "\",\"name\":" + Events.quoted(column.name())
                + switch (type.family()) {
                    case INTEGER -> ",\"signed\":" + !type.unsigned();
                    case TEXT -> ",\"charset\":" + Events.quoted(type.charset());
                    case ENUM, SET ->
                        type.members().stream().map(Events::quoted).collect(joining(",", ",\"enum-values\":[", "]"));
                    case TIME, DATETIME, TIMESTAMP -> ",\"column-length\":" + type.scale();
                    default -> "";
                }
                + "}";
    }
}
