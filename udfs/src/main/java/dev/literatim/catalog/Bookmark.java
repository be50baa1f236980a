package dev.literatim.catalog;

import org.jspecify.annotations.Nullable;

/**
 * Where a position lies in one server's binlog files. A GTID names a transaction only while the source's history is
 * intact, and this is what shows whether it is.
 *
 * @param server the UUID of a MySQL server, or the id of a MariaDB server
 * @param created when the file was begun, in seconds. It tells the file from a later one of the same name
 * @param offset the file holds nothing before this that the pipeline still needs
 * @param last null until a transaction has been read
 * @param gaps how often the pipeline has given up on the log and copied everything again
 */
public record Bookmark(
        String server,
        String file,
        long created,
        long offset,
        @Nullable Fingerprint last,
        int gaps) {
    /**
     * What tells a transaction from another with the same GTID.
     *
     * @param at where it starts in the bookmark's file; 0 if it is not in that file
     * @param commitMicros when it was committed on the server where it began; 0 if the log does not say
     * @param seconds the time of its first change
     * @param checksum of the beginning of that change, which a replica may log in another form
     */
    public record Fingerprint(String gtid, long at, long commitMicros, long seconds, long checksum) {
        public boolean sameOnAnyServer(Fingerprint other) {
            return gtid.equals(other.gtid)
                    && (commitMicros != 0 && other.commitMicros != 0
                            ? commitMicros == other.commitMicros
                            : seconds == other.seconds);
        }
    }

    /** A later place, with no transaction in between that the pipeline lacks. */
    public Bookmark movedTo(String otherServer, String otherFile, long otherCreated, long otherOffset) {
        if (server.equals(otherServer) && file.equals(otherFile) && created == otherCreated) {
            return new Bookmark(server, file, created, Math.max(offset, otherOffset), last, gaps);
        }
        Fingerprint behind = last == null
                ? null
                : new Fingerprint(
                        last.gtid, 0, last.commitMicros, last.seconds, server.equals(otherServer) ? last.checksum : 0);
        return new Bookmark(otherServer, otherFile, otherCreated, otherOffset, behind, gaps);
    }

    public static int gapsOf(@Nullable Bookmark bookmark) {
        return bookmark == null ? 0 : bookmark.gaps;
    }
}
