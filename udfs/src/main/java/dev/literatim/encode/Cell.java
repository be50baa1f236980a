package dev.literatim.encode;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Decimal;

/**
 * One value that is not NULL, in whichever form its reader found it. Only what is asked for is worked out, and no
 * object is made for it. A cell is valid as long as its {@link Row}. Choose the accessor once, by the column's type.
 */
public interface Cell {
    /** What {@link #asLong} gives for a date such as 0000-00-00 or 2023-02-30. Its text can still be written. */
    long NOT_IN_CALENDAR = Long.MIN_VALUE;

    /**
     * The value of an integer or YEAR, the ordinal of an ENUM, or the bits of a BIT or SET. Unsigned values from 2^63
     * on come out negative. A DATE is days since 1970, a TIME is microseconds, and a DATETIME or TIMESTAMP is
     * microseconds since 1970 in UTC.
     */
    long asLong();

    /** A DOUBLE, or a FLOAT widened exactly. It is finite. */
    double asDouble();

    /** A DECIMAL's digits, at the column's scale. */
    Decimal asDecimal();

    /** Hands a value of any type to an encoder. Text and bytes are passed as a slice, without being copied. */
    void write(CellEncoder encoder, Bytes out);
}
