package dev.literatim.flink.source;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.flink.sequence.ChangeOutput;
import dev.literatim.flink.sequence.Subscription;
import java.io.Serializable;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.java.typeutils.ResultTypeQueryable;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.jspecify.annotations.Nullable;

/**
 * An {@link EmbeddedSource} and its {@link Sequencer} in one, for programs that need a plain source. One split stands
 * for all the work, and holds the sequencer's state too. The subtasks that do not get it end at once.
 */
public final class SequencedSource<T> implements Source<T, SequencedSource.Whole, Boolean>, ResultTypeQueryable<T> {
    private static final long serialVersionUID = 1;

    /** Makes the stream's records of a sequencer's changes. */
    public interface Records<T> extends Serializable {
        ChangeOutput into(Consumer<T> records);
    }

    /** @param log null until the reader has a position */
    record Whole(@Nullable Split log, byte[] rowStates, byte[] spools) implements SourceSplit {
        static final Whole NEW = new Whole(null, new byte[0], new byte[0]);

        @Override
        public String splitId() {
            return "whole";
        }
    }

    private final Subscription subscription;
    private final Records<T> records;
    private final TypeInformation<T> type;

    public SequencedSource(Subscription subscription, Records<T> records, TypeInformation<T> type) {
        this.subscription = subscription;
        this.records = records;
        this.type = type;
    }

    @Override
    public TypeInformation<T> getProducedType() {
        return type;
    }

    @Override
    public Boundedness getBoundedness() {
        return Boundedness.CONTINUOUS_UNBOUNDED;
    }

    @Override
    public SourceReader<T, Whole> createReader(SourceReaderContext context) {
        return new SequencedReader<>(subscription, records, context);
    }

    @Override
    public SplitEnumerator<Whole, Boolean> createEnumerator(SplitEnumeratorContext<Whole> context) {
        return new Assigner(context, false);
    }

    @Override
    public SplitEnumerator<Whole, Boolean> restoreEnumerator(SplitEnumeratorContext<Whole> context, Boolean assigned) {
        return new Assigner(context, assigned);
    }

    @Override
    public SimpleVersionedSerializer<Boolean> getEnumeratorCheckpointSerializer() {
        return new JsonSerializer<>(Boolean.class);
    }

    @Override
    public SimpleVersionedSerializer<Whole> getSplitSerializer() {
        return new WholeSerializer();
    }

    private static final class WholeSerializer implements SimpleVersionedSerializer<Whole> {
        private final JsonSerializer<Split> logs = new JsonSerializer<>(Split.class);

        @Override
        public int getVersion() {
            return logs.getVersion();
        }

        @Override
        public byte[] serialize(Whole whole) {
            return new Bytes()
                    .putSized(whole.log() == null ? new byte[0] : logs.serialize(whole.log()))
                    .putSized(whole.rowStates())
                    .putSized(whole.spools())
                    .toArray();
        }

        @Override
        public Whole deserialize(int version, byte[] stored) {
            Cursor in = new Cursor(stored);
            byte[] log = in.sized().rest();
            return new Whole(
                    log.length == 0 ? null : logs.deserialize(version, log),
                    in.sized().rest(),
                    in.sized().rest());
        }
    }

    /** Its state says whether a reader has the split. */
    private static final class Assigner implements SplitEnumerator<Whole, Boolean> {
        private final SplitEnumeratorContext<Whole> context;
        private boolean assigned;

        Assigner(SplitEnumeratorContext<Whole> context, boolean assigned) {
            this.context = context;
            this.assigned = assigned;
        }

        @Override
        public void addReader(int reader) {
            if (!assigned && reader == 0) {
                context.assignSplit(Whole.NEW, reader);
                assigned = true;
            }
            context.signalNoMoreSplits(reader);
        }

        /** No checkpoint has the split yet. */
        @Override
        public void addSplitsBack(List<Whole> splits, int reader) {
            assigned &= splits.isEmpty();
        }

        @Override
        public Boolean snapshotState(long checkpoint) {
            return assigned;
        }

        @Override
        public void start() {}

        @Override
        public void handleSplitRequest(int reader, @Nullable String host) {}

        @Override
        public void close() {}
    }
}
