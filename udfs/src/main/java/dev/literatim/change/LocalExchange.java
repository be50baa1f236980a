package dev.literatim.change;

import static java.util.Objects.requireNonNull;

import dev.literatim.schema.RetriableException;
import java.lang.ref.WeakReference;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Hands one sender's large batches to tasks in the same process, while only a ticket goes through Flink's buffers. That
 * saves four copies of the rows and the JSON of the header. Tickets would fill no buffer, so a sender has only so many
 * bytes waiting here. Beyond those its batches travel whole, and Flink holds it back as usual.
 */
public final class LocalExchange {
    private static final int LEAST_BYTES = 64 << 10;
    private static final AtomicLong TICKETS = new AtomicLong();

    /**
     * Weak, so that the batches of a failed attempt go with its senders. One that ends in order waits until all are
     * taken.
     */
    private static final Map<Long, WeakReference<LocalExchange>> SENDERS = new ConcurrentHashMap<>();

    private static volatile long mostBytes;

    private final Map<Long, Batch> waiting = new ConcurrentHashMap<>();
    private final AtomicLong bytes = new AtomicLong();

    LocalExchange() {
        SENDERS.values().removeIf(sender -> sender.get() == null);
    }

    /** Only for a process that runs all the tasks of its jobs. The bytes are for each sender. */
    public static void allow(long bytes) {
        mostBytes = bytes;
    }

    /** Empty if the batch must travel whole. Its bytes may be used again afterwards. */
    OptionalLong leave(Batch batch) {
        if (batch.length() < LEAST_BYTES || bytes.get() + batch.length() > mostBytes) {
            return OptionalLong.empty();
        }
        long ticket = TICKETS.incrementAndGet();
        bytes.addAndGet(batch.length());
        waiting.put(ticket, batch.copy());
        SENDERS.put(ticket, new WeakReference<>(this));
        return OptionalLong.of(ticket);
    }

    static Batch take(long ticket) {
        WeakReference<LocalExchange> known = SENDERS.remove(ticket);
        LocalExchange sender = known == null ? null : known.get();
        if (sender == null) {
            throw new RetriableException("A task has ended before its rows were taken.", null);
        }
        Batch batch = requireNonNull(sender.waiting.remove(ticket));
        sender.bytes.addAndGet(-batch.length());
        return batch;
    }
}
