package dev.literatim.sink.stored;

import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.Chunk;
import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.Progress;
import dev.literatim.catalog.StateJson;
import dev.literatim.catalog.TableState;
import dev.literatim.delivery.ControlRecord;
import dev.literatim.delivery.StateStore;
import dev.literatim.delivery.Target;
import dev.literatim.schema.TableName;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads a pipeline's record from a store. */
final class KeyValueStateStore implements StateStore {
    private final KeyValueTarget target;
    private final KeyValueStore store;
    private Runnable watch = () -> {};
    private @Nullable Heartbeat heartbeat;

    /** The number of this state store's last request, which spares the next a read of all that are waiting. */
    private long requested;

    KeyValueStateStore(KeyValueTarget target) {
        this.target = target;
        store = target.openStore();
    }

    @Override
    public boolean predates(long epoch) {
        return LeaseRecord.of(store).epoch() < epoch;
    }

    @Override
    public Takeover takeOver(String owner, boolean heldBefore) {
        LeaseRecord seen = LeaseRecord.of(store);
        if (heldBefore && seen.epoch() > 0 && !seen.owner().equals(owner)) {
            throw new Target.Fenced(target.pipeline());
        }
        return claim(seen, new LeaseRecord(target.lastEpoch(store, seen) + 1, owner, null));
    }

    @Override
    public Takeover standIn() {
        LeaseRecord seen = LeaseRecord.of(store);
        return claim(seen, new LeaseRecord(target.lastEpoch(store, seen) + 1, seen.owner(), true));
    }

    private Takeover claim(LeaseRecord seen, LeaseRecord next) {
        target.claim(store, seen, next);
        Heartbeat.beat(store);
        if (heartbeat == null) {
            heartbeat = new Heartbeat(target);
        }
        watch = target.watch(store, next);
        Set<Long> dirty = DirtyTables.of(store).tables();
        if (!dirty.isEmpty()) {
            Catalog.of(state()).tables().stream()
                    .filter(table -> dirty.contains(table.id()))
                    .map(TableState::name)
                    .forEach(this::requestCopy);
        }
        if (CommitRecord.of(store).unfinished() != null) {
            try (KeyValueWriter writer = new KeyValueWriter(target, next.epoch())) {
                writer.finish();
            }
        }
        if (!dirty.isEmpty()) {
            store.put(DirtyTables.KEY, null);
        }
        return new Takeover(next.epoch(), state());
    }

    @Override
    public void watch() {
        watch.run();
    }

    @Override
    public Optional<Boolean> running() {
        return Optional.of(Heartbeat.felt(store));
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
    public List<Request> requestsAfter(long number) {
        List<Request> requests = new ArrayList<>();
        while (true) {
            Optional<Request> next = store.get(RecordKeys.REQUESTS + (number + requests.size() + 1), Request.class);
            if (next.isEmpty()) {
                return requests;
            }
            requests.add(next.get());
        }
    }

    @Override
    public void requestCopy(TableName table) {
        Progress progress = CommitRecord.of(store).progress();
        long taken = Math.max(requested, progress == null ? 0 : progress.lastRequest());
        long number = taken + requestsAfter(taken).size() + 1;
        store.put(RecordKeys.REQUESTS + number, StateJson.write(new Request(number, table)));
        requested = number;
    }

    @Override
    public <T extends ControlRecord> Optional<T> note(Class<T> kind) {
        return store.get(RecordKeys.note(kind), kind);
    }

    @Override
    public void leave(ControlRecord note) {
        store.put(RecordKeys.note(note.getClass()), StateJson.write(note));
    }

    @Override
    public void erase(Class<? extends ControlRecord> kind) {
        store.put(RecordKeys.note(kind), null);
    }

    @Override
    public void close() {
        if (heartbeat != null) {
            heartbeat.close();
        }
        store.close();
    }
}
