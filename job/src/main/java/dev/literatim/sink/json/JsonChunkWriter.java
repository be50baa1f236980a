package dev.literatim.sink.json;

import static java.util.Objects.requireNonNull;

import dev.literatim.catalog.Chunk;
import dev.literatim.change.Header;
import dev.literatim.delivery.ChunkWriter;
import org.jspecify.annotations.Nullable;

/** Writes each chunk to a file that stays hidden until its whole copy is finished. A chunk that is cut off starts over. */
final class JsonChunkWriter implements ChunkWriter {
    private final Records records;
    private final long epoch;
    private @Nullable Lines lines;

    JsonChunkWriter(Records records, long epoch) {
        this.records = records;
        this.epoch = epoch;
    }

    @Override
    public void write(Header.Piece piece, byte[] bytes, int length) {
        Chunk chunk = piece.chunk();
        String name = Records.copy(chunk.copy()) + chunk.number();
        if (piece.first()) {
            close();
            lines = new Lines(records, name + "-" + epoch + ".part");
        }
        Lines open = requireNonNull(lines);
        if (piece.first() || records.toStandardOutput()) {
            // A file must not be made, nor a line printed, for a copy that has been given up.
            whileOpen(chunk, head -> open.append(bytes, 0, length));
        } else if (open.begun()) {
            records.io(() -> {
                open.append(bytes, 0, length);
                return open;
            });
        }
        if (chunk.done()) {
            Records.DoneChunk done = records.io(() -> new Records.DoneChunk(chunk, open.finish()));
            whileOpen(chunk, head -> records.write(name + ".json", done));
        }
    }

    private void whileOpen(Chunk chunk, Records.Change change) {
        records.change(epoch, head -> {
            if (head.spools().containsKey(chunk.copy())) {
                change.apply(head);
            }
        });
    }

    @Override
    public void close() {
        Lines open = lines;
        if (open != null) {
            records.io(() -> {
                open.close();
                return open;
            });
        }
    }
}
