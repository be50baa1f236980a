package dev.literatim.events;

import static java.util.stream.Collectors.joining;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Floats;
import dev.literatim.encode.CellEncoder;
import dev.literatim.encode.JsonCells;
import dev.literatim.encode.JsonObjects;
import dev.literatim.encode.Row;
import dev.literatim.encode.TypedEncoder;
import dev.literatim.engine.SchemaChange;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.DataType;
import dev.literatim.schema.Table;
import dev.literatim.text.JsonText;
import dev.literatim.text.Transcoder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Events as Canal's flat messages, with one row in each. Every value is a string. */
final class CanalEvents implements Events {
    private static final byte[] INSERT = Events.utf8(",\"isDdl\":false,\"type\":\"INSERT\",\"old\":null,\"data\":[");
    private static final byte[] DELETE = Events.utf8(",\"isDdl\":false,\"type\":\"DELETE\",\"old\":null,\"data\":[");
    private static final byte[] UPDATE = Events.utf8(",\"isDdl\":false,\"type\":\"UPDATE\",\"old\":[");
    private static final byte[] DATA = Events.utf8("],\"data\":[");

    private final JsonObjects objects;
    private final int[] key;
    private final byte[] description;
    private final Bytes start = new Bytes();

    CanalEvents(Table table, CellEncoder[] cells) {
        objects = new JsonObjects(table, cells);
        key = table.positionsOf(table.keyColumns());
        description = Events.utf8(
                "{\"id\":0,\"sql\":\"\",\"database\":%s,\"table\":%s,\"pkNames\":%s,\"mysqlType\":%s,\"sqlType\":%s"
                        .formatted(
                                Events.quoted(table.name().database()),
                                Events.quoted(table.name().table()),
                                key.length == 0 ? "null" : Events.names(table.keyColumns()),
                                byColumn(table, type -> Events.quoted(type.declared())),
                                byColumn(table, type -> jdbcType(type))));
    }

    private static String byColumn(Table table, Function<ColumnType, Object> value) {
        return table.columns().stream()
                .map(column -> Events.quoted(column.name()) + ":" + value.apply(column.type()))
                .collect(joining(",", "{", "}"));
    }

    /** The codes of {@code java.sql.Types}. An unsigned integer has that of the next wider type. */
    private static int jdbcType(ColumnType type) {
        return switch (type.family()) {
            case INTEGER ->
                List.of(-6, 5, 4, -5, 3)
                        .get(
                                switch (type.base().width() + (type.unsigned() ? 1 : 0)) {
                                    case 1, 2 -> type.base().width() - (type.unsigned() ? 0 : 1);
                                    case 3, 4 -> 2;
                                    case 5, 8 -> 3;
                                    default -> 4;
                                });
            case DECIMAL -> 3;
            case FLOAT -> 7;
            case DOUBLE -> 8;
            case BIT -> -7;
            case DATE -> 91;
            case TIME -> 92;
            case DATETIME, TIMESTAMP -> 93;
            case BYTES, GEOMETRY, VECTOR -> 2004;
            default ->
                type.base() == DataType.CHAR
                        ? 1
                        : type.family() == DataType.Family.TEXT && type.base().largeObject() ? 2005 : 12;
        };
    }

    static @Nullable CellEncoder cell(ColumnType type, Function<String, Transcoder> transcoders) {
        return switch (type.family()) {
            case FLOAT ->
                new TypedEncoder(type, (cell, out) -> {
                    Floats.putFloat((float) cell.asDouble(), out.put('"'));
                    out.put('"');
                });
            case INTEGER, DECIMAL, BIT, YEAR, DOUBLE ->
                JsonCells.quoted(new JsonCells(JsonCells.LargeNumbers.NUMBER).of(type, transcoders));
            case DATETIME, TIMESTAMP, JSON -> JsonText::putString;
            case BYTES, GEOMETRY, VECTOR ->
                (cell, offset, length, out) ->
                        JsonText.putString(new String(cell, offset, length, StandardCharsets.ISO_8859_1), out);
            default -> null;
        };
    }

    @Override
    public void from(String gtid, long epochMillis, boolean cascaded) {
        start.clear()
                .put(description)
                .putUtf8(",\"gtid\":\"" + gtid + "\",\"es\":" + epochMillis + ",\"ts\":" + System.currentTimeMillis()
                        + (cascaded ? ",\"isCascaded\":true" : ""));
    }

    @Override
    public void copied(Row row, Bytes out) {
        inserted(row, out);
    }

    @Override
    public void inserted(Row row, Bytes out) {
        objects.whole(row, out.put(start).put(INSERT)).put(']').put('}');
    }

    @Override
    public void updated(Row before, Row after, Bytes out) {
        objects.whole(
                        after,
                        objects.replaced(before, after, out.put(start).put(UPDATE))
                                .put(DATA))
                .put(']')
                .put('}');
    }

    @Override
    public void deleted(Row row, Bytes out) {
        objects.whole(row, out.put(start).put(DELETE)).put(']').put('}');
    }

    @Override
    public void key(Row row, Bytes out) {
        objects.some(row, key, out);
    }

    @Override
    public void truncated(Bytes out) {
        ddl("TRUNCATE", out);
    }

    @Override
    public void defined(SchemaChange change, Bytes out) {
        ddl(change == SchemaChange.DROP ? "ERASE" : change.name(), out);
    }

    private void ddl(String type, Bytes out) {
        out.put(start).putUtf8(",\"isDdl\":true,\"type\":\"" + type + "\",\"old\":null,\"data\":null}");
    }
}
