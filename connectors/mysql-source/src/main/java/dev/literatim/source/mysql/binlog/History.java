package dev.literatim.source.mysql.binlog;

import dev.literatim.bytes.Damaged;
import dev.literatim.capture.SourceSettings;
import dev.literatim.capture.log.Gap;
import dev.literatim.catalog.Bookmark;
import dev.literatim.connector.ControlRecord;
import dev.literatim.position.BinlogOffset;
import dev.literatim.position.Gtid;
import dev.literatim.position.GtidSet;
import dev.literatim.position.Position;
import dev.literatim.source.mysql.server.BinlogFiles;
import dev.literatim.source.mysql.server.Replication;
import dev.literatim.source.mysql.server.SourceChecks;
import dev.literatim.source.mysql.server.SourceConnection;
import dev.literatim.source.mysql.server.SourceError;
import dev.literatim.source.mysql.server.SourcePositions;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Checks that the source's history is the one that a pipeline has followed, and that its log holds all that came after.
 * Both hold if the bookmark's file is {@linkplain FileHistory intact}. Otherwise the last transaction is looked up by
 * its GTID, on whichever server this is.
 */
public final class History {
    private final SourceSettings settings;
    private final SourceConnection source;
    private final String server;
    private final Position replicated;
    private final Position logged;
    private final BinlogOffset end;

    /**
     * What the check found, short of a gap.
     *
     * @param sameHistoryAhead the source still has the transactions after the position that it had during the last run,
     *     which copied chunks may show
     * @param restarted the source has been restarted since, or is another server
     * @param doubt why the log may have a gap, if that cannot be ruled out
     */
    public record Verdict(
            boolean sameHistoryAhead,
            boolean restarted,
            @Nullable String doubt) {}

    /** Notes where the log ends. Everything up to there is covered by a later check. */
    public History(SourceSettings settings, SourceConnection source) {
        this.settings = settings;
        this.source = source;
        server = serverOf(source);
        replicated = Replication.replicated(source);
        BinlogOffset before;
        BinlogOffset after = BinlogFiles.end(source);
        Position position;
        do {
            before = after;
            position = SourcePositions.logged(source);
            after = BinlogFiles.end(source);
        } while (!before.file().equals(after.file()));
        logged = position;
        end = Objects.requireNonNullElse(position.offset(), after);
    }

    /** The id that the server puts in its GTIDs. A clone that would hand out the same GTIDs has the same one. */
    public static String serverOf(SourceConnection source) {
        return source.value(source.version().mariaDb() ? "SELECT @@global.server_id" : "SELECT @@global.server_uuid");
    }

    String server() {
        return server;
    }

    Position replicated() {
        return replicated;
    }

    GtidSet logged() {
        return logged.toGtidSet();
    }

    /** A bookmark for {@link #logged}. */
    Bookmark end(int gaps) {
        try (LogProbe probe = probe()) {
            return new Bookmark(
                    server,
                    end.file(),
                    probe.created(BinlogOffset.startOf(end.file())),
                    end.offset(),
                    null,
                    replicated,
                    gaps);
        }
    }

