package dev.literatim.sink.sql;

import dev.literatim.connector.InFlight;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.RetriableException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/**
 * Runs one piece of a session's work at a time on another thread, so that the server is busy while the next is
 * prepared.
 */
final class AsyncLoader implements AutoCloseable {
    private final ExecutorService thread = Executors.newSingleThreadExecutor(work -> {
        Thread runner = new Thread(work, "Literatim load");
        runner.setDaemon(true);
        return runner;
    });
    private InFlight running = new InFlight();
    private @Nullable Runnable afterwards;

    /** The last must have been finished. What comes afterwards is run by {@link #finish}. */
    void start(Runnable work, Runnable next) {
        running.add(thread.submit(work));
        afterwards = next;
    }

    boolean unfinished() {
        return afterwards != null;
    }

    /** A failure is thrown again each time, until it is discarded. */
    void finish() {
        running.await(0);
        Runnable next = afterwards;
        afterwards = null;
        if (next != null) {
            next.run();
        }
    }

    /** Waits for the work, of which the server is about to undo everything. */
    void discard() {
        try {
            running.await(0);
        } catch (Refusal | RetriableException undone) {
            running = new InFlight();
        }
        afterwards = null;
    }

    @Override
    public void close() {
        thread.shutdownNow();
    }
}
