package dev.literatim.flink.source;

import static java.util.Objects.requireNonNull;

import dev.literatim.change.Batch;
import dev.literatim.flink.rows.HeapRowStore;
import dev.literatim.flink.sequence.Sequencer;
import dev.literatim.flink.sequence.Subscription;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.flink.api.common.eventtime.TimestampAssigner;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.core.io.InputStatus;
import org.jspecify.annotations.Nullable;

/** A reader of a {@link SequencedSource}. It does nothing unless it is given the split. */
final class SequencedReader<T> implements SourceReader<T, SequencedSource.Whole> {
    private final Subscription subscription;
    private final SequencedSource.Records<T> records;
    private final SourceReaderContext context;
    private final CompletableFuture<@Nullable Void> decided = new CompletableFuture<>();
    private @Nullable Work work;
    private boolean noMoreSplits;

    SequencedReader(Subscription subscription, SequencedSource.Records<T> records, SourceReaderContext context) {
        this.subscription = subscription;
        this.records = records;
        this.context = context;
    }

    @Override
    public void start() {}

    @Override
    public void addSplits(List<SequencedSource.Whole> splits) {
        work = new Work(splits.get(0));
        work.reader.start();
        decided.complete(null);
    }

    @Override
    public void notifyNoMoreSplits() {
        noMoreSplits = true;
        decided.complete(null);
    }

    @Override
    public InputStatus pollNext(ReaderOutput<T> output) throws Exception {
        if (work == null) {
            return noMoreSplits ? InputStatus.END_OF_INPUT : InputStatus.NOTHING_AVAILABLE;
        }
        work.output = output;
        return work.reader.pollNext(work);
    }

    @Override
    public CompletableFuture<@Nullable Void> isAvailable() {
        return work == null ? decided : work.reader.isAvailable();
    }

    @Override
    public List<SequencedSource.Whole> snapshotState(long checkpoint) {
        if (work == null) {
            return List.of();
        }
        work.sequencer.barrier();
        return List.of(new SequencedSource.Whole(
                work.reader.snapshotState(checkpoint).stream().findFirst().orElse(null),
                work.rowStates.toBytes(),
                work.spools.toBytes()));
    }

    @Override
    public void close() throws Exception {
        if (work != null) {
            work.reader.close();
            work.sequencer.close();
        }
    }

    /** Is the inner reader's output. */
    private final class Work implements ReaderOutput<Batch> {
        final SourceReader<Batch, Split> reader = new EmbeddedSource(subscription).createReader(context);
        final HeapRowStore rowStates;
        final HeapRowStore spools;
        final Sequencer sequencer;

        @Nullable
        ReaderOutput<T> output;

        private long timestamp;

        Work(SequencedSource.Whole split) {
            rowStates = new HeapRowStore(split.rowStates());
            spools = new HeapRowStore(split.spools());
            sequencer = new Sequencer(
                    subscription,
                    rowStates,
                    spools,
                    records.into(record -> requireNonNull(output).collect(record, timestamp)));
            reader.addSplits(Stream.ofNullable(split.log()).toList());
        }

        @Override
        public void collect(Batch batch) {
            collect(batch, TimestampAssigner.NO_TIMESTAMP);
        }

        @Override
        public void collect(Batch batch, long itsTimestamp) {
            timestamp = itsTimestamp;
            sequencer.take(batch);
        }

        @Override
        public void emitWatermark(Watermark watermark) {
            requireNonNull(output).emitWatermark(watermark);
        }

        @Override
        public void markIdle() {
            requireNonNull(output).markIdle();
        }

        @Override
        public void markActive() {
            requireNonNull(output).markActive();
        }

        @Override
        public SourceOutput<Batch> createOutputForSplit(String split) {
            return this;
        }

        @Override
        public void releaseOutputForSplit(String split) {}
    }
}