    /** Throws a {@link Gap} if the log does not lead on from the position. */
    public Verdict check(GtidSet position, @Nullable Bookmark bookmark, Optional<ControlRecord.Unlogged> unlogged) {
        BinlogOffset offset = position.end();
        if (offset != null) {
            new FileHistory(settings, source).require(offset, bookmark);
            requireLogged(bookmark, unlogged);
            return new Verdict(true, bookmark == null || bookmark.created() < startedAt(), null);
        }
        boolean sameServer = bookmark != null && bookmark.server().equals(server);
        if (sameServer) {
            SourceChecks.unknownHistory(source, position.toPosition()).ifPresent(finding -> {
                throw new Gap(finding, " from it, or point --source at a server that has them", null);
            });
        } else {
            // This may be the wrong server, so it is refused even with --on-purge recopy.
            SourceChecks.requireHistory(source, position.toPosition());
        }
        requireLogged(bookmark, unlogged);
        if (logged.kind() == Position.Kind.OFFSET) {
            throw BinlogGaps.gtidsTurnedOff();
        }
        if (!position.contains(purged(source))) {
            throw new BinlogGaps.Purged(null);
        }
        BinlogFiles files = BinlogFiles.of(source);
        boolean restarted = bookmark == null || !sameServer || bookmark.created() < startedAt();
        if (bookmark != null && sameServer) {
            GtidSet before = bookmark.replicated().toGtidSet();
            requireReplicatedLogged(last -> !before.contains(last), restarted);
            if (new FileHistory(settings, source).intact(bookmark, files)) {
                requireGtids(files, new BinlogOffset(bookmark.file(), bookmark.offset()));
                return new Verdict(true, restarted, null);
            }
        }
        if (!sameServer && source.version().mariaDb()) {
            position.lastOfEachDomain().forEach(last -> requireLoggedAfter(position, last));
            if (bookmark != null) {
                requireReplicatedLogged(
                        last -> position.highest(last.domain()) > 0
                                && last.sequence() > position.highest(last.domain()),
                        true);
            }
        }
        boolean confirmed = bookmark != null && confirm(position, bookmark);
        String doubt = bookmark != null && sameServer && !confirmed ? expired(bookmark, files, restarted) : null;
        // Files that were begun after the position's last transaction.
        int first = source.version().mariaDb() || (position.toString().isEmpty() && !sameServer)
                ? files.files().size()
                : files.beginning(before -> !before.contains(position));
        if (first < files.files().size()) {
            requireGtids(files, BinlogOffset.startOf(files.files().get(first).file()));
        }
        return new Verdict(sameServer && !confirmed && doubt == null, restarted, doubt);
    }

    private void requireLogged(@Nullable Bookmark bookmark, Optional<ControlRecord.Unlogged> unlogged) {
        unlogged.filter(note -> note.concerns(server)
                        && note.gaps() == Bookmark.gapsOf(bookmark)
                        && !(note.onlyDdl() && settings.trustsFilters()))
                .ifPresent(note -> {
                    throw new Gap("The source's binlog may lack changes from the time when this held: " + note.cause());
                });
    }

    /** Why a run would copy every table again, if it would. Refuses what the run would refuse at its start. */
    public Optional<String> forecast(
            Position position, @Nullable Bookmark bookmark, Optional<ControlRecord.Unlogged> unlogged) {
        if (position.equals(Position.NONE)) {
            return Optional.of(BinlogGaps.COPIED_WITHOUT);
        }
        try {
            String doubt = check(position.toGtidSet(), bookmark, unlogged).doubt();
            LogScan.probe(settings.server(), position);
            return Optional.ofNullable(doubt);
        } catch (Gap gap) {
            if (settings.onPurge() == SourceSettings.OnPurge.STOP) {
                throw gap;
            }
            return Optional.of(BinlogGaps.REASON);
        }
    }

    /**
     * A MariaDB replica that was loaded from a backup has no record of where its log begins, and a dump from an earlier
     * position starts at whatever it has.
     */
    private void requireLoggedAfter(GtidSet position, Gtid.MariaDb last) {
        if (lookUp(position, last)
                .filter(found -> ((Gtid.MariaDb) Gtid.parse(found.gtid())).sequence() > last.sequence() + 1)
                .isPresent()) {
            throw new BinlogGaps.Purged(null);
        }
    }

    private Optional<Bookmark.Fingerprint> lookUp(GtidSet position, Gtid gtid) {
        try (LogProbe probe = probe()) {
            return probe.find(position, gtid);
        } catch (BinlogGaps.Purged e) {
            // The server then knows where its log begins, and refuses a dump from before that.
            return Optional.empty();
        } catch (Damaged e) {
            throw TransactionAssembler.damaged(e, "at " + gtid);
        }
    }

