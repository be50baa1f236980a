package dev.literatim.sink.sql;

import dev.literatim.catalog.Progress;
import dev.literatim.change.Segment;
import dev.literatim.connector.InFlight;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Applies a backlog over two more connections, and keeps its transactions whole. The connections take turns with groups
 * of transactions, and commit them in the log's order, each with its position. Whatever they cannot commit, for any
 * reason, goes to the writer's own connection, as all changes do while there is no backlog.
 */
final class GroupCommits implements AutoCloseable {
    private static final int WORKERS = 2;
    private static final long GROUP_BYTES = 4 << 20;

    /** How long the workers are left alone after a failure, and how long they are kept without work. */
    private static final Duration REST = Duration.ofMinutes(1);

    private final Supplier<GroupWorker> opening;
    private final WorkerPartitioner tables;
    private final Consumer<Segment> own;
    private final Deque<GroupWorker> workers = new ArrayDeque<>();
    private final Deque<GroupWorker.Group> running = new ArrayDeque<>();
    private List<Segment> gathered = new ArrayList<>();
    private long bytes;

    /** The writer's own transaction has rows, so none may be committed elsewhere before it. */
    private boolean ownIsOpen;

    private long lastStarted = System.nanoTime();
    private long restsUntil = lastStarted;

    /** @param own takes a segment on the writer's own connection */
    GroupCommits(Supplier<GroupWorker> opening, WorkerPartitioner tables, Consumer<Segment> own) {
        this.opening = opening;
        this.tables = tables;
        this.own = own;
    }

    void add(Segment segment) {
        gathered.add(segment);
        bytes += segment.changes().remaining();
        // A large transaction must not pile up here.
        if (ownIsOpen || bytes > 2 * GROUP_BYTES) {
            leaveToOwn();
        }
    }

    /** Begins to commit the changes so far, if they are enough for a group. */
    boolean offer(Progress end) {
        if (bytes < GROUP_BYTES || System.nanoTime() - restsUntil < 0) {
            return false;
        }
        WriteSet rows = WriteSet.of(gathered, tables);
        await(WORKERS - 1);
        if (ownIsOpen) {
            return false;
        }
        GroupWorker worker = workers.size() < WORKERS ? opening.get() : workers.remove();
        workers.add(worker);
        running.add(worker.start(gathered, rows, end, running.peekLast()));
        gathered = new ArrayList<>();
        bytes = 0;
        lastStarted = System.nanoTime();
        return true;
    }

    /** Waits for the groups, and hands all that they have not committed to the writer's own connection. */
    void leaveToOwn() {
        await(0);
        ownIsOpen = true;
        gathered.forEach(own);
        gathered.clear();
        bytes = 0;
    }

    /**
     * Once the writer's own connection has committed. A worker knows the tables only as they were when it connected.
     */
    void ownCommitted(boolean catalogChanged) {
        ownIsOpen = false;
        if (catalogChanged || System.nanoTime() - lastStarted > REST.toNanos()) {
            retire();
        }
    }

    private void await(int mostLeft) {
        while (running.size() > mostLeft) {
            if (committed(running.element())) {
                running.remove();
                continue;
            }
            // No later one can commit. Each ends by itself, and lets go of its locks.
            running.forEach(GroupCommits::committed);
            retire();
            restsUntil = System.nanoTime() + REST.toNanos();
            ownIsOpen = true;
            while (!running.isEmpty()) {
                running.remove().segments().forEach(own);
            }
        }
    }

    private static boolean committed(GroupWorker.Group group) {
        return InFlight.resultOf(group.committed());
    }

    private void retire() {
        workers.forEach(GroupWorker::retire);
        workers.clear();
    }

    @Override
    public void close() {
        workers.forEach(GroupWorker::close);
    }
}
