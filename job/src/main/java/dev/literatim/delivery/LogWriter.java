package dev.literatim.delivery;

import dev.literatim.bytes.Cursor;
import dev.literatim.catalog.CatalogChange;
import dev.literatim.catalog.Progress;
import dev.literatim.change.BatchHeader;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Applies the log's changes in order. Nothing is visible, or survives a crash, before its commit. */
public interface LogWriter extends AutoCloseable {
    /** Takes a run of segments, and may hold on to their bytes until the next commit. */
    void write(Cursor segments);

    /** Takes a piece of a chunk, if its target {@link Target#loadsInOrder}. Returns the progress of the last commit. */
    default @Nullable Progress load(BatchHeader.SnapshotBatch snapshotBatch, Cursor rows) {
        throw new IllegalStateException("This target has writers for its chunks");
    }

    /** Makes the rows so far, then the change, then the progress take effect together. */
    void commit(Progress progress, @Nullable CatalogChange change);

    /** How long to wait for more, once the source has gone quiet. */
    Duration linger();

    /** How long to go on without a commit while there is a backlog. */
    default Duration commitInterval() {
        return Duration.ofSeconds(1);
    }

    @Override
    void close();
}
