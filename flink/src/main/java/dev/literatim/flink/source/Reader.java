package dev.literatim.flink.source;

import dev.literatim.capture.ChunkSource;
import dev.literatim.capture.ChunkTask;
import dev.literatim.capture.Source;
import dev.literatim.capture.SourceSettings;
import dev.literatim.capture.log.LogFollower;
import dev.literatim.capture.signal.BatchOutput;
import dev.literatim.capture.signal.RowMeter;
import dev.literatim.capture.signal.Signal;
import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.RowState;
import dev.literatim.change.Batch;
import dev.literatim.change.DecoderKeys;
import dev.literatim.change.SnapshotCredits;
import dev.literatim.connector.CommandInbox;
import dev.literatim.connector.ControlRecord;
import dev.literatim.connector.StateStore;
import dev.literatim.flink.sequence.Subscription;
import dev.literatim.schema.Refusal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.metrics.MetricGroup;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads chunks and, if it is given the log, follows that and finishes copies, each on threads of its own. */
final class Reader implements SourceReader<Batch, Split> {
    private static final Logger LOG = LoggerFactory.getLogger(Reader.class);
    private static final Duration KEEP_CONNECTION = Duration.ofSeconds(5);

    /**
     * Its part in the job.
     *
     * @param index among the job's readers
     * @param chunkThreads how many chunks it reads at once
     * @param decodesChunks no decoders follow, so each of those threads decodes what it reads
     */
    record Role(int index, int readers, int chunkThreads, boolean decodesChunks, boolean watermarks) {
        static Role among(SourceReaderContext context) {
            return new Role(context.getIndexOfSubtask(), context.currentParallelism(), 1, false, false);
        }

        static Role alone(Subscription subscription) {
            return new Role(
                    JobAttempt.LOG_READER, 1, subscription.options().chunkReaders(), true, subscription.watermarks());
        }
    }

    private final SourceSettings settings;
    private final SourceReaderContext context;
    private final Role role;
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
    private volatile Split.@Nullable Log checkpoint;

    Reader(
            SourceSettings settings,
            SourceReaderContext context,
            Role role,
            SnapshotCredits credits,
            Function<Reader, CoordinatorLink> linking) {
        this.settings = settings;
        this.context = context;
        this.role = role;
        coordinator = linking.apply(this);
        stateStores = coordinator::openState;
        metrics = context.metricGroup().addGroup("literatim");

        decoderKeys = new DecoderKeys(role.readers());
        handover = new Handover(role.index(), role.readers(), credits, new RowMeter(metrics));
        emitter = new Emitter(coordinator::send, context.metricGroup());
    }

    @Override
    public void start() {
        IntStream.range(0, role.chunkThreads())
                .forEach(thread -> workers.start("chunk reader", () -> readChunks(role.index() + thread)));
        if (role.index() == JobAttempt.LOG_READER) {
            LagGauges gauges = new LagGauges(context.metricGroup(), metrics);
            workers.start("gauges", () -> gauges.feed(settings, stateStores));
        }
        coordinator.send(new Signal.Hello(Optional.ofNullable(checkpoint)
                .map(Split.Log::state)
                .map(state -> state.progress().position())
                .orElse(null)));
    }

