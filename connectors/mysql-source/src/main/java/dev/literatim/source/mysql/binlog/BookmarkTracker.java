package dev.literatim.source.mysql.binlog;

import dev.literatim.capture.SourceSettings;
import dev.literatim.capture.log.Gap;
import dev.literatim.capture.signal.Signal;
import dev.literatim.catalog.Bookmark;
import dev.literatim.position.BinlogOffset;
import dev.literatim.position.Gtid;
import dev.literatim.position.GtidSet;
import dev.literatim.position.Position;
import dev.literatim.source.mysql.server.SourceConnection;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the bookmark, which is the file and offset of the last transaction read, and detects the gaps that show only
 * while reading. It belongs to the follower's thread.
 */
final class BookmarkTracker implements TransactionAssembler.OffsetListener {
    /** While the source's log seems to end just where the position is. */
    private static final int POLLS_BETWEEN_CHECKS = 20;

    private final SourceSettings settings;
    private final String server;
    private final Position replicated;
    /** MariaDB's domains that have had a transaction in the current file. */
    private final Set<Long> begun = new HashSet<>();

    private @Nullable Bookmark bookmark;
    /**
     * The bookmark at the start. It is stored until {@link #suspectUntil} is passed, so that a restart checks for jumps
     * again.
     */
    private final @Nullable Bookmark first;

    private @Nullable GtidSet suspectUntil;
    private String file = "";
    private long created;
    private @Nullable Position purged;
    /** The position at the source monitor's previous poll, if it is an offset. */
    private @Nullable BinlogOffset polledAt;

    private long quietPolls;

    /**
     * @param suspectUntil up to here, a jump in another server's sequence numbers is a gap, because this MariaDB
     *     replica may have run without {@code log_slave_updates}; null if it cannot have
     */
    BookmarkTracker(
            SourceSettings settings, History history, @Nullable Bookmark bookmark, @Nullable GtidSet suspectUntil) {
        this.settings = settings;
        server = history.server();
        replicated = history.replicated();
        this.bookmark = bookmark;
        this.suspectUntil = suspectUntil;
        first = bookmark;
    }

    @Nullable
    Bookmark bookmark() {
        return suspectUntil == null ? bookmark : first;
    }

    @Override
    public boolean entered(String name, long seconds, boolean rereading, GtidSet position) {
        Bookmark left = bookmark;
        if (position.end() != null
                && !rereading
                && left != null
                && !(left.file().equals(name) && left.created() == seconds)) {
            checkFiles(files -> files.requireNext(left, name));
        }
        file = name;
        created = seconds;
        begun.clear();
        if (rereading) {
            return false;
        }
        Bookmark before = bookmark;
        Bookmark start = new Bookmark(server, file, created, BinlogOffset.FIRST_EVENT, null, replicated, 0);
        bookmark = before == null ? start : before.movedTo(start);
        return !bookmark.equals(before);
    }

    @Override
    public void opening(Gtid gtid, GtidSet position) {
        if (!(gtid instanceof Gtid.MariaDb next)) {
            return;
        }
        if (position.contains(next)) {
            throw new Gap(
                    "The source has logged " + next
                            + " after a transaction of the same server with as high a sequence number, so its GTIDs no longer say what came first.",
                    ", and set gtid_strict_mode=ON on the source",
                    null);
        }
        if (suspectUntil != null && !Long.toString(next.server()).equals(server) && begun.add(next.domain())) {
            long highest = position.highest(next.domain());
            if (highest > 0 && next.sequence() > highest + 1) {
                throw BinlogGaps.unloggedByReplica();
            }
        }
    }

    @Override
    public void passed(Bookmark.@Nullable Fingerprint last, long end, GtidSet position) {
        if (suspectUntil != null && position.contains(suspectUntil)) {
            suspectUntil = null;
        }
        // In a file of over 4 GB, a dump by GTID may have passed over the point where offsets wrap.
        bookmark = new Bookmark(
                server,
                file,
                created,
                last == null ? end : Math.max(end, last.at()),
                last,
                replicated,
                Bookmark.gapsOf(bookmark));
    }

    /**
     * Checks the source monitor's findings. Once the stream is idle, the position must hold all that the source had
     * purged at the monitor's previous poll.
     */
    void sourceSeen(Signal.SourceSeen seen, GtidSet position, boolean idle) {
        if (seen.replicated() != null && !seen.replicated().equals(replicated)) {
            throw BinlogGaps.unloggedByReplica();
        }
        BinlogOffset offset = position.end();
        if (offset != null) {
            // After a reset the dump can go on waiting at the end of a deleted file.
            if (idle
                    && offset.equals(polledAt)
                    && (!offset.equals(seen.end()) || ++quietPolls % POLLS_BETWEEN_CHECKS == 0)) {
                checkFiles(files -> files.require(offset, bookmark));
            }
            polledAt = offset;
            return;
        }
        if (seen.end() != null) {
            requirePassed(seen.end());
        }
        if (idle && purged != null && !position.contains(purged)) {
            throw new BinlogGaps.Purged(null);
        }
        purged = seen.purged();
    }

    /**
     * For a position of GTIDs. The source gives offsets only while it has none, so any from before lies in an earlier
     * file.
     */
    void requirePassed(BinlogOffset offset) {
        if (bookmark == null || BinlogOffset.startOf(bookmark.file()).number() <= offset.number()) {
            throw BinlogGaps.gtidsTurnedOff();
        }
    }

    private void checkFiles(Consumer<FileHistory> check) {
        try (SourceConnection source = SourceConnection.open(settings.server())) {
            check.accept(new FileHistory(settings, source));
        }
    }
}
