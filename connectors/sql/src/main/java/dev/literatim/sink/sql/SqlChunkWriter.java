package dev.literatim.sink.sql;

import dev.literatim.catalog.Chunk;
import dev.literatim.catalog.StateJson;
import dev.literatim.change.BatchHeader;
import dev.literatim.connector.ChunkWriter;
import java.util.List;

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
    public void write(BatchHeader.SnapshotBatch snapshotBatch, byte[] lines, int length) {
        control.fenced(epoch, () -> {
            // In this order: a takeover first moves the epoch, and then waits for the table's row.
            boolean open = control.holdCopy(snapshotBatch.table());
            control.requireEpoch(epoch);
            if (open) {
                if (length > 0) {
                    PhysicalTable place = control.place(control.mapped().of(snapshotBatch.table()));
                    control.guard().writing(place);
                    rows.load(place, lines, length);
                    control.guard().approve();
                }
                record(snapshotBatch.chunk());
            }
            session.commit();
        });
    }

    private void record(Chunk chunk) {
        session.update(
                "INSERT INTO " + control.table(ControlTable.CHUNKS) + " VALUES (?, ?, ?, ?)"
                        + session.dialect().orUpdate(List.of("pipeline", "copy_id", "chunk"), List.of("state")),
                control.pipeline(),
                chunk.copy(),
                chunk.number(),
                StateJson.writeText(chunk));
    }

    @Override
    public void close() {
        session.close();
    }
}
