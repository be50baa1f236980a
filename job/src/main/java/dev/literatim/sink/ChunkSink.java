package dev.literatim.sink;

import dev.literatim.change.Batch;
import dev.literatim.change.Header;
import dev.literatim.delivery.ChunkWriter;
import dev.literatim.delivery.Target;
import dev.literatim.schema.Refusal;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.jspecify.annotations.Nullable;

/** Loads chunks. Each piece commits by itself, so checkpoints have nothing to flush. */
public final class ChunkSink implements Sink<Batch> {
    private static final long serialVersionUID = 1;
    private static final long IDLE_MILLIS = 30_000;

    private final Target target;

    public ChunkSink(Target target) {
        this.target = target;
    }

    @Override
    public SinkWriter<Batch> createWriter(WriterInitContext context) {
        return new Writer();
    }

    private final class Writer implements SinkWriter<Batch> {
        private @Nullable ChunkWriter writer;
        private boolean withinChunk;
        private long usedAt;

        @Override
        public void write(Batch batch, Context context) {
            Header.Piece piece = (Header.Piece) batch.header();
            Refusal.onDefect(() -> {
                if (writer == null) {
                    writer = target.openChunkWriter(piece.epoch());
                }
                writer.write(piece, batch.bytes(), batch.length());
            });
            withinChunk = !piece.chunk().done();
            usedAt = System.currentTimeMillis();
        }

        // Months may pass before the next copy, and the target would drop the connection meanwhile.
        @Override
        public void flush(boolean endOfInput) {
            if (!withinChunk && System.currentTimeMillis() - usedAt > IDLE_MILLIS) {
                close();
            }
        }

        @Override
        public void close() {
            if (writer != null) {
                writer.close();
                writer = null;
            }
        }
    }
}
