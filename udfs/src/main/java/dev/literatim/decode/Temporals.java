package dev.literatim.decode;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.bytes.Damaged;
import dev.literatim.encode.Cell;
import dev.literatim.encode.Dates;

/**
 * Dates and times in the format of MySQL 5.6 and later. They are printed field by field, with no calendar applied, or
 * read as numbers.
 */
final class Temporals {
    private static final int[] MICROS_PER_UNIT = {1_000_000, 100_000, 10_000, 1_000, 100, 10, 1};
    private static final int SECONDS_PER_DAY = 86_400;
    private static final int DAYS_IN_FOUR_YEARS = 1461;
    private static final long CLOCK_BITS = (1L << 41) - 1;

    private Temporals() {}

    static void date(byte[] image, int at, int length, Bytes cell) {
        int packed = (int) Cursor.littleEndian(image, at, length);
        putDate(packed >> 9, (packed >> 5) & 15, packed & 31, cell);
    }

    static long epochDay(byte[] image, int at, int length) {
        int packed = (int) Cursor.littleEndian(image, at, length);
        return epochDayOf(packed >> 9, (packed >> 5) & 15, packed & 31);
    }

    static CellReader time(int digits) {
        return (image, at, length, cell) -> putPackedTime(packedTime(image, at, length), digits, cell);
    }

    static long timeMicros(byte[] image, int at, int length) {
        long packed = packedTime(image, at, length);
        return packed < 0 ? -clockMicros(-packed) : clockMicros(packed);
    }

    private static long packedTime(byte[] image, int at, int length) {
        int fractionBits = 8 * (length - 3);
        long signed = Cursor.bigEndian(image, at, length) - (0x80_0000L << fractionBits);
        long magnitude = Math.abs(signed);
        long packed = ((magnitude >> fractionBits) << 24) | micros(magnitude & ((1L << fractionBits) - 1), length - 3);
        return signed < 0 ? -packed : packed;
    }

    static CellReader dateTime(int digits) {
        return (image, at, length, cell) -> putPackedDateTime(packedDateTime(image, at, length), digits, cell);
    }

    static long dateTimeMicros(byte[] image, int at, int length) {
        long packed = packedDateTime(image, at, length);
        int yearMonth = yearMonth(packed);
        return Dates.epochMicros(
                epochDayOf(yearMonth / 13, yearMonth % 13, (int) (packed >> 41) & 31),
                clockMicros(packed & CLOCK_BITS));
    }

    private static long packedDateTime(byte[] image, int at, int length) {
        long whole = Cursor.bigEndian(image, at, 5) - 0x80_0000_0000L;
        return (whole << 24) | micros(Cursor.bigEndian(image, at + 5, length - 5), length - 5);
    }

    static CellReader timestamp(int digits) {
        return (image, at, length, cell) -> putTimestamp(
                Cursor.bigEndian(image, at, 4),
                micros(Cursor.bigEndian(image, at + 4, length - 4), length - 4),
                digits,
                cell);
    }

    static long timestampMicros(byte[] image, int at, int length) {
        long micros = Cursor.bigEndian(image, at, 4) * 1_000_000
                + micros(Cursor.bigEndian(image, at + 4, length - 4), length - 4);
        return micros == 0 ? Cell.NOT_IN_CALENDAR : micros;
    }

    private static long epochDayOf(int year, int month, int day) {
        requirePossible(year, month);
        return Dates.epochDay(year, month, day);
    }

    private static long clockMicros(long packed) {
        return Dates.micros((packed >> 36) & 0x3FF, (packed >> 30) & 63, (packed >> 24) & 63, packed & 0xFF_FFFF);
    }

    private static int micros(long fraction, int bytes) {
        return toMicros(fraction, 2 * bytes);
    }

    static int toMicros(long fraction, int digits) {
        long micros = fraction * MICROS_PER_UNIT[digits];
        if (micros >= 1_000_000) {
            throw new Damaged("a fraction of more than a second");
        }
        return (int) micros;
    }

    /** The server's 64-bit form, which JSON holds too: the fields above 24 bits of microseconds. */
    static void putPackedTime(long packed, int digits, Bytes out) {
        long magnitude = Math.abs(packed);
        int fields = (int) (magnitude >> 24);
        putTime(packed < 0, (fields >> 12) & 0x3FF, (fields >> 6) & 63, fields & 63, out);
        putFraction((int) (magnitude & 0xFF_FFFF), digits, out);
    }

    static void putPackedDateTime(long packed, int digits, Bytes out) {
        putPackedDate(packed, out);
        putPackedTime(packed & CLOCK_BITS, digits, out.put(' '));
    }

    static void putPackedDate(long packed, Bytes out) {
        int yearMonth = yearMonth(packed);
        putDate(yearMonth / 13, yearMonth % 13, (int) (packed >> 41) & 31, out);
    }

    private static int yearMonth(long packed) {
        if (packed < 0) {
            throw new Damaged("a negative date");
        }
        return (int) (packed >> 46);
    }

    static void putTimestamp(long seconds, int micros, int digits, Bytes out) {
        if (seconds == 0 && micros == 0) {
            putDate(0, 0, 0, out);
        } else {
            putEpochDay((int) (seconds / SECONDS_PER_DAY), out);
        }
        putSeconds(false, (int) (seconds % SECONDS_PER_DAY), out.put(' '));
        putFraction(micros, digits, out);
    }

    // Counting from 1 March 1968 puts each leap day last. Before 2106, only 2100 lacks its leap day.
    private static void putEpochDay(int epochDay, Bytes out) {
        int day = epochDay + 671 + (epochDay >= 47_541 ? 1 : 0);
        int years = (4 * day + 3) / DAYS_IN_FOUR_YEARS;
        int dayOfYear = day - DAYS_IN_FOUR_YEARS * years / 4;
        int months = (5 * dayOfYear + 2) / 153;
        putDate(1968 + years + months / 10, (months + 2) % 12 + 1, dayOfYear - (153 * months + 2) / 5 + 1, out);
    }

    static void putDate(int year, int month, int day, Bytes out) {
        requirePossible(year, month);
        out.putFixed(0x3030 + year / 1000 + ((year / 100 % 10) << 8), 2).putTriple(year % 100, month, day, '-');
    }

    private static void requirePossible(int year, int month) {
        if (year > 9999 || month > 12) {
            throw new Damaged("a date in month " + month + " of " + year);
        }
    }

    static void putSeconds(boolean negative, int seconds, Bytes out) {
        putTime(negative, seconds / 3600, seconds / 60 % 60, seconds % 60, out);
    }

    static void putTime(boolean negative, int hours, int minutes, int seconds, Bytes out) {
        if (negative) {
            out.put('-');
        }
        if (hours > 99) {
            out.putDecimal(hours / 100);
        }
        out.putTriple(hours % 100, minutes, seconds, ':');
    }

    static void putFraction(int micros, int digits, Bytes out) {
        if (digits > 0) {
            out.put('.').putPadded(micros / MICROS_PER_UNIT[digits], digits);
        }
    }
}
