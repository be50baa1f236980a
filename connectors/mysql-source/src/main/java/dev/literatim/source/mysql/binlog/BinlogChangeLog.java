package dev.literatim.source.mysql.binlog;

import static java.util.Objects.requireNonNull;

import dev.literatim.capture.SourceSettings;
import dev.literatim.capture.log.ChangeLog;
import dev.literatim.capture.log.Gap;
import dev.literatim.capture.log.LogContext;
import dev.literatim.capture.log.ProgressTracker;
import dev.literatim.capture.signal.Signal;
import dev.literatim.catalog.Cascade;
import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.Progress;
import dev.literatim.catalog.TableState;
import dev.literatim.connector.ControlRecord;
import dev.literatim.follow.CatalogEditor;
import dev.literatim.follow.DdlFollower;
import dev.literatim.follow.SchemaLookup;
import dev.literatim.follow.SnapshotScheduler;
import dev.literatim.follow.TableLifecycle;
import dev.literatim.position.BinlogOffset;
import dev.literatim.position.Gtid;
import dev.literatim.position.GtidSet;
import dev.literatim.position.Position;
import dev.literatim.query.SourceCharacterSets;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.RetriableException;
import dev.literatim.schema.ServerVersion;
import dev.literatim.source.mysql.server.Definitions;
import dev.literatim.source.mysql.server.LogSettings;
import dev.literatim.source.mysql.server.Lookups;
import dev.literatim.source.mysql.server.SourceChecks;
import dev.literatim.source.mysql.server.SourceConnection;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The binlog of one MySQL or MariaDB server, read by GTID, or by file and offset until the server has GTIDs. */
public final class BinlogChangeLog implements ChangeLog {
    private static final Logger LOG = LoggerFactory.getLogger(BinlogChangeLog.class);

    private final SourceSettings settings;
    private final SourceCharacterSets charsets;
    private final CatalogEditor editor;
    private final TableLifecycle lifecycle;
    private final ProgressTracker tracker;
    private final SnapshotScheduler scheduler;
    private final Lookups lookups;
    private final Backfill backfill;
    private final PartialReplaces replaces = PartialReplaces.watching();
    private final StoredRoutines routines;
    private final IndirectWrites indirect;
    private final TransactionReplay.Parts replayParts;
    private final PreparedTransactions prepared;
    private final ServerVersion server;
    private final boolean foldsNames;

    /** Its position and its bookmark move on as the log is read. */
    private ResumePoint current;

    private final LostCascades lostCascades;
    private TransactionAssembler transactions;

    /** The last file in which a follower by offset has asked whether the source has GTIDs. */
    private String askedIn = "";

    /** Null until the first read after a start or a reconnection. Volatile for {@link #abort}. */
    private volatile @Nullable BinlogDump dump;

    /** The note says that a setting of the source has kept changes out of its log. */
    public BinlogChangeLog(
            LogContext context, SourceCharacterSets charsets, Optional<ControlRecord.Unlogged> unloggedNote) {
        this.charsets = charsets;
        settings = context.settings();
        editor = context.editor();
        lifecycle = context.lifecycle();
        tracker = context.tracker();
        Progress stored = context.stored();
        try (SourceConnection source = SourceConnection.open(settings.server())) {
            current = ResumePoint.of(settings, source, stored, unloggedNote);
            server = source.version();
            foldsNames = SourceChecks.foldsNames(source);
            lifecycle.rowStates().expect(LogSettings.omissions(source));
        }
        prepared = new PreparedTransactions(stored == null ? Map.of() : stored.prepared());
        scheduler = new SnapshotScheduler(
                editor, lifecycle, settings.policy(), new Definitions(settings, charsets, foldsNames), null);
        lookups = new Lookups(settings, foldsNames);
        indirect = new IndirectWrites(settings, editor, lifecycle, lookups, charsets);
        lostCascades = new LostCascades(server, lifecycle, stored == null ? 0 : stored.sourceMillis());
        routines = new StoredRoutines(settings.server(), () -> position().toPosition());
        RowDispatcher rows = new RowDispatcher(
                context,
                charsets,
                server,
                new PossibleReplaces(editor.catalog(), routines, lookups),
                lostCascades::cascading);
        backfill = new Backfill(context, rows, new Definitions(settings, charsets, foldsNames));
        replayParts = new TransactionReplay.Parts(
                lifecycle,
                new DdlFollower(editor, lifecycle, scheduler, settings.policy(), lookups, charsets::transcoder),
                indirect,
                rows,
                context.batcher(),
                tracker);
        if (current.startOver() != null) {
            prepared.close();
        }
        transactions = newTransactions();
    }

