package dev.literatim.catalog;

import dev.literatim.position.Position;
import org.jspecify.annotations.Nullable;

/**
 * Where a position lies in one server's binlog files. A GTID names a transaction only while the source's history is
 * intact, and this is what shows whether it is.
 *
 * @param server the UUID of a MySQL server, or the id of a MariaDB server
 * @param created when the file was begun, in seconds. It tells the file from a later one of the same name
 * @param offset the file holds nothing before this that the pipeline still needs
 * @param last null until a transaction has been read
 * @param replicated MariaDB's {@code gtid_slave_pos} when the log was last found whole
 * @param gaps how often the pipeline has given up on the log and copied everything again
 */
public record Bookmark(
        String server,
        String file,
        long created,
        long offset,
        @Nullable Fingerprint last,
        Position replicated,
        int gaps) {
    /**
     * What tells a transaction from another with the same GTID.
     *
     * @param at where it starts in the bookmark's file; 0 if it is not in that file
     * @param commitMicros when it was committed on the server where it began; 0 if the log does not say
     * @param seconds the time of its first change
     * @param checksum of the beginning of that change, which a replica may log in another form; 0 if it was taken on
     *     another server
     */
    public record Fingerprint(String gtid, long at, long commitMicros, long seconds, long checksum) {
        public boolean sameOnAnyServer(Fingerprint other) {
            return gtid.equals(other.gtid)
                    && ((commitMicros != 0 && other.commitMicros != 0)
                            ? commitMicros == other.commitMicros
                            : seconds == other.seconds);
        }

        public boolean sameOnOneServer(Fingerprint other) {
            return sameOnAnyServer(other) && (checksum == 0 || checksum == other.checksum);
        }
    }

    /** Moves on to a later place, with no transaction in between that the pipeline lacks. */
    public Bookmark movedTo(Bookmark place) {
        boolean sameServer = server.equals(place.server);
        if (sameServer && file.equals(place.file) && created == place.created) {
            return new Bookmark(server, file, created, Math.max(offset, place.offset), last, place.replicated, gaps);
        }
        Fingerprint behind = last == null
                ? null
                : new Fingerprint(last.gtid, 0, last.commitMicros, last.seconds, sameServer ? last.checksum : 0);
        return new Bookmark(place.server, place.file, place.created, place.offset, behind, place.replicated, gaps);
    }

    public static int gapsOf(@Nullable Bookmark bookmark) {
        return bookmark == null ? 0 : bookmark.gaps;
    }
}
