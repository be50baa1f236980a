package dev.literatim.source.mysql.binlog;

import dev.literatim.bytes.Cursor;
import dev.literatim.catalog.Bookmark;
import dev.literatim.config.Endpoint;
import dev.literatim.position.BinlogOffset;
import dev.literatim.position.Gtid;
import dev.literatim.position.GtidSet;
import dev.literatim.schema.ServerVersion;
import java.util.Optional;
import java.util.function.Predicate;

/** Reads a few events, to see whether a file or a transaction is the one that the pipeline knows. */
final class LogProbe implements AutoCloseable {
    private final BinlogDump dump;
    private final EventReader events;
    private final Fingerprinter fingerprinter = new Fingerprinter();
    private final GtidEvent.Origins origins = new GtidEvent.Origins();
    private long created = -1;
    private boolean byOffset;

    LogProbe(Endpoint server, ServerVersion version) {
        dump = new BinlogDump(server);
        events = new EventReader(version);
    }

    /** The creation time of the place's file. Later reads start at the place. */
    long created(BinlogOffset place) {
        dump.startToEnd(place.toPosition());
        while (created < 0) {
            dump.next(this::accept);
        }
        return created;
    }

    /** The next transaction's fingerprint, if the log has one. It is named as the given one is. */
    Optional<Bookmark.Fingerprint> next(Bookmark.Fingerprint like) {
        byOffset = BinlogOffset.isOne(like.gtid());
        return find(unused -> true);
    }

    /**
     * The fingerprint of one of a position's transactions. If the log lacks it, MariaDB gives that of the same server's
     * next transaction, and MySQL none.
     */
    Optional<Bookmark.Fingerprint> find(GtidSet position, Gtid gtid) {
        dump.startToEnd(position.before(gtid).toPosition());
        // MariaDB sends one server's transactions in a domain in order, so the first of those is the answer.
        return find(seen -> gtid instanceof Gtid.MariaDb wanted
                ? seen instanceof Gtid.MariaDb one && one.domain() == wanted.domain() && one.server() == wanted.server()
                : seen.equals(gtid));
    }

    private Optional<Bookmark.Fingerprint> find(Predicate<Gtid> wanted) {
        while (dump.nextUnlessEnded(this::accept)) {
            Bookmark.Fingerprint seen = fingerprinter.current();
            if (seen != null && wanted.test(Gtid.parse(seen.gtid()))) {
                return Optional.of(seen);
            }
        }
        return Optional.empty();
    }

    private void accept(Cursor bytes) {
        events.accept(bytes, event -> {
            switch (event.type()) {
                case FORMAT_DESCRIPTION -> created = created < 0 ? event.seconds() : created;
                case GTID, TAGGED_GTID, MARIADB_GTID, ANONYMOUS_GTID -> {
                    GtidEvent logged = GtidEvent.read(event, origins);
                    fingerprinter.open(
                            byOffset ? logged.startingAt(new BinlogOffset(events.file(), events.start())) : logged,
                            events.start());
                }
                default -> fingerprinter.see(event);
            }
        });
    }

    @Override
    public void close() {
        dump.close();
    }
}
