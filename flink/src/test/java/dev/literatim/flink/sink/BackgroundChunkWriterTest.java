package dev.literatim.flink.sink;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.literatim.catalog.Chunk;
import dev.literatim.catalog.TableState;
import dev.literatim.change.Batch;
import dev.literatim.change.BatchHeader;
import dev.literatim.change.SnapshotCredits;
import dev.literatim.connector.ChunkWriter;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.TableName;
import dev.literatim.testbed.Wait;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import org.apache.flink.metrics.groups.UnregisteredMetricsGroup;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class BackgroundChunkWriterTest {
    private static final long EPOCH = 7;

    private final SnapshotCredits credits = new SnapshotCredits();
    private final Semaphore allowedWrites = new Semaphore(0);
    private final List<String> written = new CopyOnWriteArrayList<>();
    private final List<Refusal> reported = new CopyOnWriteArrayList<>();
    private final BlockingQueue<Runnable> mailbox = new LinkedBlockingQueue<>();
    private final byte[] decodersBuffer = new byte[1];
    private final BackgroundChunkWriter writer = new BackgroundChunkWriter(
            epoch -> new SlowTarget(),
            credits.open(0, 2),
            mailbox::add,
            new WriterMetrics(UnregisteredMetricsGroup.createSinkWriterMetricGroup()),
            reported::add);

    private final class SlowTarget implements ChunkWriter {
        @Override
        public void write(BatchHeader.SnapshotBatch snapshotBatch, byte[] lines, int length) {
            try {
                allowedWrites.acquire();
            } catch (InterruptedException e) {
                throw new IllegalStateException(e);
            }
            if (lines[0] == '!') {
                throw new Refusal("The target rejects the row.");
            }
            written.add(new String(lines, 0, length, UTF_8));
        }

        @Override
        public void close() {
            written.add("closed");
        }
    }

    @AfterEach
    void close() {
        writer.close();
    }

    private void send(String rows) throws InterruptedException {
        for (byte row : rows.getBytes(UTF_8)) {
            credits.acquire(0, 2, EPOCH);
            decodersBuffer[0] = row;
            writer.write(
                    Batch.of(
                            new BatchHeader.SnapshotBatch(
                                    0,
                                    EPOCH,
                                    1,
                                    1,
                                    TableState.unknown(1, new TableName("d", "t"), TableState.Phase.COPYING),
                                    Chunk.planned(1, 0, null, null),
                                    false),
                            decodersBuffer),
                    null);
        }
    }

    /** Starts a reader that wants one credit, and returns it once it has that or waits for it. */
    private Thread reader(int index, int parallelism, long epoch) {
        Thread reader = new Thread(() -> {
            try {
                credits.acquire(index, parallelism, epoch);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        });
        reader.start();
        Wait.until("the reader waits or ends", () -> !reader.isAlive() || reader.getState() == Thread.State.WAITING);
        return reader;
    }

    @Test
    void takesBatchesAndCheckpointsWhileTheTargetIsBlockedAndWritesThemInOrder() throws InterruptedException {
        send("abc");
        writer.flush(false);
        assertThat(written).isEmpty();

        allowedWrites.release(3);
        writer.flush(true);
        assertThat(written).containsExactly("a", "b", "c");
    }

    @Test
    void aReaderWithoutCreditWaitsUntilABatchIsWritten() throws InterruptedException {
        send("abc");
        Thread reader = reader(0, 2, EPOCH);
        assertThat(reader.isAlive()).isTrue();

        allowedWrites.release();
        reader.join();
        assertThat(written).containsExactly("a");
    }

    @Test
    void aReaderThatFeedsAnotherWriterOrAttemptDoesNotWait() throws InterruptedException {
        send("abc");

        assertThat(List.of(reader(1, 2, EPOCH), reader(0, 3, EPOCH), reader(0, 2, EPOCH + 1)))
                .noneMatch(Thread::isAlive);
    }

    @Test
    void aFailedBatchFailsTheIdleTaskAndNoLaterOneIsWritten() throws InterruptedException {
        send("a!c");
        allowedWrites.release(3);

        assertThatThrownBy(mailbox.take()::run).hasMessage("The target rejects the row.");
        assertThat(reported).hasSize(1);
        assertThatThrownBy(() -> writer.flush(true)).isInstanceOf(Refusal.class);
        writer.close();
        assertThat(written).containsExactly("a", "closed");
    }

    @Test
    void closingEndsTheWriteAndFreesTheReader() throws InterruptedException {
        allowedWrites.release();
        send("abcd");
        Thread reader = reader(0, 2, EPOCH);

        writer.close();
        reader.join();
        assertThat(written).containsExactly("a", "closed");
    }
}
