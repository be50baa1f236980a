package dev.literatim.flink.rows;

import static java.util.Objects.requireNonNull;

import dev.literatim.capture.SourceSettings;
import dev.literatim.change.Batch;
import dev.literatim.change.RowCounts;
import dev.literatim.schema.FailureReporter;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/**
 * A {@link ResolverStage} for a job with a target. It must run as one subtask, under one key. The source lets no
 * barrier into a transaction that it resolves, so the state in a checkpoint stands at that checkpoint's position.
 */
public final class ResolveOperator extends AbstractStreamOperator<Batch>
        implements OneInputStreamOperator<Batch, Batch> {
    public static final KeySelector<Batch, Integer> ONE_KEY = new OneKey();

    private static final long serialVersionUID = 1;

    private final SourceSettings settings;
    private final FailureReporter failureReporter;

    private transient @Nullable ResolverStage stage;
    private transient @Nullable RowCounts counts;

    private static final class OneKey implements KeySelector<Batch, Integer> {
        private static final long serialVersionUID = 1;

        @Override
        public Integer getKey(Batch batch) {
            return 0;
        }
    }

    public ResolveOperator(SourceSettings settings, FailureReporter failureReporter) {
        this.settings = settings;
        this.failureReporter = failureReporter;
    }

    @Override
    public void open() {
        stage = new ResolverStage(settings, new KeyedRowStore(getKeyedStateBackend(), "rows"));
        counts = new RowCounts(getMetricGroup());
    }

    @Override
    public void processElement(StreamRecord<Batch> element) {
        RowCounts counted = requireNonNull(counts);
        counted.received(element.getValue());
        failureReporter.watch(() -> requireNonNull(stage).take(element.getValue(), next -> {
            output.collect(element.copy(next));
            counted.sent(next);
        }));
    }

    @Override
    public void prepareSnapshotPreBarrier(long checkpoint) {
        requireNonNull(stage).barrier();
    }

    @Override
    public void close() throws Exception {
        if (stage != null) {
            stage.close();
        }
        super.close();
    }
}
