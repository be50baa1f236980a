package dev.literatim.compare;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.NumberInput;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Turns what a server prints into a form that is the same for equal values. What it cannot read stays as it is, and so
 * differs.
 */
@FunctionalInterface
public interface Spelling {
    Spelling SAME = value -> value;

    byte @Nullable [] of(byte[] value);

    default Spelling then(Spelling next) {
        return value -> {
            byte[] first = of(value);
            return first == null ? null : next.of(first);
        };
    }

    /** Without the zeros that ZEROFILL puts in front, or a scale behind. */
    static byte[] number(byte[] text) {
        int start = 0;
        while (start + 1 < text.length && text[start] == '0' && text[start + 1] != '.') {
            start++;
        }
        return slice(text, start, endOfFraction(text, text.length));
    }

    /** Without the zeros at the end of its fraction, or PostgreSQL's mark for UTC. */
    static byte[] time(byte[] text) {
        int n = text.length;
        boolean utc = n > 3 && text[n - 3] == '+' && text[n - 2] == '0' && text[n - 1] == '0';
        return slice(text, 0, endOfFraction(text, utc ? n - 3 : n));
    }

    private static int endOfFraction(byte[] text, int length) {
        int point = length - 1;
        while (point >= 0 && text[point] != '.') {
            point--;
        }
        int end = length;
        while (point >= 0 && end > point && (text[end - 1] == '0' || end - 1 == point)) {
            end--;
        }
        return end;
    }

    private static byte[] slice(byte[] text, int start, int end) {
        return end - start == text.length ? text : Arrays.copyOfRange(text, start, end);
    }

    static byte[] doubleBits(byte[] text) {
        try {
            return ByteBuffer.allocate(Double.BYTES)
                    .putDouble(NumberInput.parseDouble(new String(text, UTF_8), true))
                    .array();
        } catch (NumberFormatException e) {
            return text;
        }
    }

    static byte[] bitString(byte[] text) {
        try {
            return Long.toUnsignedString(Long.parseUnsignedLong(new String(text, UTF_8), 2))
                    .getBytes(UTF_8);
        } catch (NumberFormatException e) {
            return text;
        }
    }

    /** From an array of reals to the bytes of a VECTOR. */
    static byte[] vector(byte[] text) {
        String[] numbers = new String(text, UTF_8).replaceAll("[{}]", "").split(",", -1);
        ByteBuffer bytes = ByteBuffer.allocate(Float.BYTES * numbers.length).order(ByteOrder.LITTLE_ENDIAN);
        try {
            Arrays.stream(numbers).forEach(number -> bytes.putFloat(Float.parseFloat(number)));
            return bytes.array();
        } catch (NumberFormatException e) {
            return text;
        }
    }

    /** MySQL's SRID is little-endian. */
    static byte[] geometry(byte[] sridAndWkb) {
        ByteBuffer bytes = ByteBuffer.wrap(sridAndWkb);
        return bytes.putInt(0, Integer.reverseBytes(bytes.getInt(0))).array();
    }

    /** Puts something else in the place of a date that is not in the calendar. */
    static Spelling calendar(byte @Nullable [] otherwise) {
        return text -> {
            try {
                return LocalDate.parse(new String(text, 0, "0000-00-00".length(), UTF_8))
                                        .getYear()
                                > 0
                        ? text
                        : otherwise;
            } catch (DateTimeException e) {
                return otherwise;
            }
        };
    }

    static Spelling replacingNul(String with) {
        return text -> {
            for (byte b : text) {
                if (b == 0) {
                    return new String(text, UTF_8).replace("\0", with).getBytes(UTF_8);
                }
            }
            return text;
        };
    }
}
