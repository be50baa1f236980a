package dev.literatim.sink.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.bytes.Decimal;
import dev.literatim.encode.Cell;
import dev.literatim.encode.CellEncoder;
import dev.literatim.encode.Cells;
import dev.literatim.encode.TypedEncoder;
import dev.literatim.encode.Unfit;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.DataType;
import dev.literatim.text.Transcoder;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import org.apache.avro.util.Utf8;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ByteBuffers;
import org.jspecify.annotations.Nullable;

/**
 * A column's type in Iceberg, and the form that its values have until they are written: a byte that is 0 for NULL, and
 * then a number of 8 bytes that sort as it does, or bytes with their length. A value keeps its form when Iceberg
 * promotes its type, so a {@link RowKey} is the same whether it is made from the binlog or from an old file. Spools
 * have this form.
 */
final class ColumnCodec {
    private static final int MOST_DIGITS = 38;
    private static final Type UNSIGNED_64 = Types.DecimalType.of(20, 0);

    private ColumnCodec() {}

    static Type typeOf(ColumnType type, boolean datesAsText) {
        Type text = Types.StringType.get();
        return switch (type.family()) {
            case INTEGER -> integer(type.base().width() * Byte.SIZE + (type.unsigned() ? 1 : 0));
            case BIT -> integer(type.length() + 1);
            case YEAR -> Types.IntegerType.get();
            case DECIMAL -> type.length() <= MOST_DIGITS ? Types.DecimalType.of(type.length(), type.scale()) : text;
            case FLOAT -> Types.FloatType.get();
            case DOUBLE -> Types.DoubleType.get();
            case DATE -> datesAsText ? text : Types.DateType.get();
            case DATETIME -> datesAsText ? text : Types.TimestampType.withoutZone();
            case TIMESTAMP -> datesAsText ? text : Types.TimestampType.withZone();
            // Iceberg's time is a time of day, and MySQL's is up to 838 hours either way.
            case TIME, TEXT, ENUM, SET, JSON, UUID, INET -> text;
            case BYTES, GEOMETRY, VECTOR -> Types.BinaryType.get();
        };
    }

    /** @param bits with the sign's */
    private static Type integer(int bits) {
        return bits <= Integer.SIZE ? Types.IntegerType.get() : bits <= Long.SIZE ? Types.LongType.get() : UNSIGNED_64;
    }

    /** It spells what follows the first byte. */
    static CellEncoder encoder(ColumnType source, Type type, Function<String, Transcoder> transcoders) {
        CellEncoder sized = (cell, offset, length, out) -> out.putPacked(length).put(cell, offset, length);
        return switch (type.typeId()) {
            case INTEGER, LONG -> new TypedEncoder(source, (cell, out) -> putNumber(cell.asLong(), out));
            case DATE, TIMESTAMP -> new TypedEncoder(source, (cell, out) -> putNumber(inCalendar(cell), out));
            case FLOAT, DOUBLE ->
                new TypedEncoder(source, (cell, out) -> putNumber(Double.doubleToLongBits(cell.asDouble()), out));
            case DECIMAL ->
                new TypedEncoder(
                        source,
                        source.family() == DataType.Family.DECIMAL
                                ? (cell, out) -> {
                                    Decimal digits = cell.asDecimal();
                                    digits.putUnscaled(digits.width(), out.putPacked(digits.width()));
                                }
                                : (cell, out) -> putSized(
                                        BigInteger.valueOf(cell.asLong() >>> 1)
                                                .shiftLeft(1)
                                                .add(BigInteger.valueOf(cell.asLong() & 1))
                                                .toByteArray(),
                                        out));
            default ->
                source.collation() != null && type.typeId() == Type.TypeID.STRING
                        ? Cells.asText(source, transcoders, sized)
                        : sized;
        };
    }

    private static long inCalendar(Cell cell) {
        long value = cell.asLong();
        if (value == Cell.NOT_IN_CALENDAR) {
            Bytes text = new Bytes();
            cell.write(CellEncoder.VERBATIM, text);
            throw new Unfit(
                    text + ", which is not in the calendar",
                    "Pass --dates-as-text, which keeps every date as a string.");
        }
        return value;
    }

    private static void putNumber(long value, Bytes out) {
        out.putFixed(Long.reverseBytes(value ^ Long.MIN_VALUE), Long.BYTES);
    }

    private static void putSized(byte[] value, Bytes out) {
        out.putPacked(value.length).put(value);
    }

    static long number(Cursor in) {
        return Long.reverseBytes(in.fixed(Long.BYTES)) ^ Long.MIN_VALUE;
    }

    /** Reads what follows the first byte, as Iceberg's writers take it. */
    static Object read(Type type, Cursor in) {
        return switch (type.typeId()) {
            case INTEGER, DATE -> Integer.valueOf((int) number(in));
            case LONG, TIMESTAMP -> Long.valueOf(number(in));
            case FLOAT -> Float.valueOf((float) Double.longBitsToDouble(number(in)));
            case DOUBLE -> Double.valueOf(Double.longBitsToDouble(number(in)));
            case DECIMAL -> new BigDecimal(new BigInteger(in.bytes(in.packed())), ((Types.DecimalType) type).scale());
            case STRING -> new Utf8(in.bytes(in.packed()));
            default -> ByteBuffer.wrap(in.bytes(in.packed()));
        };
    }

    static boolean isSized(Type type) {
        return Set.of(Type.TypeID.DECIMAL, Type.TypeID.STRING, Type.TypeID.BINARY)
                .contains(type.typeId());
    }

    static void skip(boolean sized, Cursor cells) {
        if (cells.u8() != 0) {
            cells.take(sized ? cells.packed() : Long.BYTES);
        }
    }

    /** Spells the first cells of a row that has been read from a file. */
    static Bytes write(StructLike row, int cells, Bytes out) {
        for (int i = 0; i < cells; i++) {
            write(row.get(i, Object.class), out);
        }
        return out;
    }

    static void write(@Nullable Object value, Bytes out) {
        out.put(value == null ? 0 : 1);
        if (value instanceof Integer || value instanceof Long) {
            putNumber(((Number) value).longValue(), out);
        } else if (value instanceof BigDecimal decimal) {
            putSized(decimal.unscaledValue().toByteArray(), out);
        } else if (value instanceof Number number) {
            putNumber(Double.doubleToLongBits(number.doubleValue()), out);
        } else if (value != null) {
            putSized(
                    value instanceof ByteBuffer bytes
                            ? ByteBuffers.toByteArray(bytes)
                            : value.toString().getBytes(UTF_8),
                    out);
        }
    }
}
