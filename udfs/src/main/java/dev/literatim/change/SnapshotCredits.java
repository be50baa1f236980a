package dev.literatim.change;

import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Flow control from each chunk writer back to the chunk reader that feeds it. Snapshot batches share their way with the
 * log, so Flink's backpressure would stop both. A reader that waits for credit keeps that way clear.
 *
 * <p>A reader's batches all go to the writer of the same subtask index, and Flink puts the two in one slot. They meet
 * through a static map, since a job has no edge that leads back. A reader that finds no writer in its process needs no
 * credit, and is held by backpressure alone.
 */
public final class SnapshotCredits implements Serializable {
    /** One batch being written, one ready for the writer, and one on its way. */
    public static final int PER_WRITER = 3;

    private static final long serialVersionUID = 1;
    private static final Map<Subtask, Account> ACCOUNTS = new ConcurrentHashMap<>();

    /** Equal indexes pair a reader with a writer only if both have the same parallelism. */
    private record Subtask(UUID job, int index, int parallelism) {}

    private final UUID job = UUID.randomUUID();

    /** For a writer, which must give back the credit of every batch that it has written. */
    public Account open(int index, int parallelism) {
        Account account = new Account(new Subtask(job, index, parallelism));
        ACCOUNTS.put(account.subtask, account);
        return account;
    }

    /** For a reader, before it sends a batch. Waits while its writer has no room. */
    public void acquire(int index, int parallelism, long epoch) throws InterruptedException {
        Account account = ACCOUNTS.get(new Subtask(job, index, parallelism));
        if (account != null) {
            account.acquire(epoch);
        }
    }

    /** One writer's credit. Any thread may use it. */
    public static final class Account implements AutoCloseable {
        private final Subtask subtask;
        /** By epoch, so that a reader left over from an earlier attempt cannot use up this one's credit. */
        private final Map<Long, Integer> unwritten = new HashMap<>();

        private boolean closed;

        private Account(Subtask subtask) {
            this.subtask = subtask;
        }

        private synchronized void acquire(long epoch) throws InterruptedException {
            while (!closed && unwritten.getOrDefault(epoch, 0) >= PER_WRITER) {
                wait();
            }
            unwritten.merge(epoch, 1, Integer::sum);
        }

        public synchronized void release(long epoch) {
            // A batch that was sent before the account was opened took no credit.
            unwritten.computeIfPresent(epoch, (unused, count) -> Math.max(0, count - 1));
            notifyAll();
        }

        @Override
        public synchronized void close() {
            ACCOUNTS.remove(subtask, this);
            closed = true;
            notifyAll();
        }
    }
}
