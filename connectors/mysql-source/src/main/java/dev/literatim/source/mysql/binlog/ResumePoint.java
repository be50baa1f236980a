package dev.literatim.source.mysql.binlog;

import dev.literatim.capture.SourceSettings;
import dev.literatim.capture.log.Gap;
import dev.literatim.catalog.Bookmark;
import dev.literatim.catalog.Progress;
import dev.literatim.connector.ControlRecord;
import dev.literatim.position.GtidSet;
import dev.literatim.position.Position;
import dev.literatim.source.mysql.server.BinlogFiles;
import dev.literatim.source.mysql.server.Engines;
import dev.literatim.source.mysql.server.Replication;
import dev.literatim.source.mysql.server.SourceConnection;
import dev.literatim.source.mysql.server.SourcePositions;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Where a follower starts, once the source's history has been checked.
 *
 * @param logged what the source had logged by then
 * @param startOver why every table must be copied again, if it must
 * @param spoilsCopies open copies must restart, as their chunks may hold transactions that the source has since lost
 */
record ResumePoint(
        GtidSet position,
        BookmarkTracker bookmarks,
        Position logged,
        @Nullable String startOver,
        boolean spoilsCopies) {

    /** The progress is null for a new pipeline. */
    static ResumePoint of(
            SourceSettings settings,
            SourceConnection source,
            @Nullable Progress progress,
            Optional<ControlRecord.Unlogged> unlogged) {
        Position stored = progress == null ? StartPoints.find(settings, source) : progress.position();
        History history = new History(settings, source);
        if (stored == null || stored.equals(Position.NONE)) {
            return fromNow(settings, source, history, 0, stored == null ? null : BinlogGaps.COPIED_WITHOUT);
        }
        GtidSet position = stored.toGtidSet();
        Bookmark bookmark = progress == null ? null : progress.bookmark();
        boolean completed = bookmark == null && position.completeFrom(history.logged());
        History.Verdict verdict;
        try {
            verdict = history.check(position, bookmark, unlogged);
        } catch (Gap gap) {
            gap.throwOrWarn(settings.onPurge());
            return afterGap(settings, source, bookmark);
        }
        if (verdict.doubt() != null) {
            return fromNow(settings, source, history, Bookmark.gapsOf(bookmark) + 1, verdict.doubt());
        }
        Position logged = history.logged().toPosition();
        // The clock misses a restart within a second of the bookmark's file's beginning, but every restart begins a
        // file.
        if (verdict.restarted()
                || bookmark == null
                || !bookmark.file().equals(BinlogFiles.end(source).file())) {
            Engines.openMemoryTables(source, settings.policy().filter());
            logged = SourcePositions.logged(source);
        }
        boolean suspectsJumps = bookmark != null
                && !position.contains(history.logged())
                && verdict.restarted()
                && source.version().mariaDb()
                && !history.replicated().equals(Position.EMPTY)
                && !Replication.filtered(source);
        boolean spoilsCopies = bookmark == null ? completed : !verdict.sameHistoryAhead();
        if (position.contains(history.logged()) && (position.end() == null || bookmark == null)) {
            // This run may read no event that would move the bookmark.
            bookmark = bookmark == null ? history.end(0) : bookmark.movedTo(history.end(0));
        }
        return new ResumePoint(
                position,
                new BookmarkTracker(settings, history, bookmark, suspectsJumps ? history.logged() : null),
                logged,
                null,
                spoilsCopies);
    }

    /** Goes on from the end of the log. */
    static ResumePoint afterGap(SourceSettings settings, SourceConnection source, @Nullable Bookmark bookmark) {
        return fromNow(
                settings, source, new History(settings, source), Bookmark.gapsOf(bookmark) + 1, BinlogGaps.REASON);
    }

    private static ResumePoint fromNow(
            SourceSettings settings, SourceConnection source, History history, int gaps, @Nullable String startOver) {
        if (history.logged().end() != null) {
            // A table whose CREATE is before the position must be there when the tables are listed.
            SourcePositions.atMostVisible(source);
        }
        return new ResumePoint(
                history.logged(),
                new BookmarkTracker(settings, history, history.end(gaps), null),
                history.logged().toPosition(),
                startOver,
                false);
    }

    /** The same place under its GTIDs. */
    ResumePoint at(GtidSet gtids) {
        return new ResumePoint(gtids, bookmarks, logged, null, false);
    }
}
