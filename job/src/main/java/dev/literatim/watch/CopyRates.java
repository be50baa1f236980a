package dev.literatim.watch;

import dev.literatim.flink.source.LagTracker;
import dev.literatim.flink.source.ReplicationLag;
import dev.literatim.schema.TableName;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/** Times the open copies, each by itself and all together. It belongs to one thread. */
final class CopyRates {
    private static final Duration WINDOW = Duration.ofSeconds(30);

    private final Rate together = new Rate(WINDOW);
    private final Map<Long, Rate> each = new HashMap<>();

    /** @param copies by their ids */
    record Timed(
            Map<Long, Status.CopyProgress> copies,
            @Nullable Double rowsPerSecond,
            @Nullable Long secondsLeft) {
        static final Timed NONE = new Timed(Map.of(), null, null);
    }

    Timed add(long nanos, List<LagTracker.Copy> examined, Map<TableName, Long> estimates, ReplicationLag lag) {
        Map<Long, Status.CopyProgress> copies = new HashMap<>();
        for (LagTracker.Copy copy : examined) {
            OptionalDouble rate = each.computeIfAbsent(copy.table().copy(), unused -> new Rate(WINDOW))
                    .add(nanos, copy.rows());
            Long estimate = estimates.get(copy.table().name());
            copies.put(
                    copy.table().copy(),
                    new Status.CopyProgress(
                            copy.rows(),
                            copy.loaded(),
                            estimate,
                            estimate == null || copy.loaded() ? null : Rate.secondsFor(estimate - copy.rows(), rate)));
        }
        each.keySet().retainAll(copies.keySet());
        if (lag.copying() == 0) {
            together.reset();
        }
        OptionalDouble rate = together.add(nanos, lag.copiedRows());
        // Without a total, some copies have not been counted either.
        return new Timed(
                copies,
                rate.isEmpty() || lag.estimatedRows() == null ? null : rate.getAsDouble(),
                Rate.secondsFor(lag.rowsLeft(), rate));
    }
}
