package dev.literatim.flink.sink;

import static java.util.Objects.requireNonNull;

import dev.literatim.catalog.CatalogChange;
import dev.literatim.catalog.Progress;
import dev.literatim.change.Batch;
import dev.literatim.change.BatchHeader;
import dev.literatim.change.FragmentAssembler;
import dev.literatim.engine.Applier;
import dev.literatim.engine.TargetWriter;
import dev.literatim.schema.FailureReporter;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.function.Function;
import java.util.function.LongFunction;
import org.apache.flink.api.common.operators.ProcessingTimeService;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.jspecify.annotations.Nullable;

/**
 * Puts log batches back in sequence, and commits between source transactions: soon after the source goes quiet, at each
 * change to the catalog, and regularly while there is a backlog.
 */
final class OrderedWriter implements SinkWriter<Batch> {

    private static final long NEVER = Long.MAX_VALUE;
    private static final Duration LONGEST_UNCONFIRMED = Duration.ofSeconds(5);

    private final LongFunction<TargetWriter> opener;
    private final ProcessingTimeService time;
    private final Function<TargetWriter, Applier> appliers;
    private final WriterMetrics metrics;
    private final FailureReporter failureReporter;
    private final Map<Long, Queue<FragmentAssembler.Arrival>> early = new HashMap<>();
    private final FragmentAssembler assembler = new FragmentAssembler();
    private @Nullable TargetWriter writer;
    private @Nullable Applier applier;
    private long next;
    /** What a commit would record now. Null inside a transaction, and when there is nothing new. */
    private @Nullable Progress committable;

    private boolean withinTransaction;
    private long due = NEVER;
    private long lastCommit;

    OrderedWriter(
            LongFunction<TargetWriter> opener,
            Function<TargetWriter, Applier> appliers,
            ProcessingTimeService time,
            WriterMetrics metrics,
            FailureReporter failureReporter) {
        this.metrics = metrics;
        this.failureReporter = failureReporter;
        this.opener = opener;
        this.appliers = appliers;
        this.time = time;
    }

    @Override
    public void write(Batch batch, Context context) {
        metrics.received(batch);
        Optional<FragmentAssembler.Arrival> arrival = assembler.accept(batch);
        if (batch.header() instanceof BatchHeader.SnapshotBatch snapshotBatch) {
            failureReporter.watch(() -> load(snapshotBatch, arrival.orElseThrow()));
            return;
        }
        arrival.ifPresent(whole -> early.computeIfAbsent(
                        ((BatchHeader.LogBatch) batch.header()).sequence(), unused -> new ArrayDeque<>())
                .add(whole));
        failureReporter.watch(this::applyInTurn);
    }

    /** The parts of one batch come by one way, and so in order. */
    private void applyInTurn() {
        for (Queue<FragmentAssembler.Arrival> parts = early.remove(next); parts != null; parts = early.remove(next)) {
            for (FragmentAssembler.Arrival part : parts) {
                BatchHeader.LogBatch logBatch =
                        (BatchHeader.LogBatch) part.batch().header();
                apply(logBatch, part);
                next += logBatch.continued() ? 0 : 1;
            }
        }
    }

    private void open(long epoch) {
        if (writer == null) {
            writer = opener.apply(epoch);
            applier = appliers.apply(writer);
            lastCommit = time.getCurrentProcessingTime();
        }
    }

    /** A snapshot batch commits with whatever the log commits next, or by itself if the log is idle. */
    private void load(BatchHeader.SnapshotBatch snapshotBatch, FragmentAssembler.Arrival rows) {
        rows.use(whole -> metrics.write(whole, () -> {
            open(snapshotBatch.epoch());
            Progress recorded =
                    requireNonNull(writer).snapshotLoader().orElseThrow().load(snapshotBatch, whole.cursor());
            committable = committable == null && !withinTransaction ? recorded : committable;
        }));
        commitSoon(snapshotBatch.chunk().done());
    }

    private void apply(BatchHeader.LogBatch logBatch, FragmentAssembler.Arrival segments) {
        segments.use(whole -> metrics.write(whole, () -> {
            open(logBatch.epoch());
            requireNonNull(applier).write(whole.cursor(), logBatch.progress() != null);
        }));
        committable = logBatch.progress();
        withinTransaction = committable == null;
        if (logBatch.change() != null || logBatch.refusal() != null) {
            commit(logBatch.change());
        } else {
            if (!logBatch.quiet()) {
                offerCommit();
            }
            commitSoon(logBatch.quiet());
        }
        if (logBatch.refusal() != null) {
            throw logBatch.refusal().refusal();
        }
    }

    /**
     * While the target commits by itself, a commit from here only makes it wait. One is still due now and then, for the
     * metrics.
     */
    private void offerCommit() {
        Progress progress = committable;
        if (progress != null
                && metrics.offer(() -> requireNonNull(applier).offerCommit(progress))
                && time.getCurrentProcessingTime() < lastCommit + LONGEST_UNCONFIRMED.toMillis()) {
            due = NEVER;
        }
    }

    private void commitSoon(boolean quiet) {
        long now = time.getCurrentProcessingTime();
        if (now >= due) {
            commit(null);
        } else if (committable != null) {
            long wanted = now
                    + (quiet
                                    ? requireNonNull(writer).linger()
                                    : requireNonNull(writer).commitInterval())
                            .toMillis();
            if (wanted < due) {
                due = wanted;
                // A failure in the callback fails the task, so the future has nothing to add.
                var unused = time.registerTimer(wanted, this::onTimer);
            }
        }
    }

    private void onTimer(long timestamp) {
        if (timestamp >= due) {
            flush(false);
        }
    }

    @Override
    public void flush(boolean endOfInput) {
        failureReporter.watch(() -> commit(null));
        if (endOfInput) {
            failureReporter.finished();
        }
    }

    private void commit(@Nullable CatalogChange change) {
        Progress progress = committable;
        if (progress != null) {
            committable = null;
            due = NEVER;
            metrics.commit(() -> requireNonNull(applier).commit(progress, change));
            lastCommit = time.getCurrentProcessingTime();
        }
    }

    @Override
    public void close() {
        assembler.close();
        committable = null;
        if (writer != null) {
            writer.close();
        }
    }
}
