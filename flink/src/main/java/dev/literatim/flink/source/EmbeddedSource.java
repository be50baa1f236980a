package dev.literatim.flink.source;

import dev.literatim.capture.SourceSettings;
import dev.literatim.change.Batch;
import dev.literatim.change.BatchType;
import dev.literatim.change.SnapshotCredits;
import dev.literatim.flink.sequence.Subscription;
import java.util.List;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/**
 * The source of a job without a target, which resumes from Flink's checkpoints. It is one subtask: that puts chunks and
 * log in one order, which a checkpoint can cut anywhere. Its chunks come decoded.
 */
public final class EmbeddedSource implements Source<Batch, Split, Boolean> {
    private static final long serialVersionUID = 1;

    private final Subscription subscription;

    EmbeddedSource(Subscription subscription) {
        this.subscription = subscription;
    }

    public static SingleOutputStreamOperator<Batch> addTo(StreamExecutionEnvironment flink, Subscription subscription) {
        return flink.fromSource(
                        new EmbeddedSource(subscription),
                        WatermarkStrategy.noWatermarks(),
                        "Tables and binlog of " + subscription.options().server(),
                        BatchType.INSTANCE)
                .forceNonParallel();
    }

    @Override
    public Boundedness getBoundedness() {
        return Boundedness.CONTINUOUS_UNBOUNDED;
    }

    @Override
    public SourceReader<Batch, Split> createReader(SourceReaderContext context) {
        SourceSettings settings = subscription.settings();
        return new Reader(
                settings,
                context,
                Reader.Role.alone(subscription),
                new SnapshotCredits(),
                reader -> new EmbeddedCoordinator(subscription, settings, reader));
    }

    @Override
    public SplitEnumerator<Split, Boolean> createEnumerator(SplitEnumeratorContext<Split> context) {
        return new IdleEnumerator();
    }

    @Override
    public SplitEnumerator<Split, Boolean> restoreEnumerator(
            SplitEnumeratorContext<Split> context, Boolean placeholder) {
        return new IdleEnumerator();
    }

    @Override
    public SimpleVersionedSerializer<Split> getSplitSerializer() {
        return new JsonSerializer<>(Split.class);
    }

    @Override
    public SimpleVersionedSerializer<Boolean> getEnumeratorCheckpointSerializer() {
        return new JsonSerializer<>(Boolean.class);
    }

    /** The reader has an {@link EmbeddedCoordinator}, which leaves it nothing to do. */
    private static final class IdleEnumerator implements SplitEnumerator<Split, Boolean> {
        @Override
        public void start() {}

        @Override
        public void handleSplitRequest(int reader, @Nullable String host) {}

        @Override
        public void addSplitsBack(List<Split> splits, int reader) {}

        @Override
        public void addReader(int reader) {}

        @Override
        public Boolean snapshotState(long checkpoint) {
            return true;
        }

        @Override
        public void close() {}
    }
}
