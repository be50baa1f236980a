package dev.literatim.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Decimal;
import dev.literatim.encode.Cell;
import dev.literatim.encode.CellEncoder;
import dev.literatim.encode.Cells;
import dev.literatim.encode.TypedEncoder;
import dev.literatim.encode.Unfit;
import dev.literatim.mapping.Encoding;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.DataType.Family;
import dev.literatim.text.Transcoder;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.EnumSet;
import java.util.Set;
import java.util.function.Function;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.types.logical.BinaryType;
import org.apache.flink.table.types.logical.CharType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LocalZonedTimestampType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.TimeType;
import org.apache.flink.table.types.logical.TimestampType;
import org.apache.flink.table.types.logical.VarBinaryType;
import org.apache.flink.table.types.logical.VarCharType;

/**
 * Spells a column's values in the form of a field's type, for {@link FieldReaders}. A value that the type cannot hold
 * is {@link Unfit}. The forms are in users' savepoints.
 */
final class FieldEncoders {
    /** The byte before each field. */
    static final int NULL = 0;

    static final int VALUE = 1;

    private static final long MICROS_PER_DAY = 86_400_000_000L;
    private static final int MICRO_DIGITS = 6;
    private static final Set<Family> WHOLE = EnumSet.of(Family.INTEGER, Family.YEAR, Family.BIT);
    private static final Set<Family> NOT_TEXT =
            EnumSet.of(Family.FLOAT, Family.DOUBLE, Family.BIT, Family.BYTES, Family.GEOMETRY, Family.VECTOR);

    private final ColumnType source;
    private final Field field;

    FieldEncoders(ColumnType source, Field field) {
        this.source = source;
        this.field = field;
    }

    static boolean isDate(ColumnType type) {
        return type.family() == Family.DATE || type.family() == Family.DATETIME || type.family() == Family.TIMESTAMP;
    }

    /** Whether the field's type is of a kind that can hold the column's values, if it is large enough. */
    boolean fits() {
        Family family = source.family();
        return switch (field.type().getTypeRoot()) {
            case BOOLEAN -> WHOLE.contains(family);
            case TINYINT, SMALLINT, INTEGER, BIGINT, DECIMAL -> WHOLE.contains(family) || family == Family.DECIMAL;
            case FLOAT -> family == Family.FLOAT;
            case DOUBLE -> family == Family.FLOAT || family == Family.DOUBLE;
            case DATE -> family == Family.DATE;
            case TIME_WITHOUT_TIME_ZONE -> family == Family.TIME;
            case TIMESTAMP_WITHOUT_TIME_ZONE -> family == Family.DATETIME;
            case TIMESTAMP_WITH_LOCAL_TIME_ZONE -> family == Family.TIMESTAMP;
            case CHAR, VARCHAR -> !NOT_TEXT.contains(family);
            case BINARY, VARBINARY ->
                source.holdsString() || family == Family.BIT || family == Family.GEOMETRY || family == Family.VECTOR;
            case ARRAY ->
                family == Family.SET
                        ? field.isArrayOf(LogicalTypeRoot.VARCHAR)
                        : family == Family.VECTOR && field.isArrayOf(LogicalTypeRoot.FLOAT);
            default -> false;
        };
    }

    /** The same for two types of column only if a value that both hold is spelled alike. */
    String spelling() {
        if (field.isBytes()) {
            return source.family() + " " + source.charset() + (source.family() == Family.BIT ? source.length() : "");
        }
        return switch (source.family()) {
            case TEXT, ENUM, SET -> "text";
            case INTEGER, YEAR, BIT, DECIMAL -> field.isText() ? digits() : "number";
            case FLOAT, DOUBLE -> "float";
            default -> field.isText() ? digits() : source.family().name();
        };
    }

    private String digits() {
        return source.family() + " " + source.scale() + (source.zerofill() ? " " + source.length() : "");
    }

    /**
     * It is to follow {@link #VALUE}.
     *
     * @param recoded the column's bytes are taken for UTF-8
     */
    CellEncoder encoder(boolean recoded, boolean nullForZeroDates, Function<String, Transcoder> transcoders) {
        LogicalType type = field.type();
        return switch (type.getTypeRoot()) {
            case BOOLEAN -> integer(0, 1, 1);
            case TINYINT -> integer(Byte.MIN_VALUE, Byte.MAX_VALUE, Byte.BYTES);
            case SMALLINT -> integer(Short.MIN_VALUE, Short.MAX_VALUE, Short.BYTES);
            case INTEGER -> integer(Integer.MIN_VALUE, Integer.MAX_VALUE, Integer.BYTES);
            case BIGINT -> integer(Long.MIN_VALUE, Long.MAX_VALUE, Long.BYTES);
            case DECIMAL -> decimal((DecimalType) type);
            case FLOAT ->
                new TypedEncoder(
                        source,
                        (cell, out) -> out.putFixed(Float.floatToIntBits((float) cell.asDouble()), Float.BYTES));
            case DOUBLE ->
                new TypedEncoder(
                        source, (cell, out) -> out.putFixed(Double.doubleToLongBits(cell.asDouble()), Double.BYTES));
            case DATE -> date(1, Integer.BYTES, nullForZeroDates);
            case TIME_WITHOUT_TIME_ZONE -> timeOfDay(((TimeType) type).getPrecision());
            case TIMESTAMP_WITHOUT_TIME_ZONE ->
                date(tick(((TimestampType) type).getPrecision()), Long.BYTES, nullForZeroDates);
            case TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
                date(tick(((LocalZonedTimestampType) type).getPrecision()), Long.BYTES, nullForZeroDates);
            case CHAR -> text(((CharType) type).getLength(), recoded, transcoders);
            case VARCHAR -> text(((VarCharType) type).getLength(), recoded, transcoders);
            case BINARY -> bytes(((BinaryType) type).getLength());
            case VARBINARY -> bytes(((VarBinaryType) type).getLength());
            default ->
                source.family() == Family.SET ? text(Integer.MAX_VALUE, false, transcoders) : bytes(Integer.MAX_VALUE);
        };
    }

