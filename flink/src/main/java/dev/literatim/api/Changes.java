package dev.literatim.api;

import static java.util.Objects.requireNonNull;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.capture.SourceSettings;
import dev.literatim.catalog.Progress;
import dev.literatim.change.Batch;
import dev.literatim.change.BatchHeader;
import dev.literatim.change.FragmentAssembler;
import dev.literatim.change.TemporarySpool;
import dev.literatim.decode.Decoders;
import dev.literatim.engine.Applier;
import dev.literatim.flink.source.ApiFailureReporter;
import dev.literatim.schema.Collator;
import dev.literatim.schema.Refusal;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/**
 * Turns one reader's batches into changes. A table's logged changes wait in a temporary file until its copy has ended.
 * So does the start of a large transaction until its end. Nothing here is checkpointed, since a restart begins both
 * again.
 */
final class Changes extends RichFlatMapFunction<Batch, Change> implements CheckpointedFunction {
    private static final long serialVersionUID = 1;

    private final SourceSettings settings;
    private transient @Nullable Work work;

    Changes(SourceSettings settings) {
        this.settings = settings;
    }

    @Override
    public void initializeState(FunctionInitializationContext context) {
        work = new Work(settings.collator());
    }

    /** The source announces again those that are still in use. */
    @Override
    public void snapshotState(FunctionSnapshotContext context) {
        requireNonNull(work).decoders.forgetLayouts();
    }

    @Override
    public void flatMap(Batch batch, Collector<Change> out) {
        try {
            requireNonNull(work).take(batch, out);
        } catch (Refusal refusal) {
            throw new ApiFailureReporter(settings.startup().mode()).worded(refusal);
        }
    }

    @Override
    public void close() {
        if (work != null) {
            work.assembler.close();
            work.unfinished.close();
            work.writer.close();
        }
    }

    private static final class Work {
        final Decoders decoders = new Decoders(new ChangeFormat());
        final FragmentAssembler assembler = new FragmentAssembler();

        final Bytes decoded = new Bytes();
        final TemporarySpool unfinished = new TemporarySpool();

        private @Nullable Collector<Change> out;
        final CollectorWriter writer =
                new CollectorWriter(change -> requireNonNull(out).collect(change));
        final Applier applier;

        Work(Collator collator) {
            applier = new Applier(writer, new ChangeFormat(), collator);
        }

        void take(Batch batch, Collector<Change> collector) {
            out = collector;
            if (batch.header() instanceof BatchHeader.SchemaVersion schema) {
                decoders.learn(schema.codePages());
                decoders.learn(schema.layout());
                return;
            }
            assembler.accept(batch).ifPresent(whole -> whole.use(raw -> decoders.decode(raw, decoded)));
            Cursor rows = new Cursor(decoded.array(), 0, decoded.size());
            if (batch.header() instanceof BatchHeader.SnapshotBatch snapshotBatch) {
                writer.load(snapshotBatch.chunk().copy(), rows);
            } else if (batch.header() instanceof BatchHeader.LogBatch logBatch) {
                take(logBatch, rows);
            }
            decoded.clear();
        }

        private void take(BatchHeader.LogBatch logBatch, Cursor segments) {
            Progress progress = logBatch.progress();
            if (progress == null) {
                unfinished.add(segments);
            } else {
                unfinished.replay(run -> applier.write(run, false));
                unfinished.close();
                applier.write(segments, true);
                applier.commit(progress, logBatch.change());
            }
            if (logBatch.refusal() != null) {
                throw new Refusal(logBatch.refusal());
            }
        }
    }
}
