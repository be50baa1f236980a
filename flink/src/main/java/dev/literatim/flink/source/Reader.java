package dev.literatim.flink.source;

import dev.literatim.capture.ChunkSource;
import dev.literatim.capture.ChunkTask;
import dev.literatim.capture.Source;
import dev.literatim.capture.SourceSettings;
import dev.literatim.capture.log.LogFollower;
import dev.literatim.capture.signal.RowMeter;
import dev.literatim.capture.signal.Signal;
import dev.literatim.catalog.PipelineState;
import dev.literatim.change.Batch;
import dev.literatim.change.DecoderKeys;
import dev.literatim.change.SnapshotCredits;
import dev.literatim.connector.ControlRecord;
import dev.literatim.connector.StateStore;
import dev.literatim.position.Position;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.metrics.MetricGroup;
import org.jspecify.annotations.Nullable;

/** Reads chunks on one thread and, if it is given the log, follows that on another and finishes copies on a third. */
final class Reader implements SourceReader<Batch, Split> {
    private static final Duration KEEP_CONNECTION = Duration.ofSeconds(5);

    private final SourceSettings settings;
    private final SourceReaderContext context;
    private final Supplier<StateStore> stateStores;
    private final CoordinatorLink coordinator;
    private final MetricGroup metrics;

    private final DecoderKeys decoderKeys;
    private final Handover handover;
    private final Emitter emitter;
    private final WorkerThreads workers = new WorkerThreads(this::fail);
    private final BlockingQueue<ChunkTask> tasks = new LinkedBlockingQueue<>();
    private final Queue<Signal> forFollower = new ConcurrentLinkedQueue<>();
    private final Queue<Signal> forCoordinator = new ConcurrentLinkedQueue<>();
    private final CopyFinisher finisher = new CopyFinisher(forFollower::add);
    private volatile @Nullable RuntimeException failure;
    /** Flink makes an output for each split, and keeps it until it is told not to. */
    private final List<String> unusedOutputs = new ArrayList<>();

    private volatile boolean noMoreSplits;
    private @Nullable Position checkpointed;

    Reader(
            SourceSettings settings,
            SourceReaderContext context,
            SnapshotCredits credits,
            Function<Reader, CoordinatorLink> linking) {
        this.settings = settings;
        this.context = context;
        coordinator = linking.apply(this);
        stateStores = coordinator::openState;
        metrics = context.metricGroup().addGroup("literatim");

        decoderKeys = new DecoderKeys(context.currentParallelism());
        handover =
                new Handover(context.getIndexOfSubtask(), context.currentParallelism(), credits, new RowMeter(metrics));
        emitter = new Emitter(coordinator::send, context.metricGroup());
    }

    @Override
    public void start() {
        workers.start("chunk reader", this::readChunks);
        if (context.getIndexOfSubtask() == JobAttempt.LOG_READER) {
            LagGauges gauges = new LagGauges(context.metricGroup(), metrics);
            workers.start("gauges", () -> gauges.feed(settings, stateStores));
        }
        coordinator.send(new Signal.Hello(checkpointed));
    }

    @Override
    public void addSplits(List<Split> splits) {
        for (Split split : splits) {
            if (split instanceof Split.Chunks chunks) {
                read(chunks.task());
                unusedOutputs.add(split.splitId());
            } else if (split instanceof Split.Log log && log.state() != null) {
                coordinator.restored(log.state());
                checkpointed = log.state().progress().position();
                // After a change of parallelism another reader may be given it, and would go on storing it for good.
                emitter.startFrom(context.getIndexOfSubtask() == JobAttempt.LOG_READER ? log.state() : null);
            } else if (split instanceof Split.Log log) {
                follow(log.epoch(), log.server());
            }
        }
    }

    /** May be called from any thread. */
    void read(ChunkTask task) {
        tasks.add(task);
    }

    /** May be called from any thread. */
    void follow(long epoch, @Nullable String server) {
        SourceSettings pinned = settings.pinnedTo(server);
        workers.start("log follower", () -> followLog(epoch, pinned));
        workers.start(
                "copy finisher",
                () -> finisher.run(pinned, () -> stateStores.get().besideTakeover(epoch)));
    }

    private void followLog(long epoch, SourceSettings pinned) throws InterruptedException {
        PipelineState state;
        Optional<ControlRecord.Unlogged> unlogged;
        try (StateStore stateStore = stateStores.get().besideTakeover(epoch)) {
            unlogged = stateStore.inbox().note(ControlRecord.Unlogged.class);
            state = stateStore.state();
            // These are acted on before any of the log is read.
            stateStore
                    .inbox()
                    .requestsAfter(state == null ? 0 : state.progress().lastRequest())
                    .forEach(request -> forFollower.add(Signal.CopyRequested.of(request)));
        }
        emitter.startFrom(state);
        if (state != null) {
            settings.source().requireOwn(state.progress());
        }
        Source source = settings.source();
        try (LogFollower follower = new LogFollower(
                pinned,
                epoch,
                state,
                decoderKeys,
                handover,
                forFollower,
                log -> source.openLog(log, unlogged, stateStores))) {
            workers.start("source monitor", () -> source.monitor(pinned, stateStores, forFollower::add));
            workers.blocking(follower::abort, follower::run);
        }
        tell(new Signal.CaughtUp());
    }

    private void readChunks() throws InterruptedException {
        int index = context.getIndexOfSubtask();
        Optional<ChunkSource> chunks = settings.source().chunks(settings);
        while (chunks.isPresent()) {
            ChunkTask first = tasks.take();
            try (ChunkSource.Reader reader = chunks.get()
                    .openReader(
                            settings.pinnedTo(first.server()),
                            handover,
                            table -> decoderKeys.key(table, index),
                            context.currentParallelism())) {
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
        forCoordinator.add(signal);
        handover.wake();
    }

    private void fail(RuntimeException cause) {
        context.metricGroup().getNumRecordsInErrorsCounter().inc();
        failure = cause;
        handover.wake();
    }

    @Override
    public InputStatus pollNext(ReaderOutput<Batch> output) {
        unusedOutputs.forEach(output::releaseOutputForSplit);
        unusedOutputs.clear();
        // Read first: the last batch is handed over before the end is announced.
        boolean ending = noMoreSplits;
        Handover.Item item = handover.poll();
        RuntimeException failed = failure;
        if (failed != null) {
            coordinator.failureReporter().watch(() -> {
                throw failed;
            });
        }
        for (Signal signal = forCoordinator.poll(); signal != null; signal = forCoordinator.poll()) {
            coordinator.send(signal);
        }
        if (item != null) {
            emitter.emit(item, output);
            coordinator.emitted(item.batch().header());
            return InputStatus.MORE_AVAILABLE;
        }
        return ending ? InputStatus.END_OF_INPUT : InputStatus.NOTHING_AVAILABLE;
    }

    @Override
    public CompletableFuture<@Nullable Void> isAvailable() {
        return handover.available();
    }

    @Override
    public void handleSourceEvents(SourceEvent event) {
        if (event instanceof Signal.Failed failed) {
            fail(failed.failure());
        } else if (event instanceof Signal.CopyAssigned assigned) {
            finisher.await(assigned.tables());
        } else if (event instanceof Signal.CopyAbandoned abandoned) {
            finisher.forget(abandoned.copy()).ifPresent(abort -> workers.start("build abort", abort::run));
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
        coordinator.close();
        workers.close();
    }
}
