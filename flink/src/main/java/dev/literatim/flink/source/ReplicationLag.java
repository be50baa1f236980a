package dev.literatim.flink.source;

import dev.literatim.capture.SourceSettings;
import dev.literatim.catalog.PipelineState;
import dev.literatim.compare.SourceSession;
import dev.literatim.connector.StateStore;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * Where a pipeline stands, as its two servers tell it.
 *
 * @param copying how many tables are being copied, or wait to be
 * @param estimatedRows the source's guess at their rows; null if there is none for some of them
 * @param converging all their rows are in, and they wait for their indexes and the log
 * @param behind how many of the source's transactions the target lacks
 * @param inBytes it counts bytes of the log instead, since the source has no GTIDs
 * @param time how long ago the source held what the target holds, in its stalest table
 * @param restarts the most times that an open copy has begun again
 */
public record ReplicationLag(
        int copying,
        long copiedRows,
        @Nullable Long estimatedRows,
        boolean converging,
        long behind,
        boolean inBytes,
        Duration time,
        int restarts) {

    /** The gauges by their metrics' names. A figure that is not known is NaN. */
    public static final Map<String, ToDoubleFunction<ReplicationLag>> GAUGES = Map.of(
            "lagSeconds", lag -> lag.time().toMillis() / 1e3,
            "transactionsBehind", lag -> lag.inBytes() ? Double.NaN : lag.behind(),
            "bytesBehind", lag -> lag.inBytes() ? lag.behind() : Double.NaN,
            "tablesCopying", ReplicationLag::copying,
            "copyRestarts", ReplicationLag::restarts,
            "copiedRows", ReplicationLag::copiedRows,
            "copyProgress", ReplicationLag::copyProgress);

    /** The total is an estimate that can be too low, so an open copy never reaches 1. */
    private double copyProgress() {
        if (copying == 0) {
            return 1;
        }
        return estimatedRows == null
                ? Double.NaN
                : Math.min(0.99, copiedRows / Math.max(1.0, estimatedRows.doubleValue()));
    }

    /** By the estimate. It is 0 if there is none. */
    public long rowsLeft() {
        return estimatedRows == null ? 0 : estimatedRows - copiedRows;
    }

    /** The transactions and rows that the target lacks. Each open copy counts as at least one. */
    public long pending() {
        return (inBytes ? Long.signum(behind) : behind) + Math.max(copying, rowsLeft());
    }

    /** A tracker with connections of its own. */
    public static final class Observer implements AutoCloseable {
        /** A record that is slower to read than this is not read at every look. */
        private static final Duration QUICK = Duration.ofMillis(30);

        private static final int RESTS_PER_READ = 30;

        private final SourceSession source;
        private final StateStore stateStore;
        private final LagTracker tracker;
        private @Nullable PipelineState recorded;
        private long recordDueAt = System.nanoTime();
        private int setAside;

        public Observer(SourceSettings settings, Supplier<StateStore> stateStores) {
            tracker = new LagTracker(settings.source());
            stateStore = stateStores.get();
            try {
                source = settings.source().openSession(settings);
            } catch (RuntimeException e) {
                stateStore.close();
                throw e;
            }
        }

        public Optional<ReplicationLag> look() {
            long began = System.nanoTime();
            if (recorded == null || began - recordDueAt >= 0) {
                recorded = stateStore.state();
                long ended = System.nanoTime();
                recordDueAt = ended + RESTS_PER_READ * (ended - began - QUICK.toNanos());
            }
            return LagTracker.Applied.read(stateStore, recorded)
                    .filter(unused -> recorded != null)
                    .map(applied -> {
                        setAside = applied.setAside();
                        return tracker.measure(applied, source);
                    });
        }

        /** How many tables were set aside at the last look. No figure counts them. */
        public int setAside() {
            return setAside;
        }

        @Override
        public void close() {
            source.close();
            stateStore.close();
        }
    }
}
