package dev.literatim.keyvalue;

import dev.literatim.catalog.StateJson;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.RetriableException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The heartbeat by which other commands see that a job has the pipeline. It has a thread and a store of its own, so
 * that nothing that the job waits for can hold it up.
 */
public final class Heartbeat implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Heartbeat.class);
    private static final String KEY = "pulse";
    private static final Duration INTERVAL = Duration.ofSeconds(1);
    private static final Duration LONGEST_BETWEEN_BEATS = Duration.ofSeconds(5);

    private final Thread thread;
    private volatile boolean closed;

    Heartbeat(KeyValueTarget target) {
        thread = new Thread(() -> run(target), "Literatim heartbeat");
        thread.setDaemon(true);
        thread.start();
    }

    static void beat(KeyValueStore store) {
        store.put(KEY, StateJson.write(System.currentTimeMillis()));
    }

    private void run(KeyValueTarget target) {
        while (awaitNextBeat()) {
            try (KeyValueStore store = target.openStore()) {
                do {
                    beat(store);
                } while (awaitNextBeat());
            } catch (RetriableException | Refusal e) {
                // If it matters, the job meets the same trouble and reports it.
                LOG.debug("A heartbeat failed", e);
            }
        }
    }

    private boolean awaitNextBeat() {
        if (!closed) {
            LockSupport.parkNanos(INTERVAL.toNanos());
        }
        return !closed;
    }

    /** Watches for a beat, since two machines' clocks cannot be compared. */
    public static boolean felt(KeyValueStore store) {
        Optional<Long> first = store.get(KEY, Long.class);
        for (long began = System.nanoTime(); ; LockSupport.parkNanos(100_000_000)) {
            // The last look begins after the time is up, however long this process was held up before it.
            boolean last = System.nanoTime() - began > LONGEST_BETWEEN_BEATS.toNanos();
            if (!store.get(KEY, Long.class).equals(first)) {
                return true;
            }
            if (last) {
                return false;
            }
        }
    }

    @Override
    public void close() {
        closed = true;
        LockSupport.unpark(thread);
    }
}
