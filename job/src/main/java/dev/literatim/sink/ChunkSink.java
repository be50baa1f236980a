package dev.literatim.sink;

import static java.util.Objects.requireNonNull;

import dev.literatim.change.Batch;
import dev.literatim.change.BatchHeader;
import dev.literatim.change.FragmentAssembler;
import dev.literatim.delivery.ChunkWriter;
import dev.literatim.delivery.Target;
import dev.literatim.delivery.TargetFailureReporter;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.jspecify.annotations.Nullable;

/** Loads chunks. Each piece commits by itself, so checkpoints have nothing to flush. */
public final class ChunkSink implements Sink<Batch> {
    private static final long serialVersionUID = 1;
    private static final long IDLE_MILLIS = 30_000;

    private final Target target;
    private final ChunkWriter.Opener opener;

    public ChunkSink(Target target, ChunkWriter.Opener opener) {
        this.opener = opener;
        this.target = target;
    }

    @Override
    public SinkWriter<Batch> createWriter(WriterInitContext context) {
        return new Writer(new WriterMetrics(context.metricGroup()));
    }

    private final class Writer implements SinkWriter<Batch> {
        private final FragmentAssembler assembler = new FragmentAssembler();
        private @Nullable ChunkWriter writer;
        private boolean withinChunk;
        private long usedAt;
        private final WriterMetrics metrics;

        Writer(WriterMetrics metrics) {
            this.metrics = metrics;
        }

        @Override
        public void write(Batch batch, Context context) {
            metrics.received(batch);
            new TargetFailureReporter(target)
                    .watch(() -> assembler.accept(batch).ifPresent(arrival -> arrival.use(this::load)));
        }

        private void load(Batch batch) {
            BatchHeader.SnapshotBatch snapshotBatch = (BatchHeader.SnapshotBatch) batch.header();
            if (writer == null) {
                writer = opener.open(snapshotBatch.epoch());
            }
            metrics.write(batch, () -> requireNonNull(writer).write(snapshotBatch, batch.bytes(), batch.length()));
            metrics.commit(() -> {});
            withinChunk = !snapshotBatch.chunk().done();
            usedAt = System.currentTimeMillis();
        }

        // Months may pass before the next copy, and the target would drop the connection meanwhile.
        @Override
        public void flush(boolean endOfInput) {
            if (!withinChunk && System.currentTimeMillis() - usedAt > IDLE_MILLIS) {
                disconnect();
            }
        }

        @Override
        public void close() {
            assembler.close();
            disconnect();
        }

        private void disconnect() {
            if (writer != null) {
                writer.close();
                writer = null;
            }
        }
    }
}
