package dev.literatim.sink.sql;

import dev.literatim.catalog.Chunk;
import dev.literatim.catalog.StateJson;
import dev.literatim.change.Header;
import dev.literatim.delivery.ChunkWriter;

/** Commits each piece of a chunk together with the record of how far that chunk has come. */
final class SqlChunkWriter implements ChunkWriter {
    private final Control control;
    private final SqlSession session;
    private final TargetRows rows;
    private final long epoch;

    SqlChunkWriter(Control control, long epoch) {
        this.control = control;
        this.session = control.session();
        this.rows = session.dialect().rows(session);
        this.epoch = epoch;
        session.dialect().bulkSettings().forEach(session::execute);
    }

    @Override
    public void write(Header.Piece piece, byte[] lines, int length) {
        control.fenced(epoch, () -> {
            // In this order: a takeover first moves the epoch, and then waits for the table's row.
            boolean open = control.holdCopy(piece.table());
            control.requireEpoch(epoch);
            if (open) {
                if (length > 0) {
                    rows.load(control.place(piece.table()), lines, length);
                }
                record(piece.chunk());
            }
            session.commit();
        });
    }

    private void record(Chunk chunk) {
        String table = control.table(ControlTable.CHUNKS);
        String state = StateJson.writeText(chunk);
        if (session.update(
                        "UPDATE " + table + " SET state = ? WHERE pipeline = ? AND copy_id = ? AND chunk = ?",
                        state,
                        control.pipeline(),
                        chunk.copy(),
                        chunk.number())
                == 0) {
            session.update(
                    "INSERT INTO " + table + " VALUES (?, ?, ?, ?)",
                    control.pipeline(),
                    chunk.copy(),
                    chunk.number(),
                    state);
        }
    }

    @Override
    public void close() {
        session.close();
    }
}
