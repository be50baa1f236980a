package dev.literatim.events;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.bytes.Decimal;
import dev.literatim.bytes.Floats;
import dev.literatim.encode.Cell;
import dev.literatim.encode.CellEncoder;
import dev.literatim.encode.JsonCells;
import dev.literatim.encode.TypedEncoder;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.DataType;
import dev.literatim.text.JsonText;
import org.jspecify.annotations.Nullable;

/** Debezium's spellings under its default settings, where they are not the usual ones. */
final class DebeziumCells {

    private static final int POINT_BYTES = 25;

    private DebeziumCells() {}

    static @Nullable CellEncoder of(ColumnType type, JsonCells.LargeNumbers largeNumbers) {
        return switch (type.family()) {
            case INTEGER -> CellEncoder.VERBATIM;
            case DECIMAL -> largeNumbers == JsonCells.LargeNumbers.STRING ? null : unscaled(type);
            case BIT ->
                type.length() == 1
                        ? (cell, offset, length, out) -> out.putUtf8(cell[offset] == 0 ? "false" : "true")
                        : (cell, offset, length, out) -> base64(
                                new Bytes(Long.BYTES)
                                        .putFixed(Cursor.bigEndian(cell, offset, length), length)
                                        .toArray(),
                                out);
            case DATE -> sinceEpoch(type, 1);
            case DATETIME -> sinceEpoch(type, type.scale() > 3 ? 1 : 1000);
            case TIME -> new TypedEncoder(type, (cell, out) -> out.putDecimal(cell.asLong()));
            case JSON -> JsonText::putString;
            case GEOMETRY -> (cell, offset, length, out) -> geometry(type, cell, offset, length, out);
            default -> null;
        };
    }

    private static void base64(byte[] bytes, Bytes out) {
        out.put('"').putBase64(bytes, 0, bytes.length).put('"');
    }

    private static CellEncoder unscaled(ColumnType type) {
        Bytes bytes = new Bytes();
        return new TypedEncoder(type, (cell, out) -> {
            Decimal decimal = cell.asDecimal();
            decimal.putUnscaled(decimal.width(), bytes.clear());
            out.put('"').putBase64(bytes.array(), 0, bytes.size()).put('"');
        });
    }

    /** Debezium gives null or another day for a date such as 0000-00-00. Here it is a string. */
    private static CellEncoder sinceEpoch(ColumnType type, int divisor) {
        return new TypedEncoder(type, (cell, out) -> {
            long number = cell.asLong();
            if (number == Cell.NOT_IN_CALENDAR) {
                cell.write(JsonText::putString, out);
            } else {
                out.putDecimal(number / divisor);
            }
        });
    }

    private static void geometry(ColumnType type, byte[] cell, int offset, int length, Bytes out) {
        out.put('{');
        if (type.base() == DataType.POINT && length == POINT_BYTES) {
            Floats.putDouble(Double.longBitsToDouble(Cursor.littleEndian(cell, offset + 9, 8)), out.putUtf8("\"x\":"));
            Floats.putDouble(
                    Double.longBitsToDouble(Cursor.littleEndian(cell, offset + 17, 8)), out.putUtf8(",\"y\":"));
            out.put(',');
        }
        int head = Math.min(length, Integer.BYTES);
        long srid = Cursor.littleEndian(cell, offset, head);
        out.putUtf8("\"wkb\":\"")
                .putBase64(cell, offset + head, length - head)
                .putUtf8("\",\"srid\":" + (srid == 0 ? "null" : srid)
                        + (type.base() == DataType.POINT ? "}" : ",\"extensions\":null}"));
    }
}