    @Override
    public void addSplits(List<Split> splits) {
        for (Split split : splits) {
            if (split instanceof Split.Chunks chunks) {
                read(chunks.task());
                unusedOutputs.add(split.splitId());
            } else if (split instanceof Split.Log log && log.state() != null) {
                coordinator.restored(log);
                checkpoint = log;
                // After a change of parallelism another reader may be given it, and would go on storing it for good.
                if (role.index() == JobAttempt.LOG_READER) {
                    emitter.startFrom(log.state(), log.rowStates());
                }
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
        List<CommandInbox.Request> requests;
        SourceSettings surveyed;
        try (StateStore stateStore = stateStores.get().besideTakeover(epoch)) {
            unlogged = stateStore.inbox().note(ControlRecord.Unlogged.class);
            state = stateStore.state();

            requests = stateStore
                    .inbox()
                    .requestsAfter(state == null ? 0 : state.progress().lastRequest());
            ControlRecord.SetAside setAside = ControlRecord.SetAside.in(stateStore.inbox());
            setAside.tables()
                    .forEach(entry -> LOG.warn(
                            "{} is set aside, and is not kept in step. literatim status says why.", entry.table()));
            surveyed =
                    stateStore.format().map(pinned::withFormat).orElse(pinned).without(setAside.namesInForce());
        }
        // These are acted on before any of the log is read.
        requests.forEach(request -> forFollower.add(Signal.CopyRequested.of(request)));
        Source source = settings.source();
        if (state != null) {
            source.requireOwn(state.progress());
        }
        Function<LogFollower.Start, LogFollower> followers = start -> new LogFollower(
                surveyed, start, decoderKeys, handover, forFollower, log -> source.openLog(log, unlogged, stateStores));
        List<RowState> rowStates = RowStateRecovery.of(
                checkpoint,
                state,
                requests.stream().map(CommandInbox.Request::table).collect(Collectors.toSet()),
                (from, restored, target) -> {
                    List<RowState> recovered = new ArrayList<>();
                    try (LogFollower replay = followers.apply(new LogFollower.Start(epoch, from, restored, true))) {
                        workers.blocking(replay::abort, () -> recovered.addAll(replay.replayTo(target)));
                    }
                    return recovered;
                });
        checkpoint = null;
        handover.put(new Handover.Resumed(state, rowStates));
        try (LogFollower follower = followers.apply(new LogFollower.Start(epoch, state, rowStates, false))) {
            workers.start("source monitor", () -> source.monitor(pinned, stateStores, forFollower::add));
            if (role.watermarks()) {
                workers.start("source clock", () -> SourceClock.run(pinned, forFollower::add));
            }
            workers.blocking(follower::abort, follower::run);
        }
        handover.put(new Handover.CaughtUp());
    }

    private void readChunks(int index) throws InterruptedException {
        BatchOutput output =
                role.decodesChunks() ? new DecodingOutput(settings.policy().format(), handover) : handover;
        Optional<ChunkSource> chunks = settings.source().chunks(settings);
        while (chunks.isPresent()) {
            ChunkTask first = tasks.take();
            try (ChunkSource.Reader reader = chunks.get()
                    .openReader(
                            settings.pinnedTo(first.server()),
                            output,
                            table -> decoderKeys.key(table, index),
                            role.readers() * role.chunkThreads())) {
                workers.blocking(reader::close, () -> {
                    for (ChunkTask task = first;
                            task != null;
                            task = tasks.poll(KEEP_CONNECTION.toMillis(), TimeUnit.MILLISECONDS)) {
                        if (!readWhole(reader, task)) {
                            tell(new Signal.CopySpoiled(task.chunk().copy(), "it changed during its copy"));
                        }
                        reader.release();
                        tell(new Signal.ChunkRead(index));
                    }
                });
            }
        }
    }

    private static boolean readWhole(ChunkSource.Reader reader, ChunkTask task) throws InterruptedException {
        try {
            return reader.read(task);
        } catch (Refusal refusal) {
            throw refusal.about(task.table().name());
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

    /**
     * Flink takes a checkpoint only between two calls, so one call emits all of a transaction that is being resolved.
     */
    @Override
    public InputStatus pollNext(ReaderOutput<Batch> output) throws InterruptedException, ExecutionException {
        unusedOutputs.forEach(output::releaseOutputForSplit);
        unusedOutputs.clear();
        // Read first: the last batch is handed over before the end is announced.
        boolean ending = noMoreSplits;
        boolean emitted = emitNext(output);
        while (emitter.resolvingTransaction()) {
            if (!emitNext(output)) {
                handover.available().get();
            }
        }
        return emitted ? InputStatus.MORE_AVAILABLE : ending ? InputStatus.END_OF_INPUT : InputStatus.NOTHING_AVAILABLE;
    }

    /** Returns false if nothing was waiting. */
    private boolean emitNext(ReaderOutput<Batch> output) {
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
        if (item instanceof Handover.Rows rows) {
            emitter.emit(rows, output);
            coordinator.emitted(rows.batch().header());
            if (role.watermarks()) {
                emitter.watermark().ifPresent(time -> output.emitWatermark(new Watermark(time)));
            }
        } else if (item instanceof Handover.Resumed resumed) {
            emitter.startFrom(resumed.state(), resumed.rowStates());
        } else if (item instanceof Handover.CaughtUp) {
            coordinator.send(new Signal.CaughtUp(emitter.hasRowState()));
        }
        return item != null;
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
            finisher.await(assigned.table());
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
        return emitter.barrier(coordinator.chunks());
    }

    @Override
    public void close() {
        coordinator.close();
        workers.close();
    }
}
