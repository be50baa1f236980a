package dev.literatim.source.mysql.server;

import dev.literatim.position.BinlogOffset;
import dev.literatim.query.OwnedGtids;
import dev.literatim.schema.RetriableException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/**
 * Positions on a MySQL server whose {@code gtid_mode} is not ON. A transaction is in the log before any query sees it,
 * so the log's end is never behind a read. From before it is logged until it is visible, it owns a GTID or counts as an
 * ongoing anonymous transaction.
 */
final class OffsetPositions {
    private static final int MOST_POLLS = 5_000;

    private OffsetPositions() {}

    /** At least as many as are logged and not yet visible. */
    static long committing(SourceConnection source) {
        return OwnedGtids.of(source).size()
                + Long.parseLong(source.rows("SHOW GLOBAL STATUS LIKE 'Ongoing_anonymous_transaction_count'")
                        .get(0)
                        .get(1));
    }

    /**
     * Waits until every later read sees all before an end that the log has had. Commits become visible in the log's
     * order, so those still under way are its last. Once as many have been logged after the offset, none is before it.
     * Each time that the end has moved stands for at least one.
     */
    static void awaitVisible(SourceConnection source, BinlogOffset offset) {
        boolean ordered = source.value("SELECT @@global.binlog_order_commits").equals("1");
        BinlogOffset seen = offset;
        long later = 0;
        for (int idle = 0; committing(source) > later; ) {
            BinlogOffset end = BinlogFiles.end(source);
            if (ordered && end.file().equals(seen.file()) && seen.isBefore(end)) {
                later++;
            } else if (++idle == MOST_POLLS) {
                throw new RetriableException(
                        "The source has had a commit under way for a long time. If it is merely busy, set binlog_order_commits=ON there, or turn GTIDs on.",
                        null);
            } else {
                LockSupport.parkNanos(Duration.ofMillis(Math.min(idle / 10, 10)).toNanos());
            }
            seen = end;
        }
    }
}
