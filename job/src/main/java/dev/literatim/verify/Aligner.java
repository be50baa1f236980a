package dev.literatim.verify;

import static java.util.Objects.requireNonNull;

import dev.literatim.capture.Source;
import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.Progress;
import dev.literatim.catalog.StateJson;
import dev.literatim.catalog.TableState;
import dev.literatim.compare.SourceSession;
import dev.literatim.compare.SourceSnapshots;
import dev.literatim.compare.TargetReader;
import dev.literatim.connector.ControlRecord;
import dev.literatim.connector.StateStore;
import dev.literatim.position.Position;
import dev.literatim.schema.RetriableException;
import dev.literatim.schema.TableName;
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
    private static final Duration GOAL_RECHECK = Duration.ofSeconds(10);

    private final Source kind;
    private final StateStore stateStore;
    private final JobDriver driver;
    private ControlRecord.@Nullable Hold hold;
    private volatile boolean waiting;

    Aligner(Source kind, StateStore stateStore, JobDriver driver) {
        this.kind = kind;

        this.stateStore = stateStore;
        this.driver = driver;
    }

    boolean waiting() {
        return waiting;
    }

    /** Waits until the target has all that the source has now, with every table copied. */
    synchronized PipelineState settle(SourceSession source) {
        Position goal = source.logged();
        long askedAt = System.nanoTime();
        source.requireHistory(requireNonNull(stateStore.state()).progress().position());
        while (true) {
            Progress progress = stateStore.progress();
            if (progress != null
                    && progress.position().contains(goal)
                    && kind.copyingWithLog(progress).isEmpty()
                    && stateStore.inbox().requestsAfter(progress.lastRequest()).isEmpty()) {
                PipelineState state = requireNonNull(stateStore.state());
                Set<TableName> setAside =
                        ControlRecord.SetAside.in(stateStore.inbox()).names();
                if (state.scope().filter() != null
                        && state.tables().stream()
                                .noneMatch(table -> unsettled(table) && !setAside.contains(table.name()))) {
                    waiting = false;
                    return state;
                }
            }
            await(POLL.multipliedBy(8));
            if (System.nanoTime() - askedAt > GOAL_RECHECK.toNanos()) {
                // A reshard or a failover may have put the goal out of reach.
                askedAt = System.nanoTime();
                Position present = source.logged();
                goal = present.contains(goal) ? goal : present;
            }
        }
    }

    /** Tables that have been dropped are left out. DDL that comes later can still spoil a comparison. */
    synchronized AlignedSnapshots align(SourceSession source, TargetReader target, List<Long> tables) {
        return whileHeld(source, target, tables, moment -> Optional.of(moment));
    }

    /**
     * Runs work before the job may go on, on tables that DDL can no longer change in the source. It is tried again if
     * it gives nothing.
     */
    synchronized <T> T exactly(
            SourceSession source,
            TargetReader target,
            List<Long> tables,
            Function<AlignedSnapshots, Optional<T>> work) {
        return whileHeld(source, target, tables, moment -> {
            Set<TableName> names =
                    moment.tables().stream().map(TableState::name).collect(Collectors.toSet());
            return moment.source().pin(moment.position(), names) ? work.apply(moment) : Optional.empty();
        });
    }

    private <T> T whileHeld(
            SourceSession source, TargetReader target, List<Long> ids, Function<AlignedSnapshots, Optional<T>> work) {
        try {
            while (true) {
                List<TableState> tables = awaitNear(source, target, ids);
                SourceSnapshots snapshots = source.snapshots().orElseThrow();
                Position position = openSource(snapshots, tables);
                AlignedSnapshots moment = new AlignedSnapshots(snapshots, target, position, tables);
                boolean aligned = position.contains(reach(target, position));
                Optional<T> result =
                        aligned && StateJson.writeText(target.states(ids)).equals(StateJson.writeText(tables))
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

    private Position openSource(SourceSnapshots source, List<TableState> tables) {
        while (true) {
            Optional<Position> position =
                    source.open(tables.stream().map(TableState::table).toList());
            if (position.isPresent()) {
                return position.get();
            }
            // The job is not held up while somebody's lock keeps the snapshot from opening.
            release();
            await(BEAT);
        }
    }

    private List<TableState> awaitNear(SourceSession source, TargetReader target, List<Long> ids) {
        for (Position goal = source.logged(); ; await(POLL.multipliedBy(8))) {
            boolean near =
                    target.openSnapshot().filter(at -> at.lacking(goal) < NEAR).isPresent();
            List<TableState> tables = target.states(ids);
            target.releaseSnapshot();
            if (near && tables.stream().noneMatch(Aligner::unsettled)) {
                return tables;
            }
            release();
            new ControlRecord.SetAside(ControlRecord.SetAside.in(stateStore.inbox()).tables().stream()
                            .filter(entry -> tables.stream()
                                    .anyMatch(table -> table.name().equals(entry.table())))
                            .toList())
                    .requireNone("A table was refused while it was being compared.");
        }
    }

    /** Leaves a snapshot of the target open, at the position or beyond it. */
    private Position reach(TargetReader target, Position position) {
        for (; ; await(POLL)) {
            Optional<Position> at = target.openSnapshot().filter(one -> one.contains(position));
            if (at.isPresent()) {
                return at.get();
            }
            holdAt(position);
        }
    }

    private static boolean unsettled(TableState table) {
        return table.phase() == TableState.Phase.PENDING || table.phase() == TableState.Phase.COPYING;
    }

    private void holdAt(Position position) {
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
