package dev.literatim.flink.source;

import dev.literatim.capture.ChunkTask;
import dev.literatim.capture.SourceSettings;
import dev.literatim.capture.signal.Signal;
import dev.literatim.catalog.PipelineState;
import dev.literatim.compare.SourceSession;
import dev.literatim.connector.ControlRecord;
import dev.literatim.connector.Lease;
import dev.literatim.connector.StateStore;
import dev.literatim.connector.Target;
import dev.literatim.follow.Policy;
import dev.literatim.mapping.Naming;
import dev.literatim.position.Position;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Starts an attempt once every reader has said hello, and ends it when they are reset. All tasks of the job are
 * connected, so they always restart together. Flink calls {@link #close} from another thread than its other methods,
 * and may still deliver an event afterwards.
 */
final class Enumerator implements SplitEnumerator<Split, ChangeSource.Claim> {
    private static final Logger LOG = LoggerFactory.getLogger(Enumerator.class);

    private final SourceSettings settings;
    private final Target target;
    private final boolean checked;
    private final Ending ending;
    private final SplitEnumeratorContext<Split> context;
    private final Map<Integer, Signal.Hello> ready = new HashMap<>();
    private volatile ChangeSource.Claim claim;
    private volatile long lastEpoch;
    private volatile @Nullable Remote readers;
    private boolean closed;

    Enumerator(
            SourceSettings settings,
            Target target,
            boolean checked,
            Ending ending,
            ChangeSource.Claim claim,
            SplitEnumeratorContext<Split> context) {
        this.settings = settings;
        this.target = target;
        this.checked = checked;
        this.ending = ending;
        this.claim = claim;
        this.context = context;
    }

    @Override
    public synchronized void handleSourceEvent(int reader, SourceEvent event) {
        if (closed) {
            return;
        }
        if (event instanceof Signal.Hello hello) {
            ready.put(reader, hello);
            if (ready.size() == context.currentParallelism()) {
                List<Position> checkpointed = ready.values().stream()
                        .map(Signal.Hello::checkpointed)
                        .filter(Objects::nonNull)
                        .toList();
                endAttempt();
                readers = new Remote();
                readers.attempt.start(this::openState, stateStore -> takeOver(stateStore, checkpointed));
            }
        } else if (event instanceof Signal.CaughtUp caughtUp) {
            endAttempt();
            if (!caughtUp.withRowState() || !ending.leaveToLauncher()) {
                context.registeredReaders().keySet().forEach(context::signalNoMoreSplits);
            }
        } else if (readers != null && event instanceof Signal signal) {
            readers.attempt.hear(signal);
        }
    }

    private StateStore openState() {
        if (!checked && !claim.held()) {
            Preflight.check(settings, target);
        }
        return target.openState();
    }

    private Lease.Takeover takeOver(StateStore stateStore, List<Position> checkpointed) {
        Lease lease = stateStore.lease();
        ControlRecord.SetAside inForce = BadTables.putInForce(stateStore.inbox());
        Lease.Takeover takeover = settings.standIn()
                ? lease.presence().orElseThrow().standIn(settings.collator())
                : recordOptions(
                        stateStore,
                        lease.takeOver(claim.owner(), claim.held() && !lease.predates(lastEpoch), settings.collator()));
        claim = new ChangeSource.Claim(claim.owner(), true);
        lastEpoch = takeover.epoch();
        ControlRecord.SetAside setAside =
                BadTables.forgetExcluded(inForce, settings.policy().filter(), stateStore.inbox());
        Policy policy = lease.survey(
                takeover,
                settings.policy().without(setAside.names()),
                () -> settings.source().openSession(settings));
        lease.resume(takeover, policy);
        // A stand-in works for verify, which must get as far as reporting such a table.
        if (!settings.standIn()) {
            lease.requireFitTables(takeover, policy);
        }
        for (Position position : stateStore.partlyApplied()) {
            try (SourceSession source = settings.source().openSession(settings)) {
                source.requireHistory(position);
            }
        }
        PipelineState state = takeover.state();
        if (checkpointed.stream()
                .anyMatch(position ->
                        state == null || !state.progress().position().contains(position))) {
            LOG.warn(
                    "The target is behind the last checkpoint, as it would be after a restore. Going on from the target's own position.");
        }
        return takeover;
    }

    private Lease.Takeover recordOptions(StateStore stateStore, Lease.Takeover takeover) {
        ControlRecord.Options options =
                new ControlRecord.Options(settings.policy().mapping().naming(), settings.flags());
        Optional<ControlRecord.Options> earlier = stateStore.inbox().note(ControlRecord.Options.class);
        if (takeover.state() != null) {
            options.naming()
                    .requireAs(
                            earlier.map(ControlRecord.Options::naming).orElse(Naming.SAME),
                            takeover.state().tables().stream()
                                    .filter(table -> settings.policy().filter().includes(table.name()))
                                    .toList());
        }
        if (!earlier.equals(Optional.of(options))) {
            stateStore.inbox().leave(options);
        }
        // A refusal ends its job, so it is an earlier run's. If its cause is still there, this run records it again.
        stateStore
                .inbox()
                .note(ControlRecord.Failure.class)
                .filter(failure -> failure.stopped() || lastEpoch == 0)
                .ifPresent(failure -> stateStore.inbox().erase(ControlRecord.Failure.class));
        return takeover;
    }

    @Override
    public void addSplitsBack(List<Split> splits, int reader) {
        endAttempt();
    }

    @Override
    public ChangeSource.Claim snapshotState(long checkpoint) {
        return claim;
    }

    @Override
    public void start() {}

    @Override
    public void addReader(int reader) {}

    @Override
    public void handleSplitRequest(int reader, @Nullable String host) {}

    @Override
    public synchronized void close() {
        closed = true;
        endAttempt();
    }

    private synchronized void endAttempt() {
        ending.retract();
        ready.clear();
        if (readers != null) {
            readers.attempt.close();
            readers = null;
        }
    }

    /** The readers as one attempt sees them. Once it is over, nothing that it says reaches them. */
    private final class Remote implements JobAttempt.Readers {
        final JobAttempt attempt = new JobAttempt(settings, this);
        private final int count = context.currentParallelism();

        @Override
        public int count() {
            return count;
        }

        @Override
        public void follow(long epoch, @Nullable String server) {
            toReader(
                    JobAttempt.LOG_READER,
                    () -> context.assignSplit(new Split.Log(epoch, server, null, null, null), JobAttempt.LOG_READER));
        }

        @Override
        public void assign(int reader, ChunkTask task) {
            toReader(reader, () -> context.assignSplit(new Split.Chunks(task), reader));
        }

        @Override
        public void tellFollower(Signal signal) {
            toReader(JobAttempt.LOG_READER, () -> context.sendEventToSourceReader(JobAttempt.LOG_READER, signal));
        }

        private void toReader(int reader, Runnable sending) {
            context.runInCoordinatorThread(() -> {
                if (equals(readers) && context.registeredReaders().containsKey(reader)) {
                    sending.run();
                }
            });
        }
    }
}