    private TransactionAssembler newTransactions() {
        return new TransactionAssembler(
                        new Interest(settings.policy().filter(), editor.catalog()),
                        server,
                        charsets,
                        foldsNames,
                        position(),
                        prepared,
                        new Commits(),
                        current.bookmarks())
                .watchedBy(replaces);
    }

    @Override
    public Optional<String> resume() {
        Catalog catalog = editor.catalog();
        for (TableState table : catalog.tables()) {
            if (table.definition() != null && lookups.unfit(table.table())) {
                scheduler.readAfresh(table.name(), "its rows may not be what the binlog shows");
            }
        }
        if (current.startOver() != null) {
            return Optional.of(current.startOver());
        }
        if (current.spoilsCopies()) {
            catalog.copyingAfter(0)
                    .forEach(table ->
                            lifecycle.copyAgain(table, "its copy was begun on another server, or before a restore"));
        }

        return Optional.empty();
    }

    @Override
    public void adoptTables() {
        scheduler.adopt(
                lookup -> LogScan.createdIn(
                        settings,
                        position().toPosition(),
                        lookup.asOf(),
                        lookup.findings().keySet()),
                this::requireUnaltered,
                tracker::flush);
    }

    // The source describes its tables as they are now, and without a copy nothing else says what they were.
    private void requireUnaltered(SchemaLookup lookup) {
        LogScan.firstDdl(
                        settings,
                        position().toPosition(),
                        lookup.asOf(),
                        lookup.findings().keySet())
                .ifPresent(gtid -> {
                    throw new Refusal(
                            "The transaction " + gtid
                                    + " creates or alters an included table, so the rows before it cannot be read without a copy.\n"
                                    + "Give --from a position after it, or leave out --mode stream-only. To widen a pipeline, let it catch up first.");
                });
    }

    @Override
    public void read() {
        try {
            BinlogDump open = dump;
            if (open == null) {
                open = new BinlogDump(settings.server());
                dump = open;
                open.start(transactions.start(), replaces.needsText());
            }
            open.next(transactions::accept);
        } catch (PartialReplaces.TextNeeded e) {
            reconnect();
        } catch (Gap gap) {
            reconnectOrThrow(gap);
        } catch (BinlogDump.LogUnavailable unavailable) {
            reconnectOrThrow(diagnose(unavailable));
        }
    }

    /** The server's error seldom says what has become of its log. */
    private Gap diagnose(BinlogDump.LogUnavailable unavailable) {
        try (SourceConnection source = SourceConnection.open(settings.server())) {
            LogSettings.require(LogSettings.problems(source, settings));
            new History(settings, source).check(position(), current.bookmarks().bookmark(), Optional.empty());
        } catch (Gap gap) {
            return gap;
        }
        throw unavailable;
    }

    private void reconnectOrThrow(Gap gap) {
        if (gap instanceof BinlogGaps.Purged
                && gap.getCause() != null
                && prepared.earliest().isPresent()) {
            // The dump began early, to read prepared XA transactions again, and perhaps only that part is purged.
            // Without their rows, their commits will call for a new copy.
            prepared.close();
            reconnect();
        } else {
            requireLogSettings();
            throw gap;
        }
    }

    /** A wrong setting may be the cause of a gap, and a new copy would not mend it. */
    private void requireLogSettings() {
        try (SourceConnection source = SourceConnection.open(settings.server())) {
            LogSettings.require(LogSettings.problems(source, settings));
        }
    }

    @Override
    public void sourceSeen(Signal.SourceSeen seen, boolean idle) {
        try {
            current.bookmarks().sourceSeen(seen, position(), idle);
        } catch (Gap gap) {
            requireLogSettings();
            throw gap;
        }
    }

    @Override
    public String skipToEnd() {
        try (SourceConnection source = SourceConnection.open(settings.server())) {
            current = ResumePoint.afterGap(settings, source, current.bookmarks().bookmark());
        }
        prepared.close();
        routines.forget();
        reconnect();
        return BinlogGaps.REASON;
    }

