package dev.literatim.api;

import static java.util.Objects.requireNonNull;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.catalog.SchemaOperation;
import dev.literatim.change.Batch;
import dev.literatim.change.BatchHeader;
import dev.literatim.change.FragmentAssembler;
import dev.literatim.change.Segment;
import dev.literatim.decode.Decoders;
import dev.literatim.position.Position;
import dev.literatim.schema.Refusal;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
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

    private transient @Nullable Work work;

    @Override
    public void initializeState(FunctionInitializationContext context) {
        work = new Work();
    }

    /** The source announces again those that are still in use. */
    @Override
    public void snapshotState(FunctionSnapshotContext context) {
        requireNonNull(work).decoders.forgetLayouts();
    }

    @Override
    public void flatMap(Batch batch, Collector<Change> out) {
        requireNonNull(work).take(batch, out);
    }

    @Override
    public void close() {
        if (work != null) {
            work.assembler.close();
            work.unfinished.close();
            work.spools.values().forEach(TemporarySpool::close);
        }
    }

    private static final class Work {
        final Decoders decoders = new Decoders(new ChangeFormat());
        final FragmentAssembler assembler = new FragmentAssembler();
        final Map<Long, TemporarySpool> spools = new HashMap<>();
        final Bytes decoded = new Bytes();
        final TemporarySpool unfinished = new TemporarySpool();

        void take(Batch batch, Collector<Change> out) {
            if (batch.header() instanceof BatchHeader.SchemaVersion schema) {
                decoders.learn(schema.codePages());
                decoders.learn(schema.layout());
                return;
            }
            assembler.accept(batch).ifPresent(whole -> whole.use(raw -> decoders.decode(raw, decoded)));
            Cursor rows = new Cursor(decoded.array(), 0, decoded.size());
            if (batch.header() instanceof BatchHeader.SnapshotBatch snapshotBatch
                    && spools.containsKey(snapshotBatch.chunk().copy())) {
                emit(rows, out);
            } else if (batch.header() instanceof BatchHeader.LogBatch logBatch) {
                take(logBatch, rows, out);
            }
            decoded.clear();
        }

        private void take(BatchHeader.LogBatch logBatch, Cursor segments, Collector<Change> out) {
            if (logBatch.progress() != null) {
                unfinished.replay(segment -> route(segment, out));
                unfinished.close();
            }
            while (segments.hasMore()) {
                if (logBatch.progress() == null) {
                    unfinished.add(Segment.read(segments));
                } else {
                    route(Segment.read(segments), out);
                }
            }
            if (logBatch.change() != null) {
                for (SchemaOperation operation : logBatch.change().operations()) {
                    operation
                            .emptied()
                            .forEach(table -> out.collect(ChangeFormat.truncation(
                                    table, requireNonNull(logBatch.progress()).sourceMillis())));
                    take(operation, out);
                }
            }
            if (logBatch.refusal() != null) {
                throw new Refusal(logBatch.refusal());
            }
        }

        private void route(Segment segment, Collector<Change> out) {
            if (segment.copy() == 0) {
                emit(segment.changes(), out);
            } else {
                requireNonNull(spools.get(segment.copy())).add(segment);
            }
        }

        private void take(SchemaOperation operation, Collector<Change> out) {
            if (operation instanceof SchemaOperation.BeginCopy begin) {
                spools.put(begin.copy(), new TemporarySpool());
            } else if (operation instanceof SchemaOperation.AbandonCopy abandon) {
                Optional.ofNullable(spools.remove(abandon.copy())).ifPresent(TemporarySpool::close);
            } else if (operation instanceof SchemaOperation.FinishCopy finish) {
                Position snapshot = finish.snapshot();
                try (TemporarySpool spool = requireNonNull(spools.remove(finish.copy()))) {
                    spool.replay(segment -> {
                        if (!segment.heldBy(snapshot)) {
                            emit(segment.changes(), out);
                        }
                    });
                }
            }
        }

        private static void emit(Cursor changes, Collector<Change> out) {
            while (changes.hasMore()) {
                out.collect(new Change(changes.sized().rest()));
            }
        }
    }
}
