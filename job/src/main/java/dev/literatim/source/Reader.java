package dev.literatim.source;

import dev.literatim.catalog.PipelineState;
import dev.literatim.change.Batch;
import dev.literatim.change.Header;
import dev.literatim.change.Stripes;
import dev.literatim.config.SourceSettings;
import dev.literatim.delivery.Ledger;
import dev.literatim.delivery.Note;
import dev.literatim.schema.Witness;
import dev.literatim.source.binlog.LogFollower;
import dev.literatim.source.server.LogSettings;
import dev.literatim.source.server.SourceCharacterSets;
import dev.literatim.source.server.SourceConnection;
import dev.literatim.source.signal.RowMeter;
import dev.literatim.source.signal.Signal;
import dev.literatim.source.snapshot.ChunkReader;
import dev.literatim.source.snapshot.ChunkTask;
import dev.literatim.source.vitess.Keyspace;
import dev.literatim.source.vitess.Vgtid;
import dev.literatim.source.vitess.VitessFollower;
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
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.metrics.MetricGroup;
import org.jspecify.annotations.Nullable;

/** Reads chunks on one thread and, if it is given the log, follows that on another. */
final class Reader implements SourceReader<Batch, Split> {
    private static final Duration KEEP_CONNECTION = Duration.ofSeconds(5);

    private final SourceSettings settings;
    private final SourceReaderContext context;
    private final Supplier<Ledger> ledgers;
    private final Witness witness;
    private final Consumer<Signal> enumerator;
    private final MetricGroup metrics;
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

    private volatile boolean noMoreSplits;
    private @Nullable String checkpointed;
    private Consumer<Header> emitted = header -> {};

    Reader(
            SourceSettings settings,
            Supplier<Ledger> ledgers,
            Witness witness,
            SourceReaderContext context,
            Consumer<Signal> enumerator) {
        this.settings = settings;
        this.ledgers = ledgers;
        this.witness = witness;
        this.context = context;
        this.enumerator = enumerator;
        metrics = context.metricGroup().addGroup("literatim");
        charsets = new SourceCharacterSets(settings.server());
        stripes = new Stripes(context.currentParallelism());
        handover = new Handover(context.getIndexOfSubtask(), new RowMeter(metrics));
        emitter = new Emitter(enumerator, context.metricGroup());
    }

    @Override
    public void start() {
        workers.start("chunk reader", this::readChunks);
        if (context.getIndexOfSubtask() == Attempt.LOG_READER) {
            StandingGauges gauges = new StandingGauges(context.metricGroup(), metrics);
            workers.start("gauges", () -> gauges.feed(settings, ledgers));
        }
        enumerator.accept(new Signal.Hello(checkpointed));
    }

    @Override
    public void addSplits(List<Split> splits) {
        for (Split split : splits) {
            if (split instanceof Split.Chunks chunks) {
                read(chunks.task());
                unusedOutputs.add(split.splitId());
            } else if (split instanceof Split.Log log && log.state() != null) {
                checkpointed = log.state().progress().position();
                // After a change of parallelism another reader may be given it, and would go on storing it for good.
                emitter.startFrom(context.getIndexOfSubtask() == Attempt.LOG_READER ? log.state() : null);
            } else if (split instanceof Split.Log log) {
                follow(log.epoch(), log.server());
            }
        }
    }

    void onEmit(Consumer<Header> listener) {
        emitted = listener;
    }

    /** This and the next may be called from any thread. */
    void read(ChunkTask task) {
        tasks.add(task);
    }

    void follow(long epoch, @Nullable String server) {
        workers.start("log follower", () -> followLog(epoch, settings.pinnedTo(server)));
    }

    private void followLog(long epoch, SourceSettings pinned) throws InterruptedException {
        PipelineState state;
        Optional<Note.Unlogged> unlogged;
        try (Ledger ledger = ledgers.get().besideTakeover(epoch)) {
            unlogged = ledger.note(Note.Unlogged.class);
            state = ledger.state();
            // These are acted on before any of the log is read.
            ledger.requestsAfter(state == null ? 0 : state.progress().lastRequest())
                    .forEach(request -> forFollower.add(Signal.CopyRequested.of(request)));
        }
        emitter.startFrom(state);
        if (state != null) {
            Vgtid.requireKind(state.progress().position(), settings.vitess() != null);
        }
        if (settings.vitess() == null) {
            try (SourceConnection source = SourceConnection.open(pinned.server())) {
                LogSettings.require(SourceWatch.problems(pinned, source, ledgers));
            }
            LogFollower follower =
                    new LogFollower(pinned, charsets, epoch, state, unlogged, stripes, handover, forFollower);
            workers.start("source watch", () -> SourceWatch.run(pinned, ledgers, forFollower::add));
            workers.blocking(follower::close, follower::run);
        } else {
            try (Keyspace keyspace = new Keyspace(settings);
                    VitessFollower follower =
                            new VitessFollower(settings, keyspace, epoch, state, stripes, handover, forFollower)) {
                follower.run();
            }
        }
        tell(new Signal.CaughtUp());
    }

    private void readChunks() throws InterruptedException {
        int index = context.getIndexOfSubtask();
        while (true) {
            ChunkTask first = tasks.take();
            try (ChunkReader reader = new ChunkReader(
                    settings.pinnedTo(first.server()),
                    charsets,
                    handover,
                    table -> stripes.key(table, index),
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
        forEnumerator.add(signal);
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
            witness.watch(() -> {
                throw failed;
            });
        }
        for (Signal signal = forEnumerator.poll(); signal != null; signal = forEnumerator.poll()) {
            enumerator.accept(signal);
        }
        if (item != null) {
            emitter.emit(item, output);
            emitted.accept(item.batch().header());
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
