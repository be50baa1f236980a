package dev.literatim.filter;

import dev.literatim.bytes.Bytes;
import dev.literatim.encode.Cell;
import dev.literatim.encode.CellEncoder;
import dev.literatim.schema.Column;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.DataType;
import java.math.BigDecimal;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;

/** The kinds of value that the source compares as numbers. Each gives its values keys, which are in the same order. */
enum Scale {
    /** Integers, DECIMAL and BIT. */
    EXACT,
    YEAR,
    APPROXIMATE,
    /** DATE and DATETIME. */
    CALENDAR,
    TIMESTAMP,
    TIME;

    private static final BigDecimal TWO_TO_THE_64 = BigDecimal.valueOf(2).pow(Long.SIZE);
    private static final int DIGITS_IN_A_LONG = 18;

    static Optional<Scale> of(ColumnType type) {
        return Optional.ofNullable(
                switch (type.family()) {
                    case INTEGER, DECIMAL, BIT -> EXACT;
                    case YEAR -> YEAR;
                    case FLOAT, DOUBLE -> APPROXIMATE;
                    case DATE, DATETIME -> CALENDAR;
                    case TIMESTAMP -> TIMESTAMP;
                    case TIME -> TIME;
                    case TEXT, BYTES, ENUM, SET, JSON, GEOMETRY, VECTOR, UUID, INET -> null;
                });
    }

    /** Reads a literal that is compared with the column. */
    Point point(Term literal, Column column) {
        return switch (this) {
            case EXACT -> NumberLiterals.exact(literal, column);
            case YEAR -> NumberLiterals.year(literal, column);
            case APPROXIMATE -> NumberLiterals.approximate(literal, column);
            case CALENDAR -> TimeLiterals.calendar(literal, column);
            case TIMESTAMP -> TimeLiterals.timestamp(literal, column);
            case TIME -> TimeLiterals.time(literal, column);
        };
    }

    /** The result belongs to one thread. */
    Function<Cell, BigDecimal> keys(ColumnType type) {
        Bytes text = new Bytes();
        Function<Cell, Bytes> printed = cell -> {
            cell.write(CellEncoder.VERBATIM, text.clear());
            return text;
        };
        return switch (this) {
            case EXACT -> exactKeys(type, printed);
            case YEAR, TIME -> cell -> BigDecimal.valueOf(cell.asLong());
            case APPROXIMATE -> cell -> key(cell.asDouble());
            // A date with zeros, or the 30th of February, has no number of days.
            case CALENDAR, TIMESTAMP -> printed.andThen(TimeLiterals::key);
        };
    }

    private static Function<Cell, BigDecimal> exactKeys(ColumnType type, Function<Cell, Bytes> printed) {
        if (type.base() == DataType.DECIMAL) {
            return type.length() <= DIGITS_IN_A_LONG
                    ? cell -> BigDecimal.valueOf(cell.asDecimal().unscaledLong(), type.scale())
                    : printed.andThen(digits -> new BigDecimal(digits.toString()));
        }
        boolean unsigned = type.unsigned() || type.base() == DataType.BIT;
        return cell -> {
            BigDecimal value = BigDecimal.valueOf(cell.asLong());
            return unsigned && value.signum() < 0 ? value.add(TWO_TO_THE_64) : value;
        };
    }

    /** The bits of a double's magnitude rise with it, and so both zeros have one key. */
    static BigDecimal key(double value) {
        long magnitude = Double.doubleToLongBits(Math.abs(value));
        return BigDecimal.valueOf(value < 0 ? -magnitude : magnitude);
    }

    /** A literal's key, and its spelling for the source. */
    record Point(BigDecimal key, String sql) {}
}
