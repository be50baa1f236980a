package dev.literatim.source.snapshot;

import dev.literatim.catalog.Chunk;
import dev.literatim.config.Endpoint;
import dev.literatim.delivery.StateStore;
import dev.literatim.source.server.SourceConnection;
import dev.literatim.source.server.SourcePositions;
import dev.literatim.source.signal.Signal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Waits until the target has every chunk of a copy, has its indexes built, and tells the log's follower. It has a
 * thread of its own, so that a long index build holds up neither the log nor the other tables' chunks.
 */
public final class CopyFinisher {
    private static final Duration POLL = Duration.ofMillis(20);
    private static final Duration LONGEST_POLL = Duration.ofMillis(250);

    private final Endpoint server;
    private final Supplier<StateStore> stateStores;
    private final Consumer<Signal> follower;
    private final Map<Long, ChunkPlan> waiting = new ConcurrentHashMap<>();
    private final Semaphore news = new Semaphore(0);

    public CopyFinisher(Endpoint server, Supplier<StateStore> stateStores, Consumer<Signal> follower) {
        this.server = server;
        this.stateStores = stateStores;
        this.follower = follower;
    }

    /** Every chunk of the plan has been handed out. */
    void await(ChunkPlan plan) {
        waiting.put(plan.copy(), plan);
        news.release();
    }

    void forget(long copy) {
        waiting.remove(copy);
    }

    /** Runs until it is interrupted. It is connected only while it has work. */
    public void run() throws InterruptedException {
        while (true) {
            news.acquire();
            try (StateStore stateStore = stateStores.get();
                    SourceConnection source = SourceConnection.open(server)) {
                long looks = 0;
                do {
                    looks = news.drainPermits() > 0 ? 0 : looks + 1;
                    for (ChunkPlan plan : List.copyOf(waiting.values())) {
                        finishIfLoaded(plan, stateStore, source);
                    }
                    Thread.sleep(Math.min(POLL.toMillis() + looks, LONGEST_POLL.toMillis()));
                } while (!waiting.isEmpty());
            }
        }
    }

    private void finishIfLoaded(ChunkPlan plan, StateStore stateStore, SourceConnection source) {
        List<Chunk> chunks = stateStore.chunks(plan.copy());
        if (ChunkPlan.complete(plan.tables(), chunks)) {
            String high = SourcePositions.atLeastVisible(source);
            plan.tables().forEach(stateStore::loaded);
            waiting.remove(plan.copy());
            follower.accept(
                    new Signal.CopyLoaded(plan.copy(), high, chunks.get(0).exactAt()));
        }
    }
}
