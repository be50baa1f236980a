package dev.literatim.source.vitess;

import static java.util.Objects.requireNonNull;

import binlogdata.Binlogdata;
import dev.literatim.capture.log.ProgressTracker;
import dev.literatim.catalog.TableState;
import dev.literatim.follow.TableLifecycle;
import dev.literatim.position.GtidSet;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.RetriableException;
import dev.literatim.schema.TableName;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Copies the tables one at a time, each in a VStream call of its own, and lets the log catch up in between.
 *
 * <p>One call for both is not safe. vtgate silently tries again on another tablet, which copies every table of the
 * filter that has no last key, finished ones too, and leaves out their log until it does. So the log stands still
 * during a copy, and goes on afterwards from where it stood. It then repeats some changes that the copy has brought,
 * which {@link CopyOverlap} keeps from a stream. A table counts as copied once the log has passed its snapshots.
 */
final class VitessCopies implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(VitessCopies.class);
    private static final int MOST_RETRIES = 3;
    private static final Duration POLL_INTERVAL = Duration.ofSeconds(10);

    private final Keyspace keyspace;
    private final Vgtid position;
    private final TableLifecycle lifecycle;
    private final VitessRows rows;
    private final ProgressTracker tracker;

    /** Tables that are empty in the target, and will get all their rows from snapshots yet to be taken. */
    private final Set<String> notStarted = new HashSet<>();

    private final Map<String, Integer> failures = new HashMap<>();
    private final Map<String, Integer> restarts = new HashMap<>();
    private @Nullable CopyStream running;

    /** What the log must reach before the next copy. Null until the shards have been asked. */
    private @Nullable GtidSet watermark;

    private long polledAt;

    VitessCopies(
            Keyspace keyspace, Vgtid position, TableLifecycle lifecycle, VitessRows rows, ProgressTracker tracker) {
        this.keyspace = keyspace;
        this.position = position;
        this.lifecycle = lifecycle;
        this.rows = rows;
        this.tracker = tracker;
    }

    /** Makes the table empty in the target, and has it copied from its first row. */
    void add(TableState state) {
        String table = state.name().table();
        lifecycle.replace(state);
        forget(table::equals);
        position.copy(table);
        notStarted.add(table);
        tracker.moved();
    }

    /** Gives up the copies of these tables. */
    void forget(Predicate<String> tables) {
        if (running != null && tables.test(running.table())) {
            close();
        }

        position.keepCopying(tables.negate());
        notStarted.removeIf(tables);
    }

    /** Whether the table's copy is yet to start, so that its logged rows can be skipped. */
    boolean isNotStarted(String table) {
        return notStarted.contains(table);
    }

    /** To be called when the log will never reach what the shards had, as after a reshard. */
    void resetWatermark() {
        watermark = null;
        position.dropSnapshots();
    }

    private GtidSet present() {
        polledAt = System.nanoTime();
        GtidSet present = keyspace.logged();
        position.snapshots().values().forEach(present::addAll);
        return present;
    }

    /** To be called while the log is read. A failover may have lost the transactions that the next copy waits for. */
    void requireReachable() {
        if (watermark != null && position.isCopying() && System.nanoTime() - polledAt > POLL_INTERVAL.toNanos()) {
            ShardHistory.requireNothingLost(keyspace, position);
            GtidSet present = present();
            watermark = present.contains(watermark) ? watermark : present;
        }
    }

    /** Whether a copy is to be read next, and not the log. To be called between transactions. */
    boolean haveTurn(GtidSet applied) {
        if (running != null || !position.isCopying()) {
            return running != null;
        }
        if (watermark == null) {
            watermark = present();
        }
        if (!applied.contains(watermark)) {
            return false;
        }
        if (position.passSnapshots()) {
            watermark = position.isCopying() ? watermark : null;
            tracker.moved();
        }
        return position.isCopying();
    }

    void read(GtidSet applied) {
        if (running == null) {
            String table = Collections.min(position.copying());
            notStarted.remove(table);
            running = new CopyStream(keyspace, stateOf(table).table(), position, applied, rows);
        }
        CopyStream copy = running;
        Optional<Binlogdata.VEvent> event;
        try {
            event = copy.next();
        } catch (Refusal | RetriableException failure) {
            end(copy);
            retryAfter(failure, copy);
            return;
        }
        if (event.isPresent()) {
            tracker.moved();
            try {
                if (!copy.accept(event.get())) {
                    end(copy);
                }
            } catch (SnapshotFloats.Unknown failure) {
                end(copy);
                retryAfter(failure.reason, copy);
            }
        }
    }

    private TableState stateOf(String table) {
        return requireNonNull(lifecycle.find(new TableName(keyspace.name(), table)));
    }

    private void end(CopyStream copy) {
        close();
        if (copy.advanced()) {
            failures.remove(copy.table());
        }

        watermark = present();
    }

    /**
     * Gives up if the copy keeps failing. The log is read before the next try, and may show the cause, such as a DROP.
     */
    private void retryAfter(RuntimeException failure, CopyStream copy) {
        String table = copy.table();
        if (failure instanceof VitessErrors.KeyRejected) {
            if (restarts.merge(table, 1, Integer::sum) > MOST_RETRIES) {
                throw new Refusal(
                                "The copy of %s.%s keeps being interrupted, and this Vitess cannot go on from a key with an ENUM or SET.%nRaise the tablets' --vreplication-copy-phase-duration above the time that the copy takes, or leave the table out with --exclude."
                                        .formatted(keyspace.name(), table),
                                failure)
                        .about(new TableName(keyspace.name(), table));
            }
            LOG.warn(
                    "The copy of {}.{} starts over, since this Vitess cannot go on from its key.",
                    keyspace.name(),
                    table);
            if (keyspace.feedsStream()) {
                add(stateOf(table));
            } else {
                position.shards().values().forEach(shard -> shard.copying().replace(table, ""));
            }
        } else if (failures.merge(table, 1, Integer::sum) == MOST_RETRIES) {
            throw failure;
        } else {
            LOG.warn(
                    "The copy of {}.{} was interrupted, and will go on. {}",
                    keyspace.name(),
                    table,
                    String.valueOf(failure.getMessage()).lines().findFirst().orElse(""));
        }
    }

    boolean withinBatch() {
        return running != null && running.withinBatch();
    }

    boolean hasInput() {
        return running != null && running.hasInput();
    }

    @Override
    public void close() {
        if (running != null) {
            running.close();
            running = null;
        }
    }
}
