package dev.literatim.source;

import dev.literatim.change.Batch;
import dev.literatim.change.Header;
import dev.literatim.source.signal.Outbox;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Carries batches from a reader's threads to its task's thread, a few at a time. */
final class Handover implements Outbox {
    record Item(Batch batch, List<Header.Announcement> schemas) {}

    private final BlockingQueue<Item> queue = new ArrayBlockingQueue<>(2, true);
    private final AtomicLong versions;
    private CompletableFuture<@Nullable Void> available = new CompletableFuture<>();

    Handover(int reader) {
        versions = new AtomicLong((long) reader << 48);
    }

    @Override
    public void send(Batch batch, List<Header.Announcement> schemas) {
        try {
            queue.put(new Item(batch, schemas));
        } catch (InterruptedException e) {
            throw new Ended();
        }
        wake();
    }

    @Override
    public long newVersion() {
        return versions.incrementAndGet();
    }

    synchronized void wake() {
        available.complete(null);
    }

    /** The future is renewed before the queue is looked at, so that no wake-up is missed. */
    synchronized @Nullable Item poll() {
        if (available.isDone()) {
            available = new CompletableFuture<>();
        }
        Item item = queue.poll();
        if (item != null) {
            wake();
        }
        return item;
    }

    synchronized CompletableFuture<@Nullable Void> available() {
        return available;
    }
}
