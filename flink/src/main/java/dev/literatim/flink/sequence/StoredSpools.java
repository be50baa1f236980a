package dev.literatim.flink.sequence;

import static java.util.Objects.requireNonNull;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.engine.SpoolStore;
import dev.literatim.resolve.RowStore;
import java.nio.ByteBuffer;
import java.util.function.Consumer;

/** The spools of the open copies, in a store that is checkpointed. So a copy goes on after a restart. */
final class StoredSpools implements SpoolStore {
    /** The group that has each open copy's number of runs. The runs are in a group named after their copy. */
    private static final byte[] OPEN = {};

    private final RowStore store;

    StoredSpools(RowStore store) {
        this.store = store;
    }

    boolean isOpen(long copy) {
        return store.get(OPEN, bytes(copy)) != null;
    }

    @Override
    public void begin(long copy) {
        store.put(OPEN, bytes(copy), bytes(0));
    }

    @Override
    public void append(long copy, Bytes run) {
        long runs = runs(copy);
        store.put(bytes(copy), bytes(runs), run.toArray());
        store.put(OPEN, bytes(copy), bytes(runs + 1));
    }

    @Override
    public void read(long copy, Consumer<Cursor> consumer) {
        for (long run = 0, runs = runs(copy); run < runs; run++) {
            consumer.accept(new Cursor(requireNonNull(store.get(bytes(copy), bytes(run)))));
        }
    }

    @Override
    public void discard(long copy) {
        store.clear(bytes(copy));
        store.remove(OPEN, bytes(copy));
    }

    private long runs(long copy) {
        return ByteBuffer.wrap(requireNonNull(store.get(OPEN, bytes(copy)))).getLong();
    }

    private static byte[] bytes(long number) {
        return ByteBuffer.allocate(Long.BYTES).putLong(number).array();
    }
}
