package dev.literatim.source.mysql.binlog;

import dev.literatim.bytes.Damaged;
import dev.literatim.capture.SourceSettings;
import dev.literatim.capture.log.Gap;
import dev.literatim.catalog.Bookmark;
import dev.literatim.position.BinlogOffset;
import dev.literatim.source.mysql.server.BinlogFiles;
import dev.literatim.source.mysql.server.SourceConnection;
import org.jspecify.annotations.Nullable;

/**
 * Checks that the source's binlog files are the ones that a pipeline has read. A file is only ever appended to, so it
 * is the same if it has the same creation time, and the same transaction at the bookmark.
 */
record FileHistory(SourceSettings settings, SourceConnection source) {
    boolean intact(Bookmark bookmark, BinlogFiles files) {
        int index = files.indexOf(bookmark.file());
        if (index < 0 || files.files().get(index).offset() < bookmark.offset()) {
            return false;
        }
        Bookmark.Fingerprint last = bookmark.last() == null || bookmark.last().at() == 0 ? null : bookmark.last();
        try (LogProbe probe = new LogProbe(settings.server(), source.version())) {
            return probe.created(new BinlogOffset(bookmark.file(), last == null ? BinlogOffset.FIRST_EVENT : last.at()))
                            == bookmark.created()
                    && (last == null
                            || probe.next(last).filter(last::sameOnOneServer).isPresent());
        } catch (Damaged | BinlogDump.LogUnavailable | BinlogGaps.Purged e) {
            // No event starts there any more.
            return false;
        }
    }

    /** For a position without GTIDs, which nothing but its own file can vouch for. */
    void require(BinlogOffset position, @Nullable Bookmark bookmark) {
        if (bookmark != null && !bookmark.server().equals(History.serverOf(source))) {
            throw new Gap(
                    "The source is not the server that this pipeline has followed, whose server_uuid is %s. It had no GTIDs, and the position %s means nothing on another server."
                            .formatted(bookmark.server(), position),
                    " from it, or point --source at that server",
                    null);
        }
        BinlogFiles files = BinlogFiles.of(source);
        if (expired(position, files)) {
            throw new BinlogGaps.Purged(null);
        }
        int index = files.indexOf(position.file());
        if (index < 0
                || files.files().get(index).isBefore(position)
                || (bookmark != null && !intact(bookmark, files))) {
            throw rewritten(position.file());
        }
    }

    /** For a dump by offset that has gone on in another file. After a reset it takes whichever is listed next. */
    void requireNext(Bookmark left, String entered) {
        BinlogOffset start = BinlogOffset.startOf(left.file());
        if (BinlogOffset.startOf(entered).number() != start.number() + 1) {
            throw new Gap(
                    "The source's binlog goes on from %s to %s. It was reset, or the files between them were removed."
                            .formatted(left.file(), entered));
        }
        BinlogFiles files = BinlogFiles.of(source);
        if (!expired(start, files) && !intact(left, files) && !expired(start, BinlogFiles.of(source))) {
            throw rewritten(left.file());
        }
    }

    private static boolean expired(BinlogOffset place, BinlogFiles files) {
        return files.files().get(0).number() > place.number();
    }

    private static Gap rewritten(String file) {
        return new Gap(
                "The source's file " + file
                        + " is no longer the one that this pipeline has read. The source has lost the end of its binlog, or was reset or restored.");
    }
}
