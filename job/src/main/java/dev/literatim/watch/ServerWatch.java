package dev.literatim.watch;

import dev.literatim.capture.SourceSettings;
import dev.literatim.catalog.PipelineState;
import dev.literatim.compare.SourceSession;
import dev.literatim.connector.StateStore;
import dev.literatim.connector.Target;
import dev.literatim.flink.source.LagTracker;
import dev.literatim.flink.source.ReplicationLag;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Looks at both servers, on connections that it keeps. One thread looks and closes, and any may read the outcome. */
final class ServerWatch implements AutoCloseable {
    private final Link<StateStore> target;
    private final Link<SourceSession> source;
    private final LagTracker tracker;
    private final CopyRates rates = new CopyRates();

    // The record of 10,000 tables takes a second to read, and a missing heartbeat five to be sure of.
    private final Pace recordPace = new Pace(Duration.ZERO, 15);
    private final Pace presencePace = new Pace(Duration.ZERO, 3);

    private volatile @Nullable TargetRecord stored;
    private volatile @Nullable Boolean present;
    private volatile @Nullable Measured measured;

    record Measured(long nanos, ReplicationLag lag, CopyRates.Timed copies) {}

    ServerWatch(SourceSettings settings, Target to) {
        target = new Link<>("target", to::openState, StateStore::close);
        source = new Link<>("source", () -> settings.source().openSession(settings), SourceSession::close);
        tracker = new LagTracker(settings.source());
    }

    /** @param jobKnown Flink says whether the job runs, so the target need not */
    void look(boolean jobKnown) {
        Optional<LagTracker.Applied> applied = target.ask(stateStore -> {
            if (!jobKnown) {
                presencePace.ifDue(() -> present = stateStore.lease().running().orElse(null));
            }
            recordPace.ifDue(() -> {
                PipelineState state = stateStore.state();
                stored = state == null ? null : TargetRecord.read(stateStore, state);
            });
            return LagTracker.Applied.read(
                    stateStore, stored().map(TargetRecord::state).orElse(null));
        });
        source.ask(session -> {
                    if (applied.isEmpty()) {
                        // Only to tell whether it answers.
                        session.logged();
                    }
                    return applied.map(held -> {
                        ReplicationLag lag = tracker.measure(held, session);
                        long now = System.nanoTime();
                        return new Measured(now, lag, rates.add(now, held.examined(), tracker.estimates(), lag));
                    });
                })
                .ifPresent(fresh -> measured = fresh);
    }

    /** See {@link LagTracker#wasLevelAt}. */
    void wasLevelAt(long epochMillis) {
        tracker.wasLevelAt(epochMillis);
    }

    /** As the target last gave it, which may be before an outage. */
    Optional<TargetRecord> stored() {
        return Optional.ofNullable(stored);
    }

    /** Whether the target last saw a job, where it can tell. */
    @Nullable
    Boolean present() {
        return present;
    }

    /** Figures last through a look that has none, as while DDL runs, but not for long. */
    Optional<Measured> measured(long nanos) {
        return Optional.ofNullable(measured)
                .filter(last -> outages(nanos).isEmpty()
                        && nanos - last.nanos() < Link.PATIENCE.multipliedBy(2).toNanos());
    }

    List<Problem> outages(long nanos) {
        return Stream.concat(
                        source.trouble(nanos).map(words -> new Problem(Problem.Kind.SOURCE, words)).stream(),
                        target.trouble(nanos).map(words -> new Problem(Problem.Kind.TARGET, words)).stream())
                .toList();
    }

    @Override
    public void close() {
        source.close();
        target.close();
    }
}
