package dev.literatim.bytes;

import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;

/** One of a semaphore's permits. Any thread may give it back, and only the first to do so counts. */
public final class Permit implements AutoCloseable {
    /** For bytes that need no permit. */
    public static final Permit NONE = new Permit(new Semaphore(0), false);

    private final Semaphore semaphore;
    private final AtomicBoolean held;

    private Permit(Semaphore semaphore, boolean held) {
        this.semaphore = semaphore;
        this.held = new AtomicBoolean(held);
    }

    public static Permit acquire(Semaphore semaphore) throws InterruptedException {
        semaphore.acquire();
        return new Permit(semaphore, true);
    }

    public boolean isHeld() {
        return held.get();
    }

    @Override
    public void close() {
        // Reading first keeps threads from contending for NONE.
        if (isHeld() && held.getAndSet(false)) {
            semaphore.release();
        }
    }
}
