package dev.literatim.flink.sink;

import static java.util.Objects.requireNonNull;

import dev.literatim.change.Batch;
import dev.literatim.change.BatchHeader;
import dev.literatim.change.FragmentAssembler;
import dev.literatim.change.SnapshotCredits;
import dev.literatim.connector.ChunkWriter;
import dev.literatim.connector.InFlight;
import dev.literatim.schema.FailureReporter;
import dev.literatim.schema.Refusal;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.jspecify.annotations.Nullable;

/**
 * Writes snapshot batches in order on a thread of its own, so that the task's thread goes on decoding the log. It holds
 * no more batches than {@link SnapshotCredits} lets a reader send, and only one beyond those makes the task wait.
 */
final class BackgroundChunkWriter implements SinkWriter<Batch> {
    private static final long IDLE_MILLIS = 30_000;

    private final ChunkWriter.Opener opener;
    private final SnapshotCredits.Account credits;
    private final Executor taskThread;
    private final WriterMetrics metrics;
    private final FailureReporter failureReporter;
    private final Queue<FragmentAssembler.Arrival> waiting = new ConcurrentLinkedQueue<>();
    private final ExecutorService background = Executors.newSingleThreadExecutor(work -> {
        Thread thread = new Thread(work, "Literatim chunk writer");
        thread.setDaemon(true);
        return thread;
    });

    // These belong to the task's thread.
    private final FragmentAssembler assembler = new FragmentAssembler();
    private final InFlight inFlight = new InFlight();

    // These belong to the background thread, and to the task's while nothing is in flight.
    private @Nullable ChunkWriter writer;
    private boolean failed;
    private boolean withinChunk;
    private long usedAt;

    BackgroundChunkWriter(
            ChunkWriter.Opener opener,
            SnapshotCredits.Account credits,
            Executor taskThread,
            WriterMetrics metrics,
            FailureReporter failureReporter) {
        this.opener = opener;
        this.credits = credits;
        this.taskThread = taskThread;
        this.metrics = metrics;
        this.failureReporter = failureReporter;
    }

    @Override
    public void write(Batch batch, Context context) {
        metrics.received(batch);
        failureReporter.watch(() -> assembler.accept(batch).ifPresent(this::enqueue));
    }

    private void enqueue(FragmentAssembler.Arrival arrival) {
        // The decoder uses its buffer again.
        waiting.add(new FragmentAssembler.Arrival(arrival.batch().copy(), arrival.bytes()));
        inFlight.add(background.submit(this::loadNext));
        inFlight.await(SnapshotCredits.PER_WRITER);
    }

    private void loadNext() {
        // A batch records its chunk's progress, so one that followed a failed batch would hide the missing rows.
        if (failed) {
            return;
        }
        try {
            waiting.remove().use(this::load);
        } catch (RuntimeException | Error e) {
            failed = true;
            // No further batch may come, so the task is woken to find the failure.
            taskThread.execute(this::awaitAll);
            throw e;
        }
    }

    private void load(Batch batch) {
        BatchHeader.SnapshotBatch snapshotBatch = (BatchHeader.SnapshotBatch) batch.header();
        if (writer == null) {
            writer = opener.open(snapshotBatch.epoch());
        }
        Refusal.within(
                snapshotBatch.table().name(),
                () -> metrics.write(
                        batch, () -> requireNonNull(writer).write(snapshotBatch, batch.bytes(), batch.length())));
        metrics.commit(() -> {});
        withinChunk = !snapshotBatch.chunk().done();
        usedAt = System.currentTimeMillis();
        credits.release(snapshotBatch.epoch());
    }

    private void awaitAll() {
        failureReporter.watch(() -> inFlight.await(0));
    }

    /** A checkpoint waits for no batch: the target records the chunks, and what it lacks is read again. */
    @Override
    public void flush(boolean endOfInput) {
        if (endOfInput || inFlight.isDone()) {
            awaitAll();
            // Months may pass before the next copy, and the target would drop the connection meanwhile.
            if (!withinChunk && System.currentTimeMillis() - usedAt > IDLE_MILLIS) {
                disconnect();
            }
        }
    }

    @Override
    public void close() {
        credits.close();
        stopBackground();
        assembler.close();
        for (FragmentAssembler.Arrival unwritten : waiting) {
            if (unwritten.bytes() != null) {
                unwritten.bytes().close();
            }
        }
        disconnect();
    }

    /** Outlasts interrupts, so that no write of this attempt is still running when Flink starts the next. */
    private void stopBackground() {
        boolean interrupted = false;
        while (!background.isTerminated()) {
            background.shutdownNow();
            try {
                background.awaitTermination(1, TimeUnit.SECONDS);
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private void disconnect() {
        if (writer != null) {
            writer.close();
            writer = null;
        }
    }
}
