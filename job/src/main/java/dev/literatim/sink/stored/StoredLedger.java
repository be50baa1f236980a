package dev.literatim.sink.stored;

import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.Chunk;
import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.Progress;
import dev.literatim.catalog.StateJson;
import dev.literatim.catalog.TableState;
import dev.literatim.delivery.Ledger;
import dev.literatim.delivery.Note;
import dev.literatim.delivery.Target;
import dev.literatim.schema.TableName;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads a pipeline's record from a store. */
final class StoredLedger implements Ledger {
    private final StoredTarget target;
    private final Store store;
    private Runnable watch = () -> {};
    private @Nullable Pulse pulse;

    /** The number of this ledger's last request, which spares the next a read of all that are waiting. */
    private long requested;

    StoredLedger(StoredTarget target) {
        this.target = target;
        store = target.openStore();
    }

    @Override
    public boolean predates(long epoch) {
        return Claim.of(store).epoch() < epoch;
    }

    @Override
    public Takeover takeOver(String owner, boolean heldBefore) {
        Claim seen = Claim.of(store);
        if (heldBefore && seen.epoch() > 0 && !seen.owner().equals(owner)) {
            throw new Target.Fenced(target.pipeline());
        }
        return claim(seen, new Claim(target.lastEpoch(store, seen) + 1, owner, null));
    }

    @Override
    public Takeover standIn() {
        Claim seen = Claim.of(store);
        return claim(seen, new Claim(target.lastEpoch(store, seen) + 1, seen.owner(), true));
    }

    private Takeover claim(Claim seen, Claim next) {
        target.claim(store, seen, next);
        Pulse.beat(store);
        if (pulse == null) {
            pulse = new Pulse(target);
        }
        watch = target.watch(store, next);
        Set<Long> unsure = Unsure.of(store).tables();
        if (!unsure.isEmpty()) {
            Catalog.of(state()).tables().stream()
                    .filter(table -> unsure.contains(table.id()))
                    .map(TableState::name)
                    .forEach(this::requestCopy);
        }
        if (Head.of(store).unfinished() != null) {
            try (StoredWriter writer = new StoredWriter(target, next.epoch())) {
                writer.finish();
            }
        }
        if (!unsure.isEmpty()) {
            store.put(Unsure.KEY, null);
        }
        return new Takeover(next.epoch(), state());
    }

    @Override
    public void watch() {
        watch.run();
    }

    @Override
    public Optional<Boolean> running() {
        return Optional.of(Pulse.felt(store));
    }

    @Override
    public @Nullable Progress progress() {
        Head head = Head.of(store);
        return head.unfinished() == null ? head.progress() : null;
    }

    @Override
    public @Nullable PipelineState state() {
        while (true) {
            Head head = Head.of(store);
            if (head.progress() == null) {
                return null;
            }
            PipelineState state = head.catalog(store).stateAt(head.progress());
            Head after = Head.of(store);
            if (after.changes() == head.changes() && (after.unfinished() == null) == (head.unfinished() == null)) {
                return state;
            }
        }
    }

    @Override
    public List<TableState> copyingAfter(long copy) {
        Head head = Head.of(store);
        return head.unfinished() == null && head.spools().keySet().stream().noneMatch(open -> open > copy)
                ? List.of()
                : Catalog.of(state()).copyingAfter(copy);
    }

    @Override
    public List<Chunk> chunks(long copy) {
        return store.list(Keys.chunks(copy), Chunk.class).stream()
                .sorted(Comparator.comparingInt(Chunk::number))
                .toList();
    }

    @Override
    public void loaded(TableState table) {}

    @Override
    public List<Request> requestsAfter(long number) {
        List<Request> requests = new ArrayList<>();
        while (true) {
            Optional<Request> next = store.get(Keys.REQUESTS + (number + requests.size() + 1), Request.class);
            if (next.isEmpty()) {
                return requests;
            }
            requests.add(next.get());
        }
    }

    @Override
    public void requestCopy(TableName table) {
        Progress progress = Head.of(store).progress();
        long taken = Math.max(requested, progress == null ? 0 : progress.lastRequest());
        long number = taken + requestsAfter(taken).size() + 1;
        store.put(Keys.REQUESTS + number, StateJson.write(new Request(number, table)));
        requested = number;
    }

    @Override
    public <T extends Note> Optional<T> note(Class<T> kind) {
        return store.get(Keys.note(kind), kind);
    }

    @Override
    public void leave(Note note) {
        store.put(Keys.note(note.getClass()), StateJson.write(note));
    }

    @Override
    public void erase(Class<? extends Note> kind) {
        store.put(Keys.note(kind), null);
    }

    @Override
    public void close() {
        if (pulse != null) {
            pulse.close();
        }
        store.close();
    }
}
