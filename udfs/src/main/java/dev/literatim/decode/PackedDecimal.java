package dev.literatim.decode;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.bytes.Damaged;
import dev.literatim.bytes.Decimal;

/** DECIMAL as the server packs it: groups of nine digits outward from the point, all inverted if negative. */
final class PackedDecimal {
    private static final int[] BYTES_FOR_DIGITS = {0, 1, 1, 2, 2, 3, 3, 4, 4, 4};

    private PackedDecimal() {}

    static int width(int precision, int scale) {
        if (precision < 1 || scale > precision) {
            throw new Damaged("a DECIMAL(" + precision + "," + scale + ")");
        }
        return bytesFor(precision - scale) + bytesFor(scale);
    }

    private static int bytesFor(int digits) {
        return digits / 9 * 4 + BYTES_FOR_DIGITS[digits % 9];
    }

    static void print(byte[] packed, int start, int precision, int scale, Bytes out) {
        if (packed[start] >= 0) {
            out.put('-');
        }
        int at = start;
        boolean begun = false;
        for (int left = precision - scale; left > 0; ) {
            int digits = (left - 1) % 9 + 1;
            int group = group(packed, start, at, digits);
            if (begun) {
                out.putPadded(group, digits);
            } else if (group != 0) {
                out.putDecimal(group);
                begun = true;
            }
            at += BYTES_FOR_DIGITS[digits];
            left -= digits;
        }
        if (!begun) {
            out.put('0');
        }
        if (scale > 0) {
            out.put('.');
        }
        for (int left = scale; left > 0; left -= 9, at += 4) {
            int digits = Math.min(left, 9);
            out.putPadded(group(packed, start, at, digits), digits);
        }
    }

    static Decimal read(byte[] packed, int start, int precision, int scale, Decimal into) {
        into.start(packed[start] >= 0);
        int at = start;
        for (int left = precision; left > 0; ) {
            int digits = left > scale ? (left - scale - 1) % 9 + 1 : Math.min(left, 9);
            into.append(group(packed, start, at, digits), digits);
            at += BYTES_FOR_DIGITS[digits];
            left -= digits;
        }
        return into;
    }

    private static int group(byte[] packed, int start, int at, int digits) {
        int bits = 8 * BYTES_FOR_DIGITS[digits];
        long value = Cursor.bigEndian(packed, at, bits / 8);
        if (at == start) {
            value ^= 1L << (bits - 1);
        }
        if (packed[start] >= 0) {
            value ^= (1L << bits) - 1;
        }
        if (value >= Decimal.tenTo(digits)) {
            throw new Damaged("a DECIMAL with impossible digits");
        }
        return (int) value;
    }
}
