package dev.literatim.sink.json;

import dev.literatim.bytes.Cursor;
import dev.literatim.catalog.Chunk;
import dev.literatim.change.BatchHeader;
import dev.literatim.connector.ChunkWriter;

/**
 * Writes each chunk to a file that stays hidden until its whole copy is finished. A chunk that is cut off starts over.
 */
final class JsonChunkWriter implements ChunkWriter {
    private final StateFolder records;
    private final long epoch;
    private final Lines lines;
    private boolean wanted;

    JsonChunkWriter(StateFolder records, long epoch) {
        this.records = records;
        this.epoch = epoch;
        lines = Lines.of(records);
    }

    @Override
    public void write(BatchHeader.SnapshotBatch snapshotBatch, byte[] bytes, int length) {
        Chunk chunk = snapshotBatch.chunk();
        String name = StateFolder.copy(chunk.copy()) + chunk.number();
        if (snapshotBatch.first()) {
            lines.begin(name + "-" + epoch + ".part");
            wanted = false;
        }
        if (snapshotBatch.first() || records.toStandardOutput()) {
            // A file must not be made, nor a line printed, for a copy that has been given up.
            whileOpen(chunk, head -> {
                wanted = true;
                lines.appendRows(new Cursor(bytes, 0, length));
                lines.flush();
            });
        } else if (wanted) {
            lines.appendRows(new Cursor(bytes, 0, length));
        }
        if (chunk.done()) {
            StateFolder.DoneChunk done = new StateFolder.DoneChunk(chunk, lines.finish());
            whileOpen(chunk, head -> records.write(name + ".json", done));
        }
    }

    private void whileOpen(Chunk chunk, StateFolder.Change change) {
        records.change(epoch, head -> {
            if (head.spools().containsKey(chunk.copy())) {
                change.apply(head);
            }
        });
    }

    @Override
    public void close() {
        lines.close();
    }
}
