package dev.literatim.flink.source;

import dev.literatim.capture.ChunkTask;
import dev.literatim.capture.SourceSettings;
import dev.literatim.capture.signal.Signal;
import dev.literatim.catalog.Chunk;
import dev.literatim.change.BatchHeader;
import dev.literatim.connector.StateStore;
import dev.literatim.flink.sequence.Subscription;
import dev.literatim.schema.FailureReporter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** For a job without a target: the attempt runs beside the only reader, whose memory holds the state store. */
final class EmbeddedCoordinator implements CoordinatorLink, JobAttempt.Readers {
    private final Subscription subscription;
    private final SourceSettings settings;
    private final Reader reader;
    private final JobAttempt attempt;
    private volatile MemoryStateStore stateStore = new MemoryStateStore(null, null);

    EmbeddedCoordinator(Subscription subscription, SourceSettings settings, Reader reader) {
        this.subscription = subscription;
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
        return subscription.rewording();
    }

    @Override
    public void restored(Split.Log checkpointed) {
        stateStore = new MemoryStateStore(checkpointed.state(), checkpointed.chunks());
    }

    @Override
    public List<Chunk> chunks() {
        return stateStore.allChunks();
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
        return subscription.options().chunkReaders();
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
