package dev.literatim.engine;

import dev.literatim.bytes.Cursor;
import dev.literatim.catalog.Progress;
import dev.literatim.change.BatchHeader;
import dev.literatim.change.Segment;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a target does for the {@link Applier}, for one epoch. Nothing needs to survive a crash before its commit. */
public interface TargetWriter extends AutoCloseable {
    /** Takes changes to live tables, in order. It may hold on to their bytes until the next commit. */
    void apply(List<Segment> segments);

    SpoolStore spools();

    /** Makes the rows and spools so far take effect together with the progress. */
    void commit(Progress progress);

    /**
     * Says that the rows so far end at this progress, and that more are coming. Returns true if the target has begun to
     * commit them by itself. Only the next {@link #commit} shows whether that has worked.
     */
    default boolean offerCommit(Progress progress) {
        return false;
    }

    /** Makes the rows and spools so far, then the change, then the progress take effect together. */
    void commit(Progress progress, SchemaChange change);

    /** Present in a target that has no parallel load, whose copied rows come in between the log's. */
    default Optional<SnapshotLoader> snapshotLoader() {
        return Optional.empty();
    }

    /** How long to wait for more, once the source has gone quiet. */
    Duration linger();

    /** How long to go on without a commit while there is a backlog. */
    default Duration commitInterval() {
        return Duration.ofSeconds(1);
    }

    @Override
    void close();

    interface SnapshotLoader {
        /** The rows commit with the log's next commit. Returns the progress of the last one. */
        @Nullable
        Progress load(BatchHeader.SnapshotBatch batch, Cursor rows);
    }
}
