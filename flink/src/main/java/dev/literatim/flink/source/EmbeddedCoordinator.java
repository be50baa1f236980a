package dev.literatim.flink.source;

import dev.literatim.capture.ChunkTask;
import dev.literatim.capture.SourceSettings;
import dev.literatim.capture.signal.Signal;
import dev.literatim.catalog.PipelineState;
import dev.literatim.change.BatchHeader;
import dev.literatim.connector.StateStore;
import dev.literatim.schema.FailureReporter;
import org.jspecify.annotations.Nullable;

/** For a job without a target: the attempt runs beside the only reader, whose memory holds the state store. */
final class EmbeddedCoordinator implements CoordinatorLink, JobAttempt.Readers {
    private final SourceSettings settings;
    private final Reader reader;
    private final JobAttempt attempt;
    private volatile MemoryStateStore stateStore = new MemoryStateStore(null);

    EmbeddedCoordinator(SourceSettings settings, Reader reader) {
        this.settings = settings;
        this.reader = reader;
        attempt = new JobAttempt(settings, this);
    }

    @Override
    public StateStore openState() {
        return stateStore;
    }

    @Override
    public FailureReporter failureReporter() {
        return new ApiFailureReporter(settings.startup().mode());
    }

    @Override
    public void restored(PipelineState checkpointed) {
        stateStore = new MemoryStateStore(checkpointed);
    }

    @Override
    public void emitted(BatchHeader header) {
        stateStore.emitted(header);
    }

    @Override
    public void send(Signal signal) {
        if (signal instanceof Signal.Hello hello) {
            attempt.start(
                    () -> {
                        if (hello.checkpointed() == null) {
                            Preflight.check(settings, this::openState);
                        }
                        return stateStore;
                    },
                    opened -> opened.lease().takeOver("", false, settings.collator()));
        } else if (signal instanceof Signal.CaughtUp) {
            attempt.close();
            reader.notifyNoMoreSplits();
        } else {
            attempt.hear(signal);
        }
    }

    @Override
    public int count() {
        return 1;
    }

    @Override
    public void follow(long epoch, @Nullable String server) {
        reader.follow(epoch, server);
    }

    @Override
    public void assign(int subtask, ChunkTask task) {
        reader.read(task);
    }

    @Override
    public void tellFollower(Signal signal) {
        reader.handleSourceEvents(signal);
    }

    @Override
    public void close() {
        attempt.close();
    }
}
