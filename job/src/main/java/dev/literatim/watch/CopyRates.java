package dev.literatim.watch;

import dev.literatim.flink.source.LagTracker;
import dev.literatim.flink.source.ReplicationLag;
import dev.literatim.schema.TableName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/** Times the open copies, each by itself and all together. It belongs to one thread. */
final class CopyRates {

    private final CopyRate together = new CopyRate();
    private final Map<Long, CopyRate> each = new HashMap<>();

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
            OptionalDouble rate = each.computeIfAbsent(copy.table().copy(), unused -> new CopyRate())
                    .add(nanos, copy.rows());
            Long estimate = estimates.get(copy.table().name());
            copies.put(
                    copy.table().copy(),
                    new Status.CopyProgress(
                            copy.rows(),
                            copy.loaded(),
                            estimate,
                            estimate == null || copy.loaded()
                                    ? null
                                    : CopyRate.secondsFor(estimate - copy.rows(), rate)));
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
                CopyRate.secondsFor(lag.rowsLeft(), rate));
    }
}