    /** The next read opens a new dump. */
    private void reconnect() {
        LOG.debug("Reading the log from a new position");
        backfill.close();
        abort();
        dump = null;
        transactions.close();
        transactions = newTransactions();
    }

    private final class Commits implements TransactionAssembler.Listener {
        private final boolean showsCommitTimes =
                settings.policy().mapping().shaping().showsCommitTimes();
        private long commitMicros;

        @Override
        public void opened(GtidEvent logged, long seconds) {
            commitMicros = logged.commitMicros();
        }

        @Override
        public void committed(Gtid gtid, long epochMillis, @Nullable TransactionBuffer held) {
            long commitMillis = !showsCommitTimes ? 0 : commitMicros == 0 ? epochMillis : commitMicros / 1000;
            // An oversize event can end a transaction: a compressed one, or a long statement.
            requireNonNull(dump).releasePermit();
            if (transactions.standsAlone()) {
                routines.mayHaveChanged(gtid);
            }
            if (held == null) {
                lifecycle.copyEverythingAgain(
                        "an XA transaction was committed whose rows were logged before the pipeline's position");
            } else {
                for (TableMap other : held.others()) {
                    indirect.loggedElsewhere(other, gtid);
                    if (editor.catalog().findOutside(other.name()) != null) {
                        // It was not watched yet when this XA transaction was prepared.
                        Cascade.from(editor.catalog(), other.name())
                                .forEach(cascade ->
                                        lifecycle.missed(cascade, "an XA transaction has changed " + other.name()));
                    }
                }

                lostCascades.begin(transactions.session(), transactions.lastStatement(), epochMillis);
                if (!held.isEmpty()) {
                    held.replay(gtid.toString(), new TransactionReplay(replayParts, gtid, position(), commitMillis));
                }
                // CREATE TABLE … SELECT: the rows were passed over before the table was known.
                held.others().stream()
                        .map(TableMap::name)
                        .filter(name -> lifecycle.find(name) != null)
                        .forEach(name -> scheduler.readAfresh(name, "its first rows were passed over"));
            }
            tracker.committed(showsCommitTimes ? commitMillis : epochMillis);
        }

        @Override
        public void moved() {
            tracker.moved();
        }
    }

    @Override
    public boolean betweenTransactions() {
        return transactions.between();
    }

    @Override
    public boolean hasInput() {
        BinlogDump open = dump;
        return open != null && open.hasInput();
    }

    @Override
    public boolean hasRead(Position position) {
        BinlogOffset offset = position.offset();
        if (offset != null && position().end() == null) {
            current.bookmarks().requirePassed(offset);
        } else if (position.equals(Position.NONE)) {
            requireLogSettings();
            throw new RetriableException("The source's binlog could not be used for a moment.", null);
        }
        return position().contains(position);
    }

    private GtidSet position() {
        return current.position();
    }

    @Override
    public Position end() {
        return current.logged();
    }

    @Override
    public Offset offset() {
        return new Offset(
                position().toPosition(),
                prepared.positions(),
                current.bookmarks().bookmark());
    }

    @Override
    public SnapshotScheduler scheduler() {
        return scheduler;
    }

    @Override
    public void scheduleCopies() {
        backfill.advance(this);
        BinlogOffset offset = position().end();
        if (offset != null && !offset.file().equals(askedIn) && !transactions.recalling()) {
            askedIn = offset.file();
            StartPoints.gtidsInNewestFile(settings, offset).ifPresent(this::goOverTo);
        }
        scheduler.advance(this::hasRead, tracker::flush);
    }

    /** Names the same position by GTIDs. Whatever compares a transaction with a position must see both in one form. */
    private void goOverTo(GtidSet gtids) {
        LOG.info("The source has turned GTIDs on, and the pipeline follows those from {} on.", position());
        tracker.commit();
        tracker.beginJump();
        for (TableState table : editor.catalog().copyingAfter(0)) {
            if (table.exact() || settings.policy().ranges(table)) {
                lifecycle.copyAgain(table, "the source has turned GTIDs on during its copy");
            }
        }
        current = current.at(gtids);
        prepared.forgetRows();
        reconnect();
        tracker.commit();
    }

    @Override
    public void abort() {
        lookups.close();
        backfill.abort();
        BinlogDump open = dump;
        if (open != null) {
            open.close();
        }
    }

    @Override
    public void close() {
        abort();
        backfill.close();
        transactions.close();
        prepared.close();
    }
}
