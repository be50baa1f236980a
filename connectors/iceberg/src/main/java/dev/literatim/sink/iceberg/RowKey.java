package dev.literatim.sink.iceberg;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import org.jspecify.annotations.Nullable;

/**
 * Identifies a row in 16 bytes: by its key's cells, or by all its cells in a table without a key. Up to 15 bytes stand
 * as they are, so that most keys sort as the source's do. More are hashed with SHA-256.
 */
record RowKey(long high, long low) implements Comparable<RowKey> {
    static final int BYTES = 16;

    private static final ThreadLocal<MessageDigest> SHA_256 = ThreadLocal.withInitial(() -> {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    });

    static RowKey of(Bytes cells) {
        byte[] key;
        if (cells.size() < BYTES) {
            key = new byte[BYTES];
            System.arraycopy(cells.array(), 0, key, 0, cells.size());
        } else {
            SHA_256.get().update(cells.array(), 0, cells.size());
            key = SHA_256.get().digest();
        }
        key[BYTES - 1] = (byte) Math.min(cells.size(), BYTES);
        return new RowKey(Cursor.bigEndian(key, 0, Long.BYTES), Cursor.bigEndian(key, Long.BYTES, Long.BYTES));
    }

    static RowKey read(Cursor in) {
        return new RowKey(in.fixed(Long.BYTES), in.fixed(Long.BYTES));
    }

    Bytes write(Bytes out) {
        return out.putFixed(high, Long.BYTES).putFixed(low, Long.BYTES);
    }

    @Override
    public int compareTo(RowKey other) {
        return high == other.high ? Long.compareUnsigned(low, other.low) : Long.compareUnsigned(high, other.high);
    }

    /** Consecutive keys differ only in a few bytes in the middle. */
    @Override
    public int hashCode() {
        long mixed = (high * 0x9E3779B97F4A7C15L + Long.reverseBytes(low)) * 0xD6E8FEB86659FD93L;
        return (int) (mixed >>> Integer.SIZE);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof RowKey key && high == key.high && low == key.low;
    }
}
