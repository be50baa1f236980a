package dev.literatim.decode;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.bytes.Damaged;
import dev.literatim.bytes.Floats;
import dev.literatim.bytes.Zlib;
import dev.literatim.change.Layout.LogColumn;
import dev.literatim.change.LogType;
import dev.literatim.schema.ColumnType;
import java.util.Arrays;
import java.util.UUID;

/**
 * How one column lies in a binlog row image, and how to read it.
 *
 * @param width the bytes of the value, or of the length before it if {@code sized}
 */
record LoggedCell(int width, boolean sized, CellReader reader) {
    /** The type is the catalog's, and was checked against the logged column when the table was mapped. */
    static LoggedCell forColumn(LogColumn logged, ColumnType type, BinaryJson json) {
        int digits = type.scale();
        int fraction = (logged.scale() + 1) / 2;
        return switch (logged.type()) {
            case TINY, SHORT, INT24, LONG, LONGLONG -> fixed(type.base().width(), integer(type.unsigned()));
            case YEAR -> fixed(1, (image, at, length, cell) -> cell.putDecimal(LoggedValues.year(image, at)));
            case FLOAT, DOUBLE ->
                fixed(
                        logged.type() == LogType.FLOAT ? 4 : 8,
                        (image, at, length, cell) -> Floats.putDouble(LoggedValues.floating(image, at, length), cell));
            case DECIMAL ->
                fixed(
                        PackedDecimal.width(logged.size(), digits),
                        (image, at, length, cell) -> PackedDecimal.print(image, at, logged.size(), digits, cell));
            case BIT -> fixed((logged.size() + 7) / 8, CellReader.VERBATIM);
            case ENUM, SET -> fixed(logged.size(), integer(true));
            case DATE -> fixed(3, Temporals::date);
            case TIME -> fixed(3 + fraction, Temporals.time(digits));
            case DATETIME -> fixed(5 + fraction, Temporals.dateTime(digits));
            case TIMESTAMP -> fixed(4 + fraction, Temporals.timestamp(digits));
            case OLD_TIME -> OldTemporals.time(digits);
            case OLD_DATETIME -> OldTemporals.dateTime(digits);
            case OLD_TIMESTAMP -> OldTemporals.timestamp(digits);
            case STRING -> sized(lengthWidth(logged), fixedString(type));
            case VARCHAR -> sized(lengthWidth(logged), CellReader.VERBATIM);
            case VARCHAR_COMPRESSED -> sized(lengthWidth(logged), LoggedCell::compressed);
            case BLOB, GEOMETRY, VECTOR -> sized(logged.size(), CellReader.VERBATIM);
            case BLOB_COMPRESSED -> sized(logged.size(), LoggedCell::compressed);
            case JSON -> sized(logged.size(), json::print);
        };
    }

    static LoggedCell fixed(int width, CellReader reader) {
        return new LoggedCell(width, false, reader);
    }

    private static LoggedCell sized(int width, CellReader reader) {
        return new LoggedCell(width, true, reader);
    }

    private static int lengthWidth(LogColumn logged) {
        return logged.size() > 255 ? 2 : 1;
    }

    private static CellReader integer(boolean unsigned) {
        if (unsigned) {
            return (image, at, length, cell) -> cell.putUnsigned(Cursor.littleEndian(image, at, length));
        }
        return (image, at, length, cell) -> cell.putDecimal(LoggedValues.signed(image, at, length));
    }

    // The log strips trailing zero bytes from these types, but a SELECT does not.
    private static CellReader fixedString(ColumnType type) {
        return switch (type.base()) {
            case BINARY -> padded(type.length(), CellReader.VERBATIM);
            case UUID -> padded(16, Addresses::uuid);
            case INET4 -> padded(4, Addresses::inet4);
            case INET6 -> padded(16, Addresses::inet6);
            default -> CellReader.VERBATIM;
        };
    }

    private static CellReader padded(int width, CellReader next) {
        byte[] whole = new byte[width];
        return (image, at, length, cell) -> {
            if (length > width) {
                throw new Damaged(length + " bytes for a type of " + width);
            }
            System.arraycopy(image, at, whole, 0, length);
            Arrays.fill(whole, length, width, (byte) 0);
            next.read(whole, 0, width, cell);
        };
    }

    private static void compressed(byte[] image, int at, int length, Bytes cell) {
        if (length > 0 && image[at] == 0) {
            cell.put(image, at + 1, length - 1);
        } else if (length > 0) {
            Zlib.inflate(new Cursor(image, at, length), cell);
        }
    }
}
