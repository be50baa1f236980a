package dev.literatim.sink.kafka;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import java.util.Arrays;
import java.util.Comparator;

/**
 * What one message says of one row.
 *
 * @param row the message's key, or without one a digest of the row
 * @param offset negative if it is known only from the key list
 * @param copies for a key, 1 if the row is there afterwards and otherwise 0; without a key, how many such rows are
 *     added
 */
record RowObservation(int partition, boolean keyed, byte[] row, long offset, long copies) {
    static final Comparator<RowObservation> BY_ROW = Comparator.comparingInt(RowObservation::partition)
            .thenComparing(RowObservation::keyed)
            .thenComparing(RowObservation::row, Arrays::compare);

    static final Comparator<RowObservation> BY_OFFSET =
            Comparator.comparingInt(RowObservation::partition).thenComparingLong(RowObservation::offset);

    static RowObservation read(Cursor in) {
        return new RowObservation((int) in.fixed(4), in.u8() == 1, in.sized().rest(), in.fixed(8), in.fixed(8));
    }

    void write(Bytes out) {
        out.putFixed(partition, 4)
                .put(keyed ? 1 : 0)
                .putFixed(row.length, 4)
                .put(row)
                .putFixed(offset, 8)
                .putFixed(copies, 8);
    }
}
