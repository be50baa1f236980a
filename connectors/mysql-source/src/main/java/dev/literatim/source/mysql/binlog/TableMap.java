package dev.literatim.source.mysql.binlog;

import dev.literatim.bytes.Cursor;
import dev.literatim.change.Layout.LogColumn;
import dev.literatim.change.LogType;
import dev.literatim.schema.TableName;
import dev.literatim.source.mysql.server.Definitions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A TABLE_MAP event. The columns are read only for a table that the pipeline takes. */
final class TableMap {
    private final byte[] body;
    private final TableName name;
    private final int columnsAt;

    /** The event's view of the columns, with its optional metadata by field type. */
    record Columns(List<LogColumn> list, Map<Integer, byte[]> metadata) {}

    /** The body starts after the table's id and the flags. */
    TableMap(byte[] body, boolean foldsNames) {
        this.body = body;
        Cursor in = new Cursor(body);
        name = new TableName(Definitions.fold(name(in), foldsNames), Definitions.fold(name(in), foldsNames));
        columnsAt = in.position();
    }

    private static String name(Cursor in) {
        String name = in.utf8(in.packed());
        in.take(1);
        return name;
    }

    TableName name() {
        return name;
    }

    boolean sameAs(Cursor other) {
        return Arrays.equals(
                body, 0, body.length, other.array(), other.position(), other.position() + other.remaining());
    }

    Columns columns() {
        Cursor in = new Cursor(body, columnsAt, body.length - columnsAt);
        byte[] types = in.bytes(in.packed());
        Cursor details = in.slice(in.packed());
        List<LogColumn> columns = new ArrayList<>();
        for (byte type : types) {
            columns.add(column(LogType.of(type & 0xFF), details));
        }
        in.take((types.length + 7) / 8);
        Map<Integer, byte[]> metadata = new HashMap<>();
        while (in.hasMore()) {
            metadata.put(in.u8(), in.bytes(in.packed()));
        }
        return new Columns(columns, metadata);
    }

    private static LogColumn column(LogType type, Cursor details) {
        return switch (type) {
            case FLOAT, DOUBLE, BLOB, BLOB_COMPRESSED, GEOMETRY, JSON, VECTOR -> new LogColumn(type, details.u8(), 0);
            case VARCHAR, VARCHAR_COMPRESSED -> new LogColumn(type, (int) details.fixed(2), 0);
            case TIME, DATETIME, TIMESTAMP -> new LogColumn(type, 0, details.u8());
            case DECIMAL -> new LogColumn(type, details.u8(), details.u8());
            case BIT -> new LogColumn(type, details.u8() + 8 * details.u8(), 0);
            case STRING, ENUM, SET -> {
                // The real type is in the first byte, where a long CHAR also hides two bits of its length, inverted.
                int first = details.u8();
                yield new LogColumn(LogType.of(first | 0x30), details.u8() | ((~first & 0x30) << 4), 0);
            }
            default -> new LogColumn(type, 0, 0);
        };
    }
}
