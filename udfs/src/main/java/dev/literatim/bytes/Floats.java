package dev.literatim.bytes;

import java.math.BigInteger;
import java.util.Arrays;

/**
 * Writes the shortest decimal that reads back as the same binary number, laid out as MySQL prints it. The digits come
 * from Giulietti's Schubfach method; Java 17's own are not always the shortest, and libraries return a String.
 */
public final class Floats {
    private static final int LEAST_POWER = -324;
    private static final long LOW_63 = Long.MAX_VALUE;

    /** For each k, the two 63-bit halves of 10^-k scaled into [2^125, 2^126), rounded up. */
    private static final long[] SCALES = scales();

    private Floats() {}

    public static void putDouble(double value, Bytes out) {
        long bits = Double.doubleToRawLongBits(value);
        put(bits < 0, bits & ((1L << 52) - 1), (int) (bits >>> 52) & 0x7FF, 52, 0x7FF, out);
    }

    public static String text(double value) {
        Bytes printed = new Bytes(32);
        putDouble(value, printed);
        return printed.toString();
    }

    public static void putFloat(float value, Bytes out) {
        int bits = Float.floatToRawIntBits(value);
        put(bits < 0, bits & ((1 << 23) - 1), (bits >>> 23) & 0xFF, 23, 0xFF, out);
    }

    public static double requireFinite(double value) {
        if (!Double.isFinite(value)) {
            throw notFinite();
        }
        return value;
    }

    private static Damaged notFinite() {
        return new Damaged("a floating-point number that is not finite");
    }

    private static void put(boolean negative, long fraction, int biased, int fractionBits, int infinite, Bytes out) {
        if (biased == infinite) {
            throw notFinite();
        }
        if (negative) {
            out.put('-');
        }
        if (biased == 0 && fraction == 0) {
            out.put('0');
            return;
        }
        long significand = biased == 0 ? fraction : fraction | (1L << fractionBits);
        int exponent = Math.max(biased, 1) - infinite / 2 - fractionBits;
        // At a power of two the neighbour below is half as far away as the one above.
        boolean lopsided = fraction == 0 && biased > 1;
        int power = (int) Math.floor(exponent * 0.30102999566398120 + (lopsided ? -0.12493873660829995 : 0));
        layOut(shortest(significand, exponent, power, lopsided), power, out);
    }

    /** The best multiple of 10^power in the number's rounding interval. All three points are measured in quarters. */
    private static long shortest(long significand, int exponent, int power, boolean lopsided) {
        int shift = exponent + log2OfTenTo(-power) + 2;
        long open = significand & 1;
        long least = scale(power, (4 * significand - (lopsided ? 1 : 2)) << shift) + open;
        long exact = scale(power, (4 * significand) << shift);
        long most = scale(power, (4 * significand + 2) << shift) - open;
        long below = exact >> 2;
        long roundBelow = below - below % 10;
        if (roundBelow > 0 && least <= 4 * roundBelow) {
            return roundBelow;
        }
        if (4 * (roundBelow + 10) <= most) {
            return roundBelow + 10;
        }
        if (4 * below < least || 4 * (below + 1) > most) {
            return 4 * below < least ? below + 1 : below;
        }
        long quarters = exact & 3;
        return quarters < 2 || (quarters == 2 && below % 2 == 0) ? below : below + 1;
    }

    /** The product's top bits; the last is set if any that were dropped were. */
    private static long scale(int power, long value) {
        long high = SCALES[2 * (power - LEAST_POWER)];
        long low = SCALES[2 * (power - LEAST_POWER) + 1];
        long middle = ((high * value) >>> 1) + Math.multiplyHigh(low, value);
        return (Math.multiplyHigh(high, value) + (middle >>> 63)) | ((middle & LOW_63) == 0 ? 0 : 1);
    }

    private static void layOut(long digits, int power, Bytes out) {
        int start = out.size();
        out.putDecimal(digits);
        int point = out.size() - start + power;
        while (out.array()[out.size() - 1] == '0') {
            out.setSize(out.size() - 1);
        }
        int count = out.size() - start;
        if (point < -14 || (point > 15 && count <= point)) {
            if (count > 1) {
                insertZeros(out, start + 1, 1)[start + 1] = '.';
            }
            out.put('e').putDecimal(point - 1);
        } else if (point <= 0) {
            insertZeros(out, start, 2 - point)[start + 1] = '.';
        } else if (point < count) {
            insertZeros(out, start + point, 1)[start + point] = '.';
        } else {
            insertZeros(out, out.size(), point - count);
        }
    }

    private static byte[] insertZeros(Bytes out, int at, int count) {
        byte[] array = out.reserve(count);
        System.arraycopy(array, at, array, at + count, out.size() - at);
        Arrays.fill(array, at, at + count, (byte) '0');
        out.setSize(out.size() + count);
        return array;
    }

    private static int log2OfTenTo(int power) {
        return (int) Math.floor(power * 3.321928094887362);
    }

    private static long[] scales() {
        long[] halves = new long[2 * (292 - LEAST_POWER + 1)];
        for (int i = 0; i < halves.length / 2; i++) {
            int power = -(i + LEAST_POWER);
            int shift = 125 - log2OfTenTo(power);
            BigInteger ten = BigInteger.TEN.pow(Math.abs(power));
            BigInteger scaled = (power >= 0
                            ? ten.shiftLeft(shift)
                            : BigInteger.ONE.shiftLeft(shift).divide(ten))
                    .add(BigInteger.ONE);
            halves[2 * i] = scaled.shiftRight(63).longValue();
            halves[2 * i + 1] = scaled.longValue() & LOW_63;
        }
        return halves;
    }
}
