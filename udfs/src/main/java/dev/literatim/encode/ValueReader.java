package dev.literatim.encode;

import dev.literatim.bytes.Decimal;

/** Reads the typed values of one column, as {@link Cell} defines them, from one form of its bytes. */
public interface ValueReader {
    long asLong(byte[] bytes, int offset, int length);

    double asDouble(byte[] bytes, int offset, int length);

    /** The result is overwritten by the next call. */
    Decimal asDecimal(byte[] bytes, int offset, int length);
}
