package dev.literatim.verify;

import static java.util.Objects.requireNonNull;

import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.Progress;
import dev.literatim.catalog.StateJson;
import dev.literatim.catalog.TableState;
import dev.literatim.config.SourceSettings;
import dev.literatim.delivery.ControlRecord;
import dev.literatim.delivery.Snapshots;
import dev.literatim.delivery.StateStore;
import dev.literatim.position.Position;
import dev.literatim.schema.RetriableException;
import dev.literatim.schema.TableName;
import dev.literatim.source.binlog.LogScan;
import dev.literatim.source.server.ExactSnapshots;
import dev.literatim.source.server.SourceChecks;
import dev.literatim.source.server.SourceConnection;
import dev.literatim.source.server.SourceError;
import dev.literatim.source.server.SourcePositions;
import dev.literatim.source.server.SourceSql;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Brings a snapshot of the source and one of the target to the same position. It opens the source's, and asks the job
 * to wait once it has got there. The job has often gone further by the time that it hears of this, but then it waits
 * where it is, and the next snapshot is ahead of it.
 */
final class Aligner {
    /** A job that is further behind than this is not waited for with a snapshot open. */
    private static final long NEAR = 2000;

    private static final Duration POLL = Duration.ofMillis(25);
    private static final Duration BEAT = Duration.ofSeconds(1);

    private final SourceSettings settings;
    private final StateStore stateStore;
    private final JobDriver driver;
    private ControlRecord.@Nullable Hold hold;
    private volatile boolean waiting;

    Aligner(SourceSettings settings, StateStore stateStore, JobDriver driver) {
        this.settings = settings;
        this.stateStore = stateStore;
        this.driver = driver;
    }

    boolean waiting() {
        return waiting;
    }

    /** Waits until the target has all that the source has now, with every table copied. */
    synchronized PipelineState settle(SourceConnection source) {
        Position goal = Position.parse(SourcePositions.logged(source));
        SourceChecks.requireHistory(
                source,
                Position.parse(requireNonNull(stateStore.state()).progress().position()));
        while (true) {
            Progress progress = stateStore.progress();
            if (progress != null
                    && Position.parse(progress.position()).contains(goal)
                    && stateStore.inbox().requestsAfter(progress.lastRequest()).isEmpty()) {
                PipelineState state = requireNonNull(stateStore.state());
                if (state.scope().filter() != null && state.tables().stream().noneMatch(Aligner::unsettled)) {
                    waiting = false;
                    return state;
                }
            }
            await(POLL.multipliedBy(8));
        }
    }

    /** Tables that have been dropped are left out. DDL that comes later can still spoil a comparison. */
    synchronized <C extends Snapshots> AlignedSnapshots<C> align(SourceConnection source, C copy, List<Long> tables) {
        return whileHeld(source, copy, tables, moment -> Optional.of(moment));
    }

    /**
     * Runs work before the job may go on, on tables that DDL can no longer change in the source. It is tried again if
     * it gives nothing.
     */
    synchronized <C extends Snapshots, T> T exactly(
            SourceConnection source, C copy, List<Long> tables, Function<AlignedSnapshots<C>, Optional<T>> work) {
        return whileHeld(source, copy, tables, moment -> {
            Set<TableName> names =
                    moment.tables().stream().map(TableState::name).collect(Collectors.toSet());
            names.forEach(name -> pin(source, name));
            return LogScan.firstDdlOrTruncate(settings, moment.position(), SourcePositions.logged(source), names)
                            .isPresent()
                    ? Optional.empty()
                    : work.apply(moment);
        });
    }

    private static void pin(SourceConnection source, TableName table) {
        try {
            source.execute("SELECT 1 FROM " + SourceSql.name(table) + " LIMIT 0");
        } catch (SourceError e) {
            if (!e.meansAltered()) {
                throw e;
            }
        }
    }

    private <C extends Snapshots, T> T whileHeld(
            SourceConnection source, C copy, List<Long> ids, Function<AlignedSnapshots<C>, Optional<T>> work) {
        try {
            while (true) {
                List<TableState> tables = awaitNear(source, copy, ids);
                String position = openSource(source, tables);
                AlignedSnapshots<C> moment = new AlignedSnapshots<>(source, copy, position, tables);
                boolean aligned = Position.parse(position).contains(reach(copy, position));
                Optional<T> result =
                        aligned && StateJson.writeText(copy.states(ids)).equals(StateJson.writeText(tables))
                                ? work.apply(moment)
                                : Optional.empty();
                if (result.isPresent()) {
                    return result.get();
                }
                moment.close();
                holdAt(position);
                await(POLL.multipliedBy(4));
            }
        } finally {
            waiting = false;
            release();
        }
    }

    private String openSource(SourceConnection source, List<TableState> tables) {
        while (true) {
            try {
                return ExactSnapshots.open(
                        settings.server(),
                        source,
                        tables.stream().map(TableState::table).toList());
            } catch (SourceError e) {
                if (!e.noSuchTable()) {
                    throw e;
                }
                return ExactSnapshots.open(settings.server(), source, List.of());
            } catch (RetriableException e) {
                if (!(e.getCause() instanceof SourceError error && error.lostToALock())) {
                    throw e;
                }
                release();
                await(BEAT);
            }
        }
    }

    private List<TableState> awaitNear(SourceConnection source, Snapshots copy, List<Long> ids) {
        for (Position goal = Position.parse(SourcePositions.logged(source)); ; await(POLL.multipliedBy(8))) {
            boolean near =
                    copy.openSnapshot().filter(at -> at.lacking(goal) < NEAR).isPresent();
            List<TableState> tables = copy.states(ids);
            copy.releaseSnapshot();
            if (near && tables.stream().noneMatch(Aligner::unsettled)) {
                return tables;
            }
            release();
        }
    }

    /** Leaves a snapshot of the target open, at the position or beyond it. */
    private Position reach(Snapshots copy, String position) {
        for (Position goal = Position.parse(position); ; await(POLL)) {
            Optional<Position> at = copy.openSnapshot().filter(one -> one.contains(goal));
            if (at.isPresent()) {
                return at.get();
            }
            holdAt(position);
        }
    }

    private static boolean unsettled(TableState table) {
        return table.phase() == TableState.Phase.PENDING || table.phase() == TableState.Phase.COPYING;
    }

    private void holdAt(String position) {
        ControlRecord.Hold wanted = new ControlRecord.Hold(position, System.currentTimeMillis() / BEAT.toMillis());
        if (!wanted.equals(hold)) {
            stateStore.inbox().leave(wanted);
            hold = wanted;
        }
    }

    private void release() {
        if (hold != null) {
            hold = null;
            stateStore.inbox().erase(ControlRecord.Hold.class);
        }
    }

    private void await(Duration pause) {
        waiting = true;
        driver.keepGoing();
        try {
            Thread.sleep(pause.toMillis());
        } catch (InterruptedException e) {
            throw new RetriableException("The comparison was stopped.", e);
        }
    }
}
