package dev.literatim.keyvalue;

import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.TableState;
import dev.literatim.connector.Lease;
import dev.literatim.connector.StateStore;
import dev.literatim.connector.Target;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The epoch and the owner are in a {@link LeaseRecord}, and a running job writes a {@link Heartbeat}. */
final class KeyValueLease implements Lease, Lease.Presence, AutoCloseable {
    private final KeyValueTarget target;
    private final KeyValueStore store;
    private final StateStore state;
    private Runnable watch = () -> {};
    private @Nullable Heartbeat heartbeat;

    KeyValueLease(KeyValueTarget target, KeyValueStore store, StateStore state) {
        this.target = target;
        this.store = store;
        this.state = state;
    }

    @Override
    public Optional<Presence> presence() {
        return Optional.of(this);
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
            Catalog.of(state.state()).tables().stream()
                    .filter(table -> dirty.contains(table.id()))
                    .map(TableState::name)
                    .forEach(state.inbox()::requestCopy);
        }
        if (CommitRecord.of(store).unfinished() != null) {
            try (KeyValueWriter writer = new KeyValueWriter(target, next.epoch())) {
                writer.finish();
            }
        }
        if (!dirty.isEmpty()) {
            store.put(DirtyTables.KEY, null);
        }
        return new Takeover(next.epoch(), state.state());
    }

    @Override
    public void watch() {
        watch.run();
    }

    @Override
    public boolean isRunning() {
        return Heartbeat.felt(store);
    }

    @Override
    public void close() {
        if (heartbeat != null) {
            heartbeat.close();
        }
    }
}
