package dev.literatim.flink.source;

import static java.util.Objects.requireNonNull;

import dev.literatim.capture.ChunkSource;
import dev.literatim.capture.SourceSettings;
import dev.literatim.capture.signal.Signal;
import dev.literatim.catalog.Chunk;
import dev.literatim.catalog.TableState;
import dev.literatim.connector.StateStore;
import dev.literatim.follow.Policy;
import dev.literatim.position.Position;
import dev.literatim.schema.Refusal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Waits until the target has every chunk of a copy, has its indexes built, and tells the log's follower. It has a
 * thread of its own beside the follower, so that a long index build holds up neither the log, nor the other tables'
 * chunks, nor the JobManager. It stores nothing: the next attempt finds the copy still open, and finishes it again.
 */
final class CopyFinisher {
    private static final Duration POLL = Duration.ofMillis(20);
    private static final Duration LONGEST_POLL = Duration.ofMillis(250);

    private static final int AT_ONCE = 200;

    private final Consumer<Signal> follower;
    /** The table of each copy, by its id. */
    private final Map<Long, TableState> waiting = new ConcurrentHashMap<>();

    private final Semaphore news = new Semaphore(0);

    private record Build(long copy, StateStore stateStore) {}

    /** Whoever takes it out decides whether the build counts. */
    private final AtomicReference<@Nullable Build> build = new AtomicReference<>();

    /** The state store was given up with a copy. */
    private static final class Aborted extends Exception {
        private static final long serialVersionUID = 1;
    }

    public CopyFinisher(Consumer<Signal> follower) {
        this.follower = follower;
    }

    /** Takes the table of a copy whose chunks have all been handed out. May be called from any thread. */
    public void await(TableState table) {
        waiting.put(table.copy(), table);
        news.release();
    }

    /**
     * May be called from any thread. A build of the copy's indexes would hold up the log, and the result then ends it.
     */
    public Optional<Runnable> forget(long copy) {
        waiting.remove(copy);
        Build current = build.get();
        return current != null && current.copy() == copy && build.compareAndSet(current, null)
                ? Optional.of(current.stateStore()::abortLoaded)
                : Optional.empty();
    }

    /** Runs until it is interrupted. It is connected only while it has work. */
    public void run(SourceSettings settings, Supplier<StateStore> stateStores) throws InterruptedException {
        while (true) {
            news.acquire();
            try (StateStore stateStore = stateStores.get();
                    ChunkSource.Planner source = settings.chunks().openPlanner(settings)) {
                long looks = 0;
                do {
                    looks = news.drainPermits() > 0 ? 0 : looks + 1;
                    List<TableState> all = List.copyOf(waiting.values());
                    for (int from = 0; from < all.size(); from += AT_ONCE) {
                        finishLoaded(
                                all.subList(from, Math.min(all.size(), from + AT_ONCE)),
                                settings.policy(),
                                stateStore,
                                source);
                    }
                    Thread.sleep(Math.min(POLL.toMillis() + looks, LONGEST_POLL.toMillis()));
                } while (!waiting.isEmpty());
            } catch (Aborted e) {
                if (!waiting.isEmpty()) {
                    news.release();
                }
            }
        }
    }

    private void finishLoaded(List<TableState> tables, Policy policy, StateStore stateStore, ChunkSource.Planner source)
            throws Aborted {
        Map<Long, List<Chunk>> recorded =
                stateStore.chunks(tables.stream().map(TableState::copy).toList());
        Position high = null;
        for (TableState table : tables) {
            List<Chunk> chunks = requireNonNull(recorded.get(table.copy()));
            if (ChunkPlan.complete(table, chunks)) {
                // It is read after all of these chunks were.
                high = high == null ? source.atLeastVisible() : high;
                buildIndexes(table, stateStore);
                waiting.remove(table.copy());
                follower.accept(new Signal.CopyLoaded(
                        table.copy(),
                        high,
                        chunks.get(0).exactAt(),
                        policy.ranges(table)
                                ? Chunk.Range.joined(chunks.stream()
                                        .flatMap(chunk -> chunk.ranges().stream())
                                        .toList())
                                : null));
            }
        }
    }

    private void buildIndexes(TableState table, StateStore stateStore) throws Aborted {
        long copy = table.copy();
        build.set(new Build(copy, stateStore));
        RuntimeException failure = null;
        try {
            if (waiting.containsKey(copy)) {
                Refusal.within(table.name(), () -> stateStore.loaded(table));
            }
        } catch (RuntimeException e) {
            failure = e;
        }
        if (build.getAndSet(null) == null) {
            throw new Aborted();
        }
        if (failure != null) {
            throw failure;
        }
    }
}
