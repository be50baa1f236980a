package dev.literatim.sink.sql;

import dev.literatim.apply.NetChanges;
import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.catalog.Catalog;
import dev.literatim.change.Segment;
import dev.literatim.connector.InFlight;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;

/**
 * One of several connections that apply the log, with a thread of its own. Its methods belong to the writer's thread.
 */
final class ApplyWorker implements AutoCloseable {
    private static final int HAND_OVER_BYTES = 256 << 10;

    /** Enough for the next batch to arrive while the target takes the last. */
    private static final int MOST_WAITING = 24;

    private final Control control;
    private final RowChanges changes;
    private final ExecutorService thread =
            Executors.newSingleThreadExecutor(work -> new Thread(work, "Literatim writer"));
    private final InFlight waiting = new InFlight();
    private final Set<Long> tables = new HashSet<>();
    private final Bytes segments = new Bytes();
    private long table;
    private int mark = -1;

    /** Belongs to the worker's thread: nothing may commit after a failure. */
    private boolean failed;

    ApplyWorker(Control control, Catalog catalog, NetChanges.Baseline baseline) {
        this.control = control;
        control.guard().learn(catalog);
        changes = new RowChanges(
                control, control.session().dialect().rows(control.session()).besideOtherWriters(), catalog, baseline);
    }

    void add(long tableId, Cursor encoded) {
        if (mark < 0 || table != tableId) {
            endSegment();
            table = tableId;
            tables.add(tableId);
            mark = Segment.open(tableId, 0, "", segments);
        }
        segments.put(encoded);
        if (segments.size() >= HAND_OVER_BYTES) {
            handOver();
        }
    }

    private void endSegment() {
        if (mark >= 0) {
            segments.closeSized(mark);
            mark = -1;
        }
    }

    private void handOver() {
        endSegment();
        Cursor run = new Cursor(segments.toArray());
        segments.clear();
        // Large rows must not pile up in the queue.
        int room = run.remaining() > 4 * HAND_OVER_BYTES ? 0 : MOST_WAITING;
        submit(() -> {
            while (run.hasMore()) {
                changes.add(Segment.read(run));
            }
        });
        waiting.await(room);
    }

    /** Begins a commit, if there is anything to commit. The function is given the tables that have changes in it. */
    void commit(long epoch, Function<Set<Long>, WorkerOffset> marking) {
        if (!tables.isEmpty()) {
            handOver();
            WorkerOffset reached = marking.apply(Set.copyOf(tables));
            tables.clear();
            submit(() -> {
                changes.flush();
                control.holdEpoch(epoch);
                reached.write(control);
                control.session().commit();
            });
        }
    }

    private void submit(Runnable work) {
        waiting.add(thread.submit(() -> {
            if (!failed) {
                failed = true;
                work.run();
                failed = false;
            }
        }));
    }

    void drain() {
        waiting.await(0);
    }

    @Override
    public void close() {
        thread.shutdownNow();
        control.session().abort();
    }
}
