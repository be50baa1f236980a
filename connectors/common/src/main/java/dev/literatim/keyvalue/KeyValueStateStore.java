package dev.literatim.keyvalue;

import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.Chunk;
import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.Progress;
import dev.literatim.catalog.TableState;
import dev.literatim.connector.CommandInbox;
import dev.literatim.connector.Lease;
import dev.literatim.connector.StateStore;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a pipeline's record from a store. */
final class KeyValueStateStore implements StateStore {
    private final KeyValueStore store;
    private final KeyValueLease lease;
    private final CommandInbox inbox;

    KeyValueStateStore(KeyValueTarget target) {
        store = target.openStore();
        lease = new KeyValueLease(target, store, this);
        inbox = new KeyValueCommandInbox(store);
    }

    @Override
    public Lease lease() {
        return lease;
    }

    @Override
    public CommandInbox inbox() {
        return inbox;
    }

    @Override
    public @Nullable Progress progress() {
        CommitRecord head = CommitRecord.of(store);
        return head.unfinished() == null ? head.progress() : null;
    }

    @Override
    public @Nullable PipelineState state() {
        while (true) {
            CommitRecord head = CommitRecord.of(store);
            if (head.progress() == null) {
                return null;
            }
            PipelineState state = head.catalog(store).stateAt(head.progress());
            CommitRecord after = CommitRecord.of(store);
            if (after.changes() == head.changes() && (after.unfinished() == null) == (head.unfinished() == null)) {
                return state;
            }
        }
    }

    @Override
    public List<TableState> copyingAfter(long copy) {
        CommitRecord head = CommitRecord.of(store);
        return head.unfinished() == null && head.spools().keySet().stream().noneMatch(open -> open > copy)
                ? List.of()
                : Catalog.of(state()).copyingAfter(copy);
    }

    @Override
    public List<Chunk> chunks(long copy) {
        return store.list(RecordKeys.chunks(copy), Chunk.class).stream()
                .sorted(Comparator.comparingInt(Chunk::number))
                .toList();
    }

    @Override
    public void loaded(TableState table) {}

    @Override
    public void close() {
        lease.close();
        store.close();
    }
}
