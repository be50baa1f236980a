package dev.literatim.decode;

import static java.util.Objects.requireNonNull;

import dev.literatim.bytes.Bytes;
import dev.literatim.change.Batch;
import dev.literatim.change.BatchHeader;
import dev.literatim.change.BatchType;
import dev.literatim.change.FragmentAssembler;
import dev.literatim.change.Layout;
import dev.literatim.change.Oversize;
import dev.literatim.change.RowCounts;
import dev.literatim.encode.Format;
import dev.literatim.filter.Sieve;
import dev.literatim.schema.FailureReporter;
import dev.literatim.schema.Refusal;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.Consumer;
import org.apache.flink.api.common.state.BroadcastState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.ReadOnlyBroadcastState;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.functions.co.KeyedBroadcastProcessFunction;
import org.apache.flink.util.Collector;
import org.apache.flink.util.OutputTag;
import org.apache.flink.util.function.SerializableSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Turns raw batches into the target's bytes. Log batches leave by the main output, and pieces of chunks by
 * {@link #SNAPSHOT_BATCHES} if they are wanted apart. It rests on three things:
 *
 * <ul>
 *   <li>A source announces a schema version before the first batch that needs it, and again after each barrier.
 *   <li>Barriers are aligned, so at a barrier no batch is waiting and every version can be dropped.
 *   <li>Whoever takes a batch is done with its bytes when the call returns.
 * </ul>
 */
public final class DecodeFunction extends KeyedBroadcastProcessFunction<Long, Batch, Batch, Batch>
        implements CheckpointedFunction {
    public static final MapStateDescriptor<Long, Batch> SCHEMAS =
            new MapStateDescriptor<>("schema versions", Types.LONG, BatchType.INSTANCE);
    public static final OutputTag<Batch> SNAPSHOT_BATCHES = new OutputTag<>("pieces", BatchType.INSTANCE);
    private static final long serialVersionUID = 1;

    private final SerializableSupplier<Format> format;
    private final SerializableSupplier<Sieve> sieves;
    private final boolean piecesApart;
    private final FailureReporter failureReporter;
    private transient @Nullable Work work;

    /** The format is asked for when the first table is announced, by which time the job has taken its target over. */
    public DecodeFunction(
            SerializableSupplier<Format> format,
            SerializableSupplier<Sieve> sieves,
            boolean piecesApart,
            FailureReporter failureReporter) {
        this.sieves = sieves;
        this.piecesApart = piecesApart;
        this.failureReporter = failureReporter;
        this.format = format;
    }

    @Override
    public void initializeState(FunctionInitializationContext context) throws Exception {
        work = new Work(context.getOperatorStateStore().getBroadcastState(SCHEMAS));
    }

    @Override
    public void processElement(Batch batch, ReadOnlyContext context, Collector<Batch> batcher) throws Exception {
        requireNonNull(work).counts.received(batch);
        work.assembler.accept(batch).ifPresent(work.waiting::add);
        work.drain(
                context.getBroadcastState(SCHEMAS),
                batcher,
                snapshotBatch -> context.output(SNAPSHOT_BATCHES, snapshotBatch));
    }

    @Override
    public void processBroadcastElement(Batch batch, Context context, Collector<Batch> batcher) throws Exception {
        BatchHeader.SchemaVersion announcement = (BatchHeader.SchemaVersion) batch.header();
        requireNonNull(work).counts.received(batch);
        work.decoders.learn(announcement.codePages());
        context.getBroadcastState(SCHEMAS).put(announcement.layout().version(), batch);
        requireNonNull(work)
                .drain(
                        context.getBroadcastState(SCHEMAS),
                        batcher,
                        snapshotBatch -> context.output(SNAPSHOT_BATCHES, snapshotBatch));
    }

    @Override
    public void snapshotState(FunctionSnapshotContext context) {
        if (!requireNonNull(work).waiting.isEmpty()) {
            throw new Refusal("A checkpoint overtook a schema. Turn execution.checkpointing.unaligned.enabled off.");
        }
        work.schemas.clear();
        work.decoders.forgetLayouts();
        // The source might drop a connection that is idle for long.
        work.sieve.close();
    }

    @Override
    public void close() {
        if (work != null) {
            work.assembler.close();
            work.sieve.close();
        }
    }

    private final class Work {
        final BroadcastState<Long, Batch> schemas;
        /** Batches that outran their schema, and all that came after them. */
        final Queue<FragmentAssembler.Arrival> waiting = new ArrayDeque<>();

        final Sieve sieve = sieves.get();
        final Decoders decoders = new Decoders(format, sieve);
        final RowCounts counts = new RowCounts(getRuntimeContext().getMetricGroup());
        final Bytes out = new Bytes();
        final FragmentAssembler assembler = new FragmentAssembler();

        @Nullable
        Oversize oversize;

        Work(BroadcastState<Long, Batch> schemas) {
            this.schemas = schemas;
        }

        void drain(ReadOnlyBroadcastState<Long, Batch> known, Collector<Batch> batcher, Consumer<Batch> pieces)
                throws Exception {
            while (!waiting.isEmpty() && prepare(waiting.element().batch(), known)) {
                FragmentAssembler.Arrival raw = waiting.remove();
                BatchHeader header = raw.batch().header();
                Consumer<Batch> output = piecesApart && header instanceof BatchHeader.SnapshotBatch
                        ? pieces.andThen(counts::passedOn)
                        : batch -> {
                            batcher.collect(batch);
                            counts.sent(batch);
                        };
                failureReporter.watch(() -> raw.use(this::decode));
                if (oversize == null) {
                    output.accept(new Batch(header, out.array(), out.size()));
                } else {
                    oversize.send(header, output);
                }
                out.clear();
            }
        }

        private boolean prepare(Batch batch, ReadOnlyBroadcastState<Long, Batch> known) throws Exception {
            for (long version : batch.layouts()) {
                if (!decoders.knows(version)) {
                    if (!known.contains(version)) {
                        return false;
                    }
                    Layout layout =
                            ((BatchHeader.SchemaVersion) known.get(version).header()).layout();
                    failureReporter.watch(() -> decoders.learn(layout));
                }
            }
            return true;
        }

        private void decode(Batch raw) {
            decoders.decode(raw, out);
            oversize = out.size() > Oversize.FROM_BYTES ? Oversize.taking(out) : null;
        }
    }
}
