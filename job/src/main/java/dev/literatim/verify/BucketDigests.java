package dev.literatim.verify;

import dev.literatim.compare.Rows;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Sums of the digests of one side's rows, in buckets by key. Sums need no order, which two collations could not agree
 * on.
 */
final class BucketDigests {
    private final int[] key;
    private final int width;
    private final long[] sums;
    private final long[] counts;
    private final MessageDigest md5 = md5();
    private final CRC32C keyHash = new CRC32C();

    /** Takes the positions of the key's cells, how many cells a row has, and a power of two. */
    BucketDigests(int[] key, int width, int buckets) {
        this.key = key;
        this.width = width;
        sums = new long[2 * buckets];
        counts = new long[buckets];
    }

    // It guards against accidents and not against forgers, and it is the fastest of Java's own.
    static MessageDigest md5() {
        try {
            return MessageDigest.getInstance("MD5");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every Java has MD5", e);
        }
    }

    int bucketOf(byte[] @Nullable [] row) {
        keyHash.reset();
        for (int position : key) {
            if (row[position] != null) {
                keyHash.update(row[position]);
            }
        }
        return (int) keyHash.getValue() & (counts.length - 1);
    }

    void add(byte[] @Nullable [] row) {
        int size = Integer.BYTES * width;
        for (int i = 0; i < width; i++) {
            size += row[i] == null ? 0 : row[i].length;
        }
        ByteBuffer joined = ByteBuffer.allocate(size);
        for (int i = 0; i < width; i++) {
            byte[] cell = row[i];
            joined.putInt(cell == null ? -1 : cell.length);
            if (cell != null) {
                joined.put(cell);
            }
        }
        md5.update(joined.flip());
        ByteBuffer digest = ByteBuffer.wrap(md5.digest());
        int bucket = bucketOf(row);
        sums[2 * bucket] += digest.getLong();
        sums[2 * bucket + 1] += digest.getLong();
        counts[bucket]++;
    }

    /** Lets through only the rows of some buckets. */
    Rows within(BitSet buckets, Rows next) {
        return row -> {
            if (buckets.get(bucketOf(row))) {
                next.accept(row);
            }
        };
    }

    long rows() {
        return Arrays.stream(counts).sum();
    }

    long rowsIn(int bucket) {
        return counts[bucket];
    }

    BitSet differingFrom(BucketDigests other) {
        BitSet differing = new BitSet();
        for (int i = 0; i < counts.length; i++) {
            differing.set(
                    i,
                    counts[i] != other.counts[i]
                            || sums[2 * i] != other.sums[2 * i]
                            || sums[2 * i + 1] != other.sums[2 * i + 1]);
        }
        return differing;
    }
}
