package dev.literatim.source.mysql.server;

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
        return (source.version().mariaDb()
                        ? MariaDbPositions.logged(source)
                        : GtidSet.parse(source.value("SELECT @@global.gtid_executed")))
                .toPosition();
    }

    /** Transactions that every later read is sure to see. */
    public static Position atMostVisible(SourceConnection source) {
        return source.version().mariaDb()
                ? MariaDbPositions.atMostVisible(source).toPosition()
                : logged(source);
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
        openSnapshot(source);
        if (OwnedGtids.of(source).isEmpty() && logged(source).equals(before)) {
            return Optional.of(before);
        }
        source.execute("COMMIT");
        return Optional.empty();
    }
}