    private CellEncoder integer(long least, long most, int width) {
        boolean signed = source.family() == Family.INTEGER && !source.unsigned();
        return new TypedEncoder(source, (cell, out) -> {
            long value;
            try {
                value = source.family() == Family.DECIMAL || (!signed && cell.asLong() < 0)
                        ? number(cell).longValueExact()
                        : cell.asLong();
            } catch (ArithmeticException e) {
                throw unfit(number(cell).toPlainString());
            }
            if (value < least || value > most) {
                throw unfit(Long.toString(value));
            }
            out.putFixed(value, width);
        });
    }

    private CellEncoder decimal(DecimalType type) {
        boolean compact = DecimalData.isCompact(type.getPrecision());
        if (compact
                && source.family() == Family.DECIMAL
                && source.scale() == type.getScale()
                && source.length() <= type.getPrecision()) {
            return new TypedEncoder(
                    source, (cell, out) -> out.putFixed(cell.asDecimal().unscaledLong(), Long.BYTES));
        }
        BigInteger limit = BigInteger.TEN.pow(type.getPrecision());
        return new TypedEncoder(source, (cell, out) -> {
            BigDecimal value = number(cell);
            BigDecimal scaled = value.setScale(type.getScale(), RoundingMode.DOWN);
            BigInteger unscaled = scaled.unscaledValue();
            if (scaled.compareTo(value) != 0 || unscaled.abs().compareTo(limit) >= 0) {
                throw unfit(value.toPlainString());
            } else if (compact) {
                out.putFixed(unscaled.longValue(), Long.BYTES);
            } else {
                byte[] digits = unscaled.toByteArray();
                out.putPacked(digits.length).put(digits);
            }
        });
    }

    private BigDecimal number(Cell cell) {
        if (source.family() == Family.DECIMAL) {
            Decimal digits = cell.asDecimal();
            return new BigDecimal(
                    new BigInteger(digits.putUnscaled(digits.width(), new Bytes(digits.width()))
                            .toArray()),
                    source.scale());
        }
        long value = cell.asLong();
        return value >= 0 || (source.family() == Family.INTEGER && !source.unsigned())
                ? BigDecimal.valueOf(value)
                : new BigDecimal(Long.toUnsignedString(value));
    }

    /** The microseconds in the last of so many digits after the point. */
    private static long tick(int precision) {
        return Decimal.tenTo(MICRO_DIGITS - Math.min(precision, MICRO_DIGITS));
    }

    private CellEncoder date(long tick, int width, boolean nullForZeroDates) {
        return new TypedEncoder(source, (cell, out) -> {
            long value = cell.asLong();
            if (value == Cell.NOT_IN_CALENDAR) {
                if (!nullForZeroDates || !field.type().isNullable()) {
                    throw new Unfit(
                            shown(cell) + ", which is not in the calendar",
                            "Declare %s as STRING%s."
                                    .formatted(
                                            field.name(),
                                            nullForZeroDates
                                                    ? ", or without NOT NULL"
                                                    : ", or use 'zero-dates' = 'null'"));
                }
                out.array()[out.size() - 1] = NULL;
            } else if (value % tick != 0) {
                throw unfit(shown(cell));
            } else {
                out.putFixed(value, width);
            }
        });
    }

    private CellEncoder timeOfDay(int precision) {
        long tick = tick(Math.min(precision, 3));
        return new TypedEncoder(source, (cell, out) -> {
            long micros = cell.asLong();
            if (micros < 0 || micros >= MICROS_PER_DAY || micros % tick != 0) {
                throw unfit(shown(cell));
            }
            out.putFixed(micros / 1000, Integer.BYTES);
        });
    }

    private static String shown(Cell cell) {
        Bytes text = new Bytes();
        cell.write(CellEncoder.VERBATIM, text);
        return text.toString();
    }

    private CellEncoder text(int most, boolean recoded, Function<String, Transcoder> transcoders) {
        CellEncoder utf8 = (cell, offset, length, out) -> {
            if (length > most) {
                long characters =
                        new String(cell, offset, length, UTF_8).codePoints().count();
                if (characters > most) {
                    throw unfit(characters + " characters");
                }
            }
            out.putPacked(length).put(cell, offset, length);
        };
        return switch (source.family()) {
            case TEXT, ENUM, SET -> recoded ? Encoding.checking(utf8) : Cells.asText(source, transcoders, utf8);
            default -> utf8;
        };
    }

    private CellEncoder bytes(int most) {
        return (cell, offset, length, out) -> {
            if (length > most) {
                throw unfit(length + " bytes");
            }
            out.putPacked(length).put(cell, offset, length);
        };
    }

    private Unfit unfit(String value) {
        return new Unfit(value + ", which the query's " + field.typeName() + " cannot hold", remedy());
    }

    String remedy() {
        return "Declare %s as %s, as a catalog does when the query is planned again."
                .formatted(field.name(), CatalogTypes.of(source));
    }
}
