package dev.literatim.change;

import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.groups.OperatorIOMetricGroup;
import org.apache.flink.metrics.groups.OperatorMetricGroup;
import org.apache.flink.runtime.metrics.groups.InternalOperatorMetricGroup;
import org.jspecify.annotations.Nullable;

/**
 * Makes an operator's record counters, which the web UI shows, count rows. Flink adds one for each batch, so each
 * method is to be called straight after Flink has counted, and adds the difference.
 */
public final class RowCounts {
    private final OperatorIOMetricGroup operator;
    private final @Nullable Counter leavingTheTask;

    public RowCounts(OperatorMetricGroup metrics) {
        operator = metrics.getIOMetricGroup();
        // No public interface leads to the task's own counter.
        leavingTheTask = metrics instanceof InternalOperatorMetricGroup internal
                ? internal.getTaskIOMetricGroup().getNumRecordsOutCounter()
                : null;
    }

    public void received(Batch batch) {
        operator.getNumRecordsInCounter().inc(batch.rows() - 1);
    }

    /** To a chained operator. */
    public void passedOn(Batch batch) {
        operator.getNumRecordsOutCounter().inc(batch.rows() - 1);
    }

    /** To another task. */
    public void sent(Batch batch) {
        passedOn(batch);
        if (leavingTheTask != null) {
            leavingTheTask.inc(batch.rows() - 1);
        }
    }
}
