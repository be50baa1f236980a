package dev.literatim.bytes;

import java.util.Arrays;

/**
 * A DECIMAL's unscaled value: its digits without the point, as an integer of 256 bits. It is reused from row to row.
 */
public final class Decimal {
    /** The most digits that are appended at once. */
    public static final int GROUP = 9;

    /** The most digits that it can hold. A DECIMAL has up to 65. */
    public static final int CAPACITY = 76;

    private static final int[] POWERS = {
        1, 10, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000, 1_000_000_000
    };

    /** Two's complement, with the least significant word first. */
    private final int[] words = new int[8];

    private boolean negative;

    public static int tenTo(int digits) {
        return POWERS[digits];
    }

    public void start(boolean isNegative) {
        negative = isNegative;
        Arrays.fill(words, 0);
    }

    /** Adds digits on the right. */
    public void append(int group, int digits) {
        long carry = negative ? -group : group;
        for (int i = 0; i < words.length; i++) {
            carry += Integer.toUnsignedLong(words[i]) * POWERS[digits];
            words[i] = (int) carry;
            carry >>= Integer.SIZE;
        }
    }

    /** The whole value if its {@link #width} is at most 8, as it is for a precision of up to 18. */
    public long unscaledLong() {
        return ((long) words[1] << Integer.SIZE) | Integer.toUnsignedLong(words[0]);
    }

    /** The fewest bytes that hold the value and its sign. */
    public int width() {
        int top = words.length - 1;
        int sign = words[top] >> 31;
        while (top > 0 && words[top] == sign) {
            top--;
        }
        return (Integer.SIZE * (top + 1) - Integer.numberOfLeadingZeros(words[top] ^ sign)) / Byte.SIZE + 1;
    }

    /** Appends big-endian two's complement, as Kafka Connect and Parquet store it, in {@link #width} to 32 bytes. */
    public Bytes putUnscaled(int width, Bytes out) {
        for (int i = width - 1; i >= 0; i--) {
            out.put(words[i / Integer.BYTES] >> (Byte.SIZE * (i % Integer.BYTES)));
        }
        return out;
    }
}
