package dev.literatim.encode;

import com.fasterxml.jackson.core.io.NumberInput;
import dev.literatim.bytes.Cursor;
import dev.literatim.bytes.Damaged;
import dev.literatim.bytes.Decimal;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.DataType;

/** Parses cell form, in which copied rows, Vitess's rows and columns' defaults arrive. It belongs to one thread. */
public final class CellParser implements ValueReader {
    private static final int CLOCK = "0000-00-00 ".length();

    private final DataType.Family family;
    private final int scale;
    private final Decimal decimal = new Decimal();
    private char[] characters = {};

    public CellParser(ColumnType type) {
        family = type.family();
        scale = type.scale();
    }

    @Override
    public long asLong(byte[] text, int at, int length) {
        return switch (family) {
            case INTEGER, YEAR, ENUM, SET -> integer(text, at, length);
            case BIT -> Cursor.bigEndian(text, at, length);
            case DATE -> epochDay(text, at);
            case TIME -> text[at] == '-' ? -clock(text, at + 1, length - 1) : clock(text, at, length);
            case DATETIME, TIMESTAMP -> epochMicros(text, at, length);
            default -> throw misread("a long");
        };
    }

    @Override
    public double asDouble(byte[] text, int at, int length) {
        if (length > characters.length) {
            characters = new char[2 * length];
        }
        for (int i = 0; i < length; i++) {
            characters[i] = (char) text[at + i];
        }
        return switch (family) {
            case FLOAT -> NumberInput.parseFloat(characters, 0, length, true);
            case DOUBLE -> NumberInput.parseDouble(characters, 0, length, true);
            default -> throw misread("a double");
        };
    }

    @Override
    public Decimal asDecimal(byte[] text, int at, int length) {
        if (family != DataType.Family.DECIMAL) {
            throw misread("a decimal");
        }
        int end = at + length;
        int point = point(text, at, end);
        while (end - point - 1 > scale && text[end - 1] == '0') {
            end--;
        }
        if (end - point - 1 > scale || point - at + scale > Decimal.CAPACITY) {
            throw new Damaged("a DECIMAL with more digits than its column has");
        }
        decimal.start(text[at] == '-');
        appendDigits(text, text[at] == '-' ? at + 1 : at, point, end);
        appendDigits(text, point + 1, point + 1 + scale, end);
        return decimal;
    }

    private void appendDigits(byte[] text, int from, int to, int end) {
        for (int at = from; at < to; at += Decimal.GROUP) {
            int digits = Math.min(Decimal.GROUP, to - at);
            decimal.append((int) padded(text, at, end, digits), digits);
        }
    }

    private IllegalStateException misread(String wanted) {
        return new IllegalStateException("A column of the family " + family + " was read as " + wanted);
    }

    static long integer(byte[] text, int at, int length) {
        return text[at] == '-' ? -Cursor.digits(text, at + 1, length - 1) : Cursor.digits(text, at, length);
    }

    /** Where a number's decimal point is, or its end if it has none. */
    static int point(byte[] text, int at, int end) {
        int point = at;
        while (point < end && text[point] != '.') {
            point++;
        }
        return point;
    }

    /** So many digits, with zeros for those beyond the end. */
    static long padded(byte[] text, int from, int end, int digits) {
        long value = 0;
        for (int i = from; i < from + digits; i++) {
            value = value * 10 + (i < end ? text[i] - '0' : 0);
        }
        return value;
    }

    static long epochDay(byte[] text, int at) {
        return Dates.epochDay((int) Cursor.digits(text, at, 4), (int) Cursor.digits(text, at + 5, 2), (int)
                Cursor.digits(text, at + 8, 2));
    }

    static long epochMicros(byte[] text, int at, int length) {
        return Dates.epochMicros(epochDay(text, at), clock(text, at + CLOCK, length - CLOCK));
    }

    private static long clock(byte[] text, int at, int length) {
        int colon = text[at + 2] == ':' ? at + 2 : at + 3;
        return Dates.micros(
                Cursor.digits(text, at, colon - at),
                Cursor.digits(text, colon + 1, 2),
                Cursor.digits(text, colon + 4, 2),
                padded(text, colon + 7, at + length, 6));
    }
}
