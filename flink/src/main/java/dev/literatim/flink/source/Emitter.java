package dev.literatim.flink.source;

import dev.literatim.capture.signal.Signal;
import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.Chunk;
import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.Progress;
import dev.literatim.catalog.RowState;
import dev.literatim.catalog.SchemaOperation;
import dev.literatim.catalog.TableState;
import dev.literatim.change.Batch;
import dev.literatim.change.BatchHeader;
import dev.literatim.change.RowCounts;
import dev.literatim.text.CodePage;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.metrics.groups.SourceReaderMetricGroup;
import org.jspecify.annotations.Nullable;

/**
 * Emits batches on the task's thread. The log's checkpointed state moves here and not where the log is read, so that it
 * holds only what is ahead of the next barrier.
 */
final class Emitter {
    private final Consumer<Signal> coordinator;
    private final SourceReaderMetricGroup metrics;
    private final RowCounts counts;
    private volatile long fetchLagMillis = -1;
    private final Set<Long> announced = new HashSet<>();
    private final Set<String> codePagesSent = new HashSet<>();
    private Catalog catalog = Catalog.of(null);
    private @Nullable Progress progress;
    private @Nullable List<RowState> rowStates;
    private boolean resolvingTransaction;

    Emitter(Consumer<Signal> coordinator, SourceReaderMetricGroup metrics) {
        this.coordinator = coordinator;
        this.metrics = metrics;
        counts = new RowCounts(metrics);
        metrics.gauge("currentFetchEventTimeLag", () -> fetchLagMillis);
    }

    void startFrom(@Nullable PipelineState state, @Nullable List<RowState> itsRowStates) {
        catalog = Catalog.of(state);
        progress = state == null ? null : state.progress();
        rowStates = itsRowStates;
        resolvingTransaction = false;
    }

    /** Whether the resolver has been given part of a transaction, so that its state stands at no position. */
    boolean resolvingTransaction() {
        return resolvingTransaction;
    }

    /**
     * The time before which the source has logged nothing more. There is none while a table waits for its copy, whose
     * changes are held back. The binlog's times are whole seconds, and a session can set its own into the future.
     */
    OptionalLong watermark() {
        return progress == null
                        || progress.sourceMillis() == 0
                        || catalog.scope().filter() == null
                        || catalog.tables().stream()
                                .anyMatch(table -> table.phase() == TableState.Phase.PENDING
                                        || table.phase() == TableState.Phase.COPYING)
                ? OptionalLong.empty()
                : OptionalLong.of(Math.min(progress.sourceMillis(), System.currentTimeMillis()) / 1000 * 1000 - 1);
    }

    boolean hasRowState() {
        return rowStates != null && !rowStates.isEmpty();
    }

    void emit(Handover.Rows item, SourceOutput<Batch> output) {
        for (BatchHeader.SchemaVersion schema : item.schemas()) {
            if (announced.add(schema.layout().version())) {
                List<CodePage> fresh = new ArrayList<>(schema.codePages());
                fresh.removeIf(page -> !codePagesSent.add(page.charset()));
                collect(Batch.of(new BatchHeader.SchemaVersion(schema.layout(), fresh), new byte[0]), output);
            }
        }
        if (item.oversize() == null) {
            collect(item.batch(), output);
        } else {
            item.oversize().send(item.batch().header(), batch -> collect(batch, output));
        }
        if (item.batch().header() instanceof BatchHeader.LogBatch logBatch) {
            if (logBatch.rows() > 0 && logBatch.progress() != null) {
                fetchLagMillis = item.fetchedMillis() - logBatch.progress().sourceMillis();
            }
            progress = logBatch.progress() == null ? progress : logBatch.progress();
            BatchHeader.Resolving resolving = logBatch.resolving();
            resolvingTransaction = resolving != null && logBatch.progress() == null;
            rowStates = resolving == null || resolving.rowStates() == null ? rowStates : resolving.rowStates();
            if (logBatch.change() != null) {
                catalog.apply(logBatch.change());
                if (resolving == null || !resolving.replay()) {
                    logBatch.change().operations().forEach(this::report);
                }
            }
        }
    }

    private void collect(Batch batch, SourceOutput<Batch> output) {
        if (batch.header() instanceof BatchHeader.LogBatch logBatch
                && logBatch.rows() > 0
                && logBatch.progress() != null) {
            output.collect(batch, logBatch.progress().sourceMillis());
        } else {
            output.collect(batch);
        }
        counts.passedOn(batch);
        metrics.getIOMetricGroup().getNumRecordsInCounter().inc(batch.rows());
        metrics.getIOMetricGroup().getNumBytesInCounter().inc(batch.length());
    }

    private void report(SchemaOperation operation) {
        if (operation instanceof SchemaOperation.BeginCopy begun) {
            coordinator.accept(new Signal.CopyBegun(begun.copy()));
        } else if (operation instanceof SchemaOperation.AbandonCopy abandoned) {
            coordinator.accept(new Signal.CopyAbandoned(abandoned.copy()));
        }
    }

    /** The decoders forget every schema at a barrier. */
    List<Split> barrier(@Nullable List<Chunk> chunks) {
        announced.clear();
        return progress == null
                ? List.of()
                : List.of(new Split.Log(0, null, catalog.stateAt(progress), rowStates, chunks));
    }
}
