package dev.literatim.source;

import dev.literatim.change.Batch;
import dev.literatim.change.Stripes;
import dev.literatim.config.SourceSettings;
import dev.literatim.schema.Outage;
import dev.literatim.schema.Refusal;
import dev.literatim.source.binlog.LogFollower;
import dev.literatim.source.server.SourceCharacterSets;
import dev.literatim.source.signal.Signal;
import dev.literatim.source.snapshot.ChunkReader;
import dev.literatim.source.snapshot.ChunkTask;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.core.io.InputStatus;
import org.jspecify.annotations.Nullable;

/** Reads chunks on one thread and, if it is given the log, follows that on another. */
final class Reader implements SourceReader<Batch, Split> {
    private static final Duration KEEP_CONNECTION = Duration.ofSeconds(5);

    private final SourceSettings settings;
    private final SourceReaderContext context;
    private final SourceCharacterSets charsets;
    private final Stripes stripes;
    private final Handover handover;
    private final Emitter emitter;
    private final Workers workers = new Workers(this::fail);
    private final BlockingQueue<ChunkTask> tasks = new LinkedBlockingQueue<>();
    private final Queue<Signal> forFollower = new ConcurrentLinkedQueue<>();
    private final Queue<Signal> forEnumerator = new ConcurrentLinkedQueue<>();
    private volatile @Nullable RuntimeException failure;
    /** Flink makes an output for each split, and keeps it until it is told not to. */
    private final List<String> unusedOutputs = new ArrayList<>();

    private boolean noMoreSplits;

    Reader(SourceSettings settings, SourceReaderContext context) {
        this.settings = settings;
        this.context = context;
        charsets = new SourceCharacterSets(settings.server());
        stripes = new Stripes(context.currentParallelism());
        handover = new Handover(context.getIndexOfSubtask());
        emitter = new Emitter(context::sendSourceEventToCoordinator);
    }

    @Override
    public void start() {
        workers.start("chunk reader", this::readChunks);
        context.sendSourceEventToCoordinator(new Signal.Hello(emitter.position()));
    }

    @Override
    public void addSplits(List<Split> splits) {
        for (Split split : splits) {
            if (split instanceof Split.Chunks chunks) {
                tasks.add(chunks.task());
                unusedOutputs.add(split.splitId());
            } else if (split instanceof Split.Log log) {
                emitter.startFrom(log.state());
                if (log.epoch() != 0) {
                    log.requests().forEach(request -> forFollower.add(Signal.CopyRequested.of(request)));
                    workers.start("log follower", () -> followLog(log));
                }
            }
        }
    }

    private void followLog(Split.Log log) throws InterruptedException {
        LogFollower follower =
                new LogFollower(settings, charsets, log.epoch(), log.state(), stripes, handover, forFollower);
        workers.blocking(follower::close, follower::run);
        tell(new Signal.CaughtUp());
    }

    private void readChunks() throws InterruptedException {
        int index = context.getIndexOfSubtask();
        while (true) {
            ChunkTask first = tasks.take();
            try (ChunkReader reader = new ChunkReader(
                    settings, charsets, handover, table -> stripes.key(table, index), context.currentParallelism())) {
                workers.blocking(reader::close, () -> {
                    for (ChunkTask task = first;
                            task != null;
                            task = tasks.poll(KEEP_CONNECTION.toMillis(), TimeUnit.MILLISECONDS)) {
                        if (!reader.read(task)) {
                            tell(new Signal.CopySpoiled(task.chunk().copy(), "it changed during its copy"));
                        }
                        reader.release();
                        tell(new Signal.ChunkRead(index));
                    }
                });
            }
        }
    }

    private void tell(Signal signal) {
        forEnumerator.add(signal);
        handover.wake();
    }

    private void fail(RuntimeException cause) {
        failure = cause;
        handover.wake();
    }

    @Override
    public InputStatus pollNext(ReaderOutput<Batch> output) {
        unusedOutputs.forEach(output::releaseOutputForSplit);
        unusedOutputs.clear();
        Handover.Item item = handover.poll();
        RuntimeException failed = failure;
        if (failed != null) {
            throw failed;
        }
        for (Signal signal = forEnumerator.poll(); signal != null; signal = forEnumerator.poll()) {
            context.sendSourceEventToCoordinator(signal);
        }
        if (item != null) {
            emitter.emit(item, output);
            return InputStatus.MORE_AVAILABLE;
        }
        return noMoreSplits ? InputStatus.END_OF_INPUT : InputStatus.NOTHING_AVAILABLE;
    }

    @Override
    public CompletableFuture<@Nullable Void> isAvailable() {
        return handover.available();
    }

    @Override
    public void handleSourceEvents(SourceEvent event) {
        if (event instanceof Signal.Failed failed) {
            fail(failed.passing() ? new Outage(failed.message(), null) : new Refusal(failed.message()));
        } else if (event instanceof Signal signal) {
            forFollower.add(signal);
        }
    }

    @Override
    public void notifyNoMoreSplits() {
        noMoreSplits = true;
        handover.wake();
    }

    @Override
    public List<Split> snapshotState(long checkpoint) {
        return emitter.barrier();
    }

    @Override
    public void close() {
        workers.close();
    }
}
