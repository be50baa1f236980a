package dev.literatim.flink.source;

import dev.literatim.capture.signal.BatchOutput;
import dev.literatim.schema.Refusal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** Threads that end together. A failure is reported once, unless they are being closed. */
final class WorkerThreads implements AutoCloseable {
    private static final Duration TO_END = Duration.ofSeconds(2);

    interface Work {
        void run() throws InterruptedException;
    }

    private final List<Thread> threads = new ArrayList<>();
    private final Set<Runnable> unblockers = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean over = new AtomicBoolean();
    private final Consumer<RuntimeException> onFailure;

    WorkerThreads(Consumer<RuntimeException> onFailure) {
        this.onFailure = onFailure;
    }

    synchronized void start(String name, Work work) {
        if (over.get()) {
            return;
        }
        Thread thread = new Thread(
                () -> {
                    try {
                        work.run();
                    } catch (InterruptedException | BatchOutput.Ended e) {
                        // Asked to end.
                    } catch (RuntimeException | Error e) {
                        if (over.compareAndSet(false, true)) {
                            onFailure.accept(Refusal.unlessPassing(e));
                        }
                    }
                },
                "Literatim " + name);
        thread.setDaemon(true);
        threads.add(thread);
        thread.start();
    }

    /** Runs work that may wait on a socket, which an interrupt does not end, but the unblocker does. */
    void blocking(Runnable unblocker, Work work) throws InterruptedException {
        unblockers.add(unblocker);
        try {
            if (!over.get()) {
                work.run();
            }
        } finally {
            unblockers.remove(unblocker);
        }
    }

    @Override
    public void close() {
        over.set(true);
        List<Thread> started;
        synchronized (this) {
            started = List.copyOf(threads);
        }
        started.forEach(Thread::interrupt);
        unblockers.forEach(Runnable::run);
        try {
            for (Thread thread : started) {
                thread.join(TO_END.toMillis());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
