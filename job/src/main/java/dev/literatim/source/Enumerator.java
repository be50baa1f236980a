package dev.literatim.source;

import dev.literatim.catalog.PipelineState;
import dev.literatim.config.SourceSettings;
import dev.literatim.delivery.Ledger;
import dev.literatim.delivery.Note;
import dev.literatim.delivery.Target;
import dev.literatim.mapping.Naming;
import dev.literatim.position.Position;
import dev.literatim.schema.Outage;
import dev.literatim.source.signal.Signal;
import dev.literatim.source.snapshot.ChunkTask;
import dev.literatim.source.snapshot.CopyCoordinator;
import dev.literatim.source.snapshot.CopyFinisher;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Starts an attempt once every reader has said hello, and ends it when they are reset. All tasks of the job are
 * connected, so they always restart together. Its own fields belong to Flink's coordinator thread.
 */
final class Enumerator implements SplitEnumerator<Split, ChangeSource.Claim> {
    private static final Logger LOG = LoggerFactory.getLogger(Enumerator.class);
    private static final int LOG_READER = 0;

    private final SourceSettings settings;
    private final Target target;
    private final SplitEnumeratorContext<Split> context;
    private final Map<Integer, Signal.Hello> ready = new HashMap<>();
    private volatile ChangeSource.Claim claim;
    private @Nullable Attempt attempt;

    Enumerator(
            SourceSettings settings, Target target, ChangeSource.Claim claim, SplitEnumeratorContext<Split> context) {
        this.settings = settings;
        this.target = target;
        this.claim = claim;
        this.context = context;
    }

    @Override
    public void handleSourceEvent(int reader, SourceEvent event) {
        if (event instanceof Signal.Hello hello) {
            ready.put(reader, hello);
            if (ready.size() == context.currentParallelism()) {
                String checkpointed = ready.values().stream()
                        .map(Signal.Hello::checkpointed)
                        .filter(Objects::nonNull)
                        .findAny()
                        .orElse(null);
                close();
                attempt = new Attempt(context.currentParallelism());
                attempt.start(checkpointed);
            }
        } else if (event instanceof Signal.CaughtUp) {
            close();
            context.registeredReaders().keySet().forEach(context::signalNoMoreSplits);
        } else if (attempt != null && event instanceof Signal.CopySpoiled spoiled) {
            attempt.tellFollower(spoiled);
        } else if (attempt != null && event instanceof Signal signal) {
            attempt.inbox.add(signal);
        }
    }

    @Override
    public void addSplitsBack(List<Split> splits, int reader) {
        close();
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
    public void close() {
        ready.clear();
        if (attempt != null) {
            attempt.workers.close();
            attempt = null;
        }
    }

    private final class Attempt implements CopyCoordinator.Readers {
        final BlockingQueue<Signal> inbox = new LinkedBlockingQueue<>();
        final Workers workers = new Workers(this::failed);
        private final int readers;

        Attempt(int readers) {
            this.readers = readers;
        }

        void start(@Nullable String checkpointed) {
            CopyFinisher finisher = new CopyFinisher(settings.server(), target, this::tellFollower);
            workers.start("copy finisher", finisher::run);
            workers.start("copy coordinator", () -> {
                try (Ledger ledger = target.openLedger()) {
                    Ledger.Takeover takeover = settings.standIn() ? ledger.standIn() : takeOver(ledger);
                    claim = new ChangeSource.Claim(claim.owner(), true);
                    PipelineState state = takeover.state();
                    if (checkpointed != null
                            && (state == null
                                    || !Position.parse(state.progress().position())
                                            .contains(Position.parse(checkpointed)))) {
                        LOG.warn(
                                "The target is behind the last checkpoint, as it would be after a restore. Going on from the target's own position.");
                    }
                    Split log = new Split.Log(
                            takeover.epoch(),
                            state,
                            ledger.requestsAfter(
                                    state == null ? 0 : state.progress().lastRequest()));
                    toReader(LOG_READER, () -> context.assignSplit(log, LOG_READER));
                    new CopyCoordinator(settings, ledger, takeover.epoch(), this, finisher, inbox).run(state);
                }
            });
        }

        private Ledger.Takeover takeOver(Ledger ledger) {
            Ledger.Takeover takeover = ledger.takeOver(claim.owner(), claim.held());
            Note.Options options = new Note.Options(settings.policy().mapping().naming(), settings.flags());
            Optional<Note.Options> earlier = ledger.note(Note.Options.class);
            if (takeover.state() != null) {
                options.naming()
                        .requireAs(
                                earlier.map(Note.Options::naming).orElse(Naming.SAME),
                                takeover.state().tables().stream()
                                        .filter(table ->
                                                settings.policy().filter().includes(table.name()))
                                        .toList());
            }
            if (!earlier.equals(Optional.of(options))) {
                ledger.leave(options);
            }
            return takeover;
        }

        private void failed(RuntimeException failure) {
            LOG.debug("The enumerator failed", failure);
            tellFollower(new Signal.Failed(String.valueOf(failure.getMessage()), failure instanceof Outage));
        }

        @Override
        public int count() {
            return readers;
        }

        @Override
        public void assign(int reader, ChunkTask task) {
            toReader(reader, () -> context.assignSplit(new Split.Chunks(task), reader));
        }

        @Override
        public void tellFollower(Signal signal) {
            toReader(LOG_READER, () -> context.sendEventToSourceReader(LOG_READER, signal));
        }

        private void toReader(int reader, Runnable sending) {
            context.runInCoordinatorThread(() -> {
                if (equals(attempt) && context.registeredReaders().containsKey(reader)) {
                    sending.run();
                }
            });
        }
    }
}
