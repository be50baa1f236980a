package dev.literatim.source.mysql.server;

import dev.literatim.position.BinlogOffset;
import dev.literatim.position.GtidSet;
import dev.literatim.position.Position;
import dev.literatim.query.OwnedGtids;
import java.util.Optional;

/**
 * Asks the source where it stands. A commit becomes visible, is logged and is counted at three different moments, and
 * the two servers order them differently, so there is one question for each kind of certainty.
 */
public final class SourcePositions {

    private SourcePositions() {}

    /** What the source has logged. */
    public static Position logged(SourceConnection source) {
        if (source.version().mariaDb()) {
            return MariaDbPositions.logged(source).toPosition();
        }
        if (!hasGtids(source)) {
            BinlogOffset end = BinlogFiles.end(source);
            // No offset may be handed out from a file that was begun under ON, where a follower goes over to GTIDs.
            if (!hasGtids(source)) {
                return end.toPosition();
            }
        }
        return executed(source);
    }

    /** How many transactions a position lacks, or bytes of the log if it is an offset. */
    public static long behind(SourceConnection source, Position position) {
        BinlogOffset offset = position.offset();
        return offset == null
                ? position.lacking(executed(source))
                : BinlogFiles.of(source).bytesAfter(offset);
    }

    /** Whether every new transaction gets a GTID. */
    public static boolean hasGtids(SourceConnection source) {
        return source.version().mariaDb()
                || source.value("SELECT @@global.gtid_mode").equals("ON");
    }

    /** The source's GTIDs, whether it still gives any or not. */
    static Position executed(SourceConnection source) {
        return (source.version().mariaDb()
                        ? MariaDbPositions.logged(source)
                        : GtidSet.parse(source.value("SELECT @@global.gtid_executed")))
                .toPosition();
    }

    /** Transactions that every later read is sure to see. */
    public static Position atMostVisible(SourceConnection source) {
        if (source.version().mariaDb()) {
            return MariaDbPositions.atMostVisible(source).toPosition();
        }
        Position logged = logged(source);
        BinlogOffset end = logged.offset();
        if (end != null) {
            OffsetPositions.awaitVisible(source, end);
        }
        return logged;
    }

    /** A position that holds every transaction that any earlier read can have seen. */
    public static Position atLeastVisible(SourceConnection source) {
        if (!source.version().mariaDb()) {
            OwnedGtids.awaitCounted(source);
        }
        return logged(source);
    }

    public static void openSnapshot(SourceConnection source) {

        source.execute("START TRANSACTION WITH CONSISTENT SNAPSHOT");
    }

    /**
     * Opens a snapshot and returns exactly the transactions in it; empty, with none open, if a commit got in the way.
     */
    public static Optional<Position> tryExactSnapshot(SourceConnection source) {
        if (source.version().mariaDb()) {
            return MariaDbPositions.tryExactSnapshot(source).map(GtidSet::toPosition);
        }
        Position before = logged(source);
        if (before.kind() == Position.Kind.OFFSET && OffsetPositions.committing(source) > 0) {
            return Optional.empty();
        }
        openSnapshot(source);
        if (OwnedGtids.of(source).isEmpty() && logged(source).equals(before)) {
            return Optional.of(before);
        }
        source.execute("COMMIT");
        return Optional.empty();
    }
}
