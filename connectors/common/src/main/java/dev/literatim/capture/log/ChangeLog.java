package dev.literatim.capture.log;

import dev.literatim.capture.signal.Signal;
import dev.literatim.catalog.Bookmark;
import dev.literatim.follow.SnapshotScheduler;
import dev.literatim.position.Position;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A source's stream of changes. It puts rows and DDL into the {@link LogContext} that it was opened with, and reports
 * each commit there. Only {@link #abort} may be called from another thread than the follower's.
 */
public interface ChangeLog extends AutoCloseable {
    /** The source's part of the stored {@link dev.literatim.catalog.Progress}, which describes these fields. */
    record Offset(
            Position position,
            Map<String, String> prepared,
            @Nullable Bookmark bookmark) {}

    /**
     * Checks the stored position and catalog against the source, before anything is read.
     *
     * @return why every table must be copied again, if the log cannot go on from the stored position
     */
    Optional<String> resume();

    /** Takes the source's unknown tables into the catalog without a copy, for {@code --mode stream-only}. */
    void adoptTables();

    /**
     * Handles at most one event, connecting first if need be. It returns within a fraction of a second when the source
     * is idle.
     *
     * @throws Gap if the source no longer has all that follows the position
     */
    void read();

    /** Whether all that has been put into the batch can be committed with {@link #offset}. */
    boolean betweenTransactions();

    /** Whether {@link #read} would find an event without waiting. */
    boolean hasInput();

    /** Whether every transaction up to this position has been read. */
    boolean hasRead(Position position);

    /**
     * The transactions that a run must read to have caught up: what the source had logged at the start, or when its
     * history last took another course.
     */
    Position end();

    Offset offset();

    /**
     * Drops the connection, and moves the position past a gap to the source's present.
     *
     * @return the reason to give for copying every table again
     */
    String skipToEnd();

    SnapshotScheduler scheduler();

    /** Starts the copies that are due. Called between transactions. */
    void scheduleCopies();

    /** Whether the source is sending a copy in turns with its log. Copies by chunk readers do not count. */
    default boolean copying() {
        return false;
    }

    /** Called between transactions, just before edits to the catalog are flushed with the offset. */
    default void catalogEdited() {}

    /**
     * Takes the source monitor's latest findings, if the source has a monitor.
     *
     * @param idle all that the source has sent has been read
     * @throws Gap if they show that the log lacks changes
     */
    default void sourceSeen(Signal.SourceSeen seen, boolean idle) {}

    /** Ends a wait that an interrupt would not end, such as on a socket. */
    default void abort() {}

    @Override
    void close();
}
