package dev.literatim.source;

import dev.literatim.change.Batch;
import dev.literatim.config.SourceSettings;
import dev.literatim.source.signal.Signal;
import dev.literatim.source.snapshot.ChunkTask;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.core.io.InputStatus;
import org.jspecify.annotations.Nullable;

/** A reader that runs its own attempt, over a state store in memory. */
final class SoloReader implements SourceReader<Batch, Split>, JobAttempt.Readers {
    private final SourceSettings settings;
    private final Reader reader;
    private final JobAttempt attempt;
    private volatile MemoryStateStore stateStore = new MemoryStateStore(null);

    SoloReader(SourceSettings settings, SourceReaderContext context) {
        this.settings = settings;
        attempt = new JobAttempt(settings, () -> stateStore, this);
        reader = new Reader(settings, () -> stateStore, refusal -> {}, context, this::hear);
        reader.onEmit(header -> stateStore.emitted(header));
    }

    /** Flink calls this only to restore a checkpoint, and before the start. */
    @Override
    public void addSplits(List<Split> restored) {
        stateStore = new MemoryStateStore(((Split.Log) restored.get(0)).state());
        reader.addSplits(restored);
    }

    @Override
    public void start() {
        reader.start();
    }

    private void hear(Signal signal) {
        if (signal instanceof Signal.Hello hello) {
            attempt.start(
                    () -> {
                        if (hello.checkpointed() == null) {
                            Preflight.check(settings, () -> stateStore);
                        }
                        return stateStore;
                    },
                    opened -> opened.lease().takeOver("", false));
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
    public InputStatus pollNext(ReaderOutput<Batch> output) {
        return reader.pollNext(output);
    }

    @Override
    public CompletableFuture<@Nullable Void> isAvailable() {
        return reader.isAvailable();
    }

    @Override
    public List<Split> snapshotState(long checkpoint) {
        return reader.snapshotState(checkpoint);
    }

    @Override
    public void notifyNoMoreSplits() {}

    @Override
    public void close() {
        attempt.close();
        reader.close();
    }
}
