package dev.literatim.connector;

import dev.literatim.change.BatchHeader;
import java.io.Serializable;

/** Loads the pieces of chunks, and records how far each chunk has come. Pieces of an abandoned copy are dropped. */
public interface ChunkWriter extends AutoCloseable {
    void write(BatchHeader.SnapshotBatch snapshotBatch, byte[] lines, int length);

    @Override
    void close();

    /** It travels with the job. */
    interface Opener extends Serializable {
        ChunkWriter open(long epoch);
    }
}
