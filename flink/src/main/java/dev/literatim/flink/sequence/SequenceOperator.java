package dev.literatim.flink.sequence;

import static java.util.Objects.requireNonNull;

import dev.literatim.change.Batch;
import dev.literatim.flink.rows.KeyedRowStore;
import dev.literatim.flink.rows.ResolveOperator;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamUtils;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/**
 * Runs a {@link Sequencer} over keyed state. It must be one subtask, straight behind the source's. The source lets no
 * barrier into a transaction that is being resolved, so the state in a checkpoint stands at that checkpoint's position.
 */
public abstract class SequenceOperator<T> extends AbstractStreamOperator<T>
        implements OneInputStreamOperator<Batch, T>, ChangeOutput {
    private static final long serialVersionUID = 1;

    private final Subscription subscription;
    private transient @Nullable Sequencer sequencer;

    protected SequenceOperator(Subscription subscription) {
        this.subscription = subscription;
    }

    /** Adds it behind the source. */
    public SingleOutputStreamOperator<T> after(DataStream<Batch> batches, TypeInformation<T> type) {
        // With one subtask on each side, no shuffle is needed to give every batch the one key.
        return DataStreamUtils.reinterpretAsKeyedStream(batches, ResolveOperator.ONE_KEY, Types.INT)
                .transform("Decode rows", type, this)
                .forceNonParallel();
    }

    @Override
    public void open() throws Exception {
        sequencer = new Sequencer(
                subscription,
                new KeyedRowStore(getKeyedStateBackend(), "rows"),
                new KeyedRowStore(getKeyedStateBackend(), "spools"),
                this);
    }

    @Override
    public void processElement(StreamRecord<Batch> element) {
        requireNonNull(sequencer).take(element.getValue());
    }

    @Override
    public void prepareSnapshotPreBarrier(long checkpoint) {
        requireNonNull(sequencer).barrier();
    }

    @Override
    public void close() throws Exception {
        if (sequencer != null) {
            sequencer.close();
        }
        super.close();
    }
}
