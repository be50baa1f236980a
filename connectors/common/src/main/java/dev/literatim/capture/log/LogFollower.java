package dev.literatim.capture.log;

import dev.literatim.capture.SourceSettings;
import dev.literatim.capture.signal.BatchOutput;
import dev.literatim.capture.signal.Signal;
import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.Chunk;
import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.Progress;
import dev.literatim.catalog.RowState;
import dev.literatim.catalog.Scope;
import dev.literatim.change.DecoderKeys;
import dev.literatim.config.StartupOptions;
import dev.literatim.follow.CatalogEditor;
import dev.literatim.follow.RowStates;
import dev.literatim.follow.SnapshotScheduler;
import dev.literatim.follow.TableLifecycle;
import dev.literatim.position.Position;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.TableName;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads a {@link ChangeLog} on one thread, which takes every decision about the catalog. Signals from other threads
 * wait in a queue until the log is between two transactions, so each decision has its place in the log's order.
 */
public final class LogFollower implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(LogFollower.class);

    /** How often signals are polled while the log is on hold. */
    private static final Duration HOLD_POLL = Duration.ofMillis(5);

    private final SourceSettings settings;
    private final Queue<Signal> signals;
    private final CatalogEditor editor;
    private final TableLifecycle lifecycle;
    private final ProgressTracker tracker;
    private final ChangeLog log;
    private final BooleanSupplier hasInput;
    /** Copies whose chunks are all in the target. Each ends once the log has passed its high watermark. */
    private final List<Signal.CopyLoaded> loaded = new ArrayList<>();

    /** Where another command, such as verify, wants the follower to commit and wait. */
    private @Nullable Position hold;

    private boolean held;
    private Signal.@Nullable SourceTime sourceTime;

    /**
     * Where a follower begins.
     *
     * @param stored null for a new pipeline
     * @param rowStates at the same position; null if the resolver holds no rows at all
     * @param replay the target has the changes already
     */
    public record Start(
            long epoch,
            @Nullable PipelineState stored,
            @Nullable List<RowState> rowStates,
            boolean replay) {}

    public LogFollower(
            SourceSettings settings,
            Start start,
            DecoderKeys decoderKeys,
            BatchOutput output,
            Queue<Signal> signals,
            Function<LogContext, ChangeLog> openLog) {
        PipelineState stored = start.stored();
        this.settings = settings;
        this.signals = signals;
        PipelineState state = stored != null
                ? stored
                : new PipelineState(new Progress(Position.EMPTY, 0, 0, 0, Map.of(), null), Scope.UNKNOWN, List.of());
        LogBatcher batcher = new LogBatcher(start.epoch(), start.replay(), decoderKeys, output);
        editor = new CatalogEditor(state, start.rowStates());
        lifecycle = new TableLifecycle(editor, settings.policy());
        if (settings.startup().mode() == StartupOptions.Mode.STREAM_ONLY) {
            lifecycle.rowStates().targetMayLackRows();
        }
        tracker = new ProgressTracker(state.progress(), batcher, editor, this::offset);
        log = openLog.apply(new LogContext(
                settings, stored == null ? null : stored.progress(), editor, lifecycle, output, batcher, tracker));
        hasInput = log::hasInput;
        if (!tracker.progress().equals(state.progress())) {
            tracker.moved();
        }
    }

    private ChangeLog.Offset offset() {
        return log.offset();
    }

    /** Returns only when the pipeline has caught up, and was asked to end there. */
    public void run() {
        // A refusal here stores nothing, so the next run can still be given another --from.
        start();
        try {
            follow();
        } catch (Refusal refusal) {
            // The transactions before it still belong in the target, so the refusal travels behind them.
            LOG.debug("Stopping", refusal);
            tracker.refuse(refusal);
            throw new BatchOutput.Ended();
        }
    }

    private void start() {
        lifecycle.reconcile();
        Optional<String> startOver = log.resume();
        if (startOver.isPresent()) {
            // A table that was created within the gap needs a copy too, so none is adopted.
            startOver(startOver.get());
        } else if (!editor.isListed() && settings.startup().mode() == StartupOptions.Mode.STREAM_ONLY) {
            log.adoptTables();
        }
        lifecycle.reconcileDependencies();
    }

    /**
     * Brings the row states from a checkpoint's position to the target's, and begins no copy.
     *
     * @return those that have come through, for the target's catalog
     */
    public List<RowState> replayTo(PipelineState target) {
        Position end = target.progress().position();
        lifecycle.silence();
        start();
        while (!log.betweenTransactions()
                || !(log.hasRead(end) || lifecycle.rowStates().noneStoresRows())) {
            if (log.betweenTransactions()) {
                lifecycle.reconcileDependencies();
                lifecycle.rowStates().loseBelowUnknown();
                flushEdits();
                tracker.flushIfDue(false, hasInput);
            }
            log.read();
        }
        tracker.flush();
        // After a failover the log may bring the same transactions in another order.
        return end.contains(log.offset().position()) && log.hasRead(end)
                ? RowStates.transfer(lifecycle.rowStates().all(), editor.catalog(), Catalog.withOutsideTables(target))
                : List.of();
    }

    private void follow() {
        while (true) {
            try {
                if (!log.betweenTransactions()) {
                    log.read();
                } else if (workBetweenTransactions()) {
                    return;
                } else if (onHold()) {
                    pause();
                } else {
                    log.read();
                }
            } catch (Gap gap) {
                gap.throwOrWarn(settings.onPurge());
                tracker.beginJump();
                startOver(log.skipToEnd());
            }
        }
    }

    private void startOver(String reason) {
        log.scheduler().discardLookup();
        lifecycle.startOver(reason);
    }

    /** Returns whether the run is over. */
    private boolean workBetweenTransactions() {
        // Signals and schema lookups may refuse. Flushing before each lets the target keep what came earlier.
        flushEdits();
        for (Signal signal = signals.poll(); signal != null; signal = signals.poll()) {
            handle(signal);
        }
        flushEdits();
        log.scheduleCopies();
        finishCopies();
        if (sourceTime != null && log.hasRead(sourceTime.visible())) {
            tracker.committed(sourceTime.epochMillis());
            sourceTime = null;
        }
        boolean done = reachedEnd() && lifecycle.settled() && !log.copying();
        if (onHold() && !held && settings.policy().format().commitsRarely()) {
            tracker.commit();
        }
        held = onHold();
        tracker.flushIfDue(done || onHold(), hasInput);
        return done;
    }

    private void flushEdits() {
        if (!editor.isEmpty()) {
            log.catalogEdited();
            tracker.flush();
        }
    }

    private void handle(Signal signal) {
        if (signal instanceof Signal.SourceSeen seen) {
            log.sourceSeen(seen, !onHold() && !log.hasInput());
        } else if (signal instanceof Signal.CopyLoaded copy) {
            loaded.add(copy);
        } else if (signal instanceof Signal.SourceTime time) {
            sourceTime = time;
        } else if (signal instanceof Signal.Hold wanted) {
            hold = wanted.position();
        } else if (signal instanceof Signal.CopySpoiled copy) {
            lifecycle.tablesOf(copy.copy()).forEach(table -> lifecycle.copyAgain(table, copy.reason()));
        } else if (signal instanceof Signal.CopyRequested request && request.number() > tracker.lastRequest()) {
            log.scheduler().readAfresh(new TableName(request.database(), request.table()), "that was asked for");
            tracker.requestHandled(request.number());
        }
    }

    private void finishCopies() {
        for (Iterator<Signal.CopyLoaded> copies = loaded.iterator();
                copies.hasNext() && editor.operations() < SnapshotScheduler.OPERATIONS_AT_ONCE; ) {
            Signal.CopyLoaded copy = copies.next();
            if (log.hasRead(copy.high())) {
                if (comparable(copy)) {
                    lifecycle.finish(copy.copy(), copy.exactAt(), copy.ranges());
                } else {
                    lifecycle
                            .tablesOf(copy.copy())
                            .forEach(table -> lifecycle.copyAgain(
                                    table, "the source's positions have changed their form during its copy"));
                }
                copies.remove();
            }
        }
    }

    /** Whether the positions at which the rows were read can tell which of the spooled changes they hold. */
    private boolean comparable(Signal.CopyLoaded copy) {
        List<Position> readAt = Stream.concat(
                        Stream.ofNullable(copy.exactAt()),
                        Stream.ofNullable(copy.ranges()).flatMap(List::stream).map(Chunk.Range::readAt))
                .toList();
        Position.Kind kind = log.offset().position().kind();
        return kind == Position.Kind.NONE || readAt.stream().allMatch(position -> position.kind() == kind);
    }

    private boolean reachedEnd() {
        StartupOptions startup = settings.startup();
        return startup.mode() == StartupOptions.Mode.COPY_ONLY || (startup.untilCaughtUp() && log.hasRead(log.end()));
    }

    private boolean onHold() {
        return hold != null && log.hasRead(hold);
    }

    private static void pause() {
        try {
            Thread.sleep(HOLD_POLL.toMillis());
        } catch (InterruptedException e) {
            throw new BatchOutput.Ended();
        }
    }

    /** Ends a read that is waiting. Unlike {@link #close}, it may be called from any thread. */
    public void abort() {
        log.abort();
    }

    @Override
    public void close() {
        log.close();
    }
}
