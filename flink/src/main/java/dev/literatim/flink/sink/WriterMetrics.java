package dev.literatim.flink.sink;

import dev.literatim.change.Batch;
import dev.literatim.change.RowCounts;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.apache.flink.metrics.Histogram;
import org.apache.flink.metrics.groups.SinkWriterMetricGroup;
import org.apache.flink.runtime.metrics.DescriptiveStatisticsHistogram;

/** Flink's standard sink metrics. Rows and bytes count as sent once the target has committed them. */
final class WriterMetrics {
    private static final int COMMITS_KEPT = 1000;

    private final SinkWriterMetricGroup group;
    private final RowCounts counts;
    private final Histogram commitMillis;
    private volatile long lastMillis;
    private long rows;
    private long bytes;
    private long nanos;

    WriterMetrics(SinkWriterMetricGroup group) {
        this.group = group;
        counts = new RowCounts(group);
        commitMillis =
                group.addGroup("literatim").histogram("commitMillis", new DescriptiveStatisticsHistogram(COMMITS_KEPT));
        group.setCurrentSendTimeGauge(() -> lastMillis);
    }

    void received(Batch batch) {
        counts.received(batch);
    }

    void write(Batch batch, Runnable writing) {
        timed(writing);
        rows += batch.rows();
        bytes += batch.length();
    }

    /** The time of a commit includes that of the writes which it ends. */
    void commit(Runnable committing) {
        timed(committing);
        lastMillis = Duration.ofNanos(nanos).toMillis();
        commitMillis.update(lastMillis);
        group.getNumRecordsSendCounter().inc(rows);
        group.getNumBytesSendCounter().inc(bytes);
        rows = 0;
        bytes = 0;
        nanos = 0;
    }

    boolean offer(BooleanSupplier offering) {
        AtomicBoolean taken = new AtomicBoolean();
        timed(() -> taken.set(offering.getAsBoolean()));
        return taken.get();
    }

    private void timed(Runnable work) {
        long began = System.nanoTime();
        try {
            work.run();
        } catch (RuntimeException e) {
            group.getNumRecordsSendErrorsCounter().inc();
            throw e;
        }
        nanos += System.nanoTime() - began;
    }
}