    /** What MySQL has executed and does not have in its log. */
    public static Position purged(SourceConnection source) {
        return Position.of(source.version().mariaDb() ? "" : source.value("SELECT @@global.gtid_purged"));
    }

    private long startedAt() {
        return Long.parseLong(source.value("SELECT UNIX_TIMESTAMP()"))
                - Long.parseLong(
                        source.rows("SHOW GLOBAL STATUS LIKE 'Uptime'").get(0).get(1));
    }

    /**
     * Refuses a source that has another transaction under the last one's GTID. Returns false if that cannot be told.
     */
    private boolean confirm(GtidSet position, Bookmark bookmark) {
        Bookmark.Fingerprint last = bookmark.last();
        if (last == null
                || BinlogOffset.isOne(last.gtid())
                || (!source.version().mariaDb() && purged(source).contains(Gtid.parse(last.gtid())))) {
            return false;
        }
        try (LogProbe probe = probe()) {
            Optional<Bookmark.Fingerprint> found = probe.find(position, Gtid.parse(last.gtid()));
            boolean sameServer = bookmark.server().equals(server);
            if (found.filter(sameServer ? last::sameOnOneServer : last::sameOnAnyServer)
                    .isPresent()) {
                return true;
            }
            if (!sameServer
                    && found.filter(next -> !next.gtid().equals(last.gtid())).isPresent()) {
                // This MariaDB server's log begins just after it.
                return false;
            }
        } catch (BinlogGaps.Purged e) {
            return false;
        } catch (Damaged e) {
            throw TransactionAssembler.damaged(e, "at " + last.gtid());
        }
        throw differs("it has given the GTID " + last.gtid() + " to another transaction");
    }

    /**
     * Refuses unless the bookmark's file is missing because it expired. Returns why the log may have a gap even so, or
     * null.
     */
    private @Nullable String expired(Bookmark bookmark, BinlogFiles files, boolean restarted) {
        long unread = files.files().get(0).number() - new BinlogOffset(bookmark.file(), 0).number() - 1;
        if (unread < 0) {
            throw differs("its file " + bookmark.file()
                    + " is no longer the one that was read, so the same GTIDs may name other transactions");
        }
        return unread == 0 || source.version().mariaDb() || (!restarted && gtidModeUntouched())
                ? null
                : "the source has purged files that were never read, and they may have held transactions without a GTID";
    }

    /** Whether MySQL is known to have had one {@code gtid_mode} since it was started. */
    private boolean gtidModeUntouched() {
        try {
            return !source.rows(
                            "SELECT 1 FROM performance_schema.variables_info WHERE variable_name = 'gtid_mode' AND variable_source <> 'DYNAMIC'")
                    .isEmpty();
        } catch (SourceError e) {
            if (!e.denied() && !e.noSuchTable()) {
                throw e;
            }
            return false;
        }
    }

    private static Gap differs(String how) {
        return new Gap(
                "The source's history is not the one that this pipeline followed: " + how
                        + ". It has lost the end of its binlog, was restored or reset, or is another database.",
                " from it, or point --source at a server that has the pipeline's history",
                null);
    }

    // A dump by GTID starts at the newest file that it can, and so silently skips transactions that have no GTID.
    private void requireGtids(BinlogFiles files, BinlogOffset from) {
        if (!source.version().mariaDb() && files.anonymousFrom(from)) {
            throw BinlogGaps.withoutGtids();
        }
    }

    /**
     * A replica that logs its updates may pass over a transaction that changes nothing, so it is judged only after a
     * restart or a failover.
     */
    private void requireReplicatedLogged(Predicate<Gtid.MariaDb> needed, boolean restarted) {
        if (replicated.toGtidSet().lastOfEachDomain().stream()
                        .anyMatch(last -> needed.test(last) && !logged.contains(last))
                && (!Replication.logsUpdates(source) || (restarted && !Replication.filtered(source)))) {
            throw BinlogGaps.unloggedByReplica();
        }
    }

    private LogProbe probe() {
        return new LogProbe(settings.server(), source.version());
    }
}
