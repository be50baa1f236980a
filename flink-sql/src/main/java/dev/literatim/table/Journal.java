package dev.literatim.table;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.schema.Refusal;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.flink.api.common.state.ListState;

/**
 * The rows that a scan has given, kept so that they can be retracted when their table is emptied. That is rare, so a
 * packet costs one append and no read. A bucket's entries are added up once they have doubled. An entry is a count,
 * which is twice as large for a gain and odd for a loss, and a row with its length.
 */
final class Journal {
    private static final int SLACK_BYTES = 16 << 10;

    private final ListState<byte[]> entries;
    private final Supplier<Refusal> unknownRow;
    private final Bytes pending = new Bytes();

    /**
     * For each bucket, the bytes that may be appended beyond the slack. After a restart there are none, which only
     * costs a pass.
     */
    private final long[] allowance = new long[ScanEncoder.BUCKETS];

    /** The state is keyed by bucket. */
    Journal(ListState<byte[]> entries, Supplier<Refusal> unknownRow) {
        this.entries = entries;
        this.unknownRow = unknownRow;
    }

    void add(ScanChange change) {
        entry(change.kind().adds() ? 1 : -1, change.row(), pending);
    }

    private static void entry(int count, Cursor row, Bytes out) {
        out.putPacked(count > 0 ? 2 * count : 1)
                .putPacked(row.remaining())
                .put(row.array(), row.position(), row.remaining());
    }

    /** To be called at a packet's end. */
    void flush(int bucket) throws Exception {
        allowance[bucket] -= pending.size();
        if (allowance[bucket] < -SLACK_BYTES) {
            store(bucket, sum());
        } else if (pending.size() > 0) {
            entries.add(pending.toArray());
            pending.clear();
        }
    }

    /** Hands over each row that the change covers, as often as it was given, and forgets it. */
    void empty(int bucket, ScanChange emptied, Consumer<Cursor> rows) throws Exception {
        Map<ByteBuffer, Long> counts = sum();
        for (Map.Entry<ByteBuffer, Long> row : counts.entrySet()) {
            if (emptied.covers(cursor(row.getKey()))) {
                for (long left = row.setValue(0L); left > 0; left--) {
                    rows.accept(cursor(row.getKey()));
                }
            }
        }
        store(bucket, counts);
    }

    private Map<ByteBuffer, Long> sum() throws Exception {
        Map<ByteBuffer, Long> counts = new HashMap<>();
        Iterable<byte[]> stored = entries.get();
        if (stored != null) {
            stored.forEach(run -> count(run, counts));
        }
        count(pending.toArray(), counts);
        pending.clear();
        return counts;
    }

    private void count(byte[] run, Map<ByteBuffer, Long> counts) {
        for (Cursor in = new Cursor(run); in.hasMore(); ) {
            long count = in.packed();
            Cursor row = in.slice(in.packed());
            if (counts.merge(
                            ByteBuffer.wrap(run, row.position(), row.remaining()),
                            count == 1 ? -1 : count / 2,
                            Long::sum)
                    < 0) {
                throw unknownRow.get();
            }
        }
    }

    private void store(int bucket, Map<ByteBuffer, Long> counts) throws Exception {
        Bytes run = new Bytes();
        counts.forEach((row, count) -> {
            for (long left = count; left > 0; left -= Integer.MAX_VALUE / 2) {
                entry((int) Math.min(left, Integer.MAX_VALUE / 2), cursor(row), run);
            }
        });
        entries.update(run.size() == 0 ? List.of() : List.of(run.toArray()));
        allowance[bucket] = run.size();
    }

    @SuppressWarnings("ByteBufferBackingArray") // They wrap whole arrays.
    private static Cursor cursor(ByteBuffer row) {
        return new Cursor(row.array(), row.position(), row.remaining());
    }
}
