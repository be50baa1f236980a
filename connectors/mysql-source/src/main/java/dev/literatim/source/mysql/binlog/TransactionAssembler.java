package dev.literatim.source.mysql.binlog;

import dev.literatim.bytes.Cursor;
import dev.literatim.bytes.Damaged;
import dev.literatim.capture.log.Gap;
import dev.literatim.catalog.Bookmark;
import dev.literatim.ddl.Statement;
import dev.literatim.position.BinlogOffset;
import dev.literatim.position.Gtid;
import dev.literatim.position.GtidSet;
import dev.literatim.position.Position;
import dev.literatim.query.SourceCharacterSets;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.ServerVersion;
import dev.literatim.source.mysql.server.RowLimit;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Gathers events into transactions, and hands on those that were committed. */
final class TransactionAssembler implements AutoCloseable {
    private static final int MOST_TABLE_MAPS = 20_000;
    private static final Statement NO_STATEMENT = new Statement.Harmless();

    interface Listener {
        /**
         * Called before the transaction is added to the position. The buffer is null for an XA COMMIT whose PREPARE was
         * never read.
         */
        void committed(Gtid gtid, long epochMillis, @Nullable TransactionBuffer held);

        /** The position or the bookmark has moved, though no transaction has ended. */
        default void moved() {}

        /** A transaction begins, whether the position holds it or not. The event is as it was logged. */
        default void opened(GtidEvent logged, long seconds) {}
    }

    /** Follows the reader's file and offset in the binlog. */
    interface OffsetListener {
        OffsetListener IGNORED = new OffsetListener() {};

        /** A file begins, with its creation time. Returns whether the bookmark has changed. */
        default boolean entered(String file, long seconds, boolean rereading, GtidSet position) {
            return false;
        }

        /** A transaction begins that the position does not hold yet. */
        default void opening(Gtid gtid, GtidSet position) {}

        default void passed(Bookmark.@Nullable Fingerprint last, long end, GtidSet position) {}
    }

    private final Interest interest;
    private final OffsetListener offsets;
    private PartialReplaces replaces = PartialReplaces.ignored();
    private final Fingerprinter fingerprinter = new Fingerprinter();
    private final Function<QueryEvent, Statement> parser;
    private final EventReader events;
    private final boolean foldsNames;
    private final GtidSet position;
    private final PreparedTransactions prepared;
    private final Listener listener;
    /** By the table id of TABLE_MAP events, which the server may give to another table later. */
    private final Map<Long, Mapped> mapped = new HashMap<>();

    private final GtidEvent.Origins origins = new GtidEvent.Origins();

    private TransactionBuffer held = new TransactionBuffer();
    private @Nullable GtidEvent current;
    private boolean begun;
    private long session;
    private Statement lastStatement = NO_STATEMENT;
    /**
     * After a restart, the log is read again from the oldest prepared XA transaction. This is how far that has come, or
     * null once it has reached the position.
     */
    private @Nullable GtidSet reread;

    private record Mapped(TableMap table, boolean included) {}

    TransactionAssembler(
            Interest interest,
            ServerVersion server,
            SourceCharacterSets charsets,
            boolean foldsNames,
            GtidSet position,
            PreparedTransactions prepared,
            Listener listener,
            OffsetListener offsets) {
        this.offsets = offsets;
        this.interest = interest;
        this.foldsNames = foldsNames;
        this.position = position;
        this.prepared = prepared;
        this.listener = listener;
        events = new EventReader(server);
        parser = query -> query.parse(events.writer(), charsets, foldsNames);
        reread = prepared.earliest().map(GtidSet::parse).orElse(null);
    }

    TransactionAssembler watchedBy(PartialReplaces watcher) {
        replaces = watcher;
        return this;
    }

    /** The connection that ran the latest statement, which on MySQL may be a BEGIN. */
    long session() {
        return session;
    }

    /** Of the current transaction. */
    Statement lastStatement() {
        return lastStatement;
    }

    /** Whether the current transaction is one statement without a BEGIN, as DDL is. */
    boolean standsAlone() {
        return !begun;
    }

    /** Where the stream of events must start. */
    Position start() {
        return (reread == null ? position : reread).toPosition();
    }

    /** Whether the log is still being read again, for prepared XA transactions. */
    boolean recalling() {
        return reread != null;
    }

    boolean between() {
        return current == null;
    }

    void accept(Cursor event) {
        try {
            events.accept(event, this::accept);
            if (current == null && position.end() != null && events.end() > 0) {
                reachOffset();
            }
        } catch (Damaged damage) {
            throw damaged(damage, where());
        }
    }

    /** The log's end, by which other positions are given, also counts the events between transactions. */
    private void reachOffset() {
        BinlogOffset end = new BinlogOffset(events.file(), events.end());
        if (position.reach(end)) {
            listener.moved();
        }
        if (reread != null && reread.reach(end) && reread.contains(position)) {
            reread = null;
        }
    }

    static Refusal damaged(Damaged damage, String where) {
        return new Refusal(
                "The source's binlog has " + damage.getMessage() + " (" + where
                        + ").\nRead from a server whose log is sound, or start again under another --name with --overwrite.",
                damage);
    }

    private String where() {
        return current == null ? "between transactions" : "at " + current.gtid();
    }

    private void accept(Event event) {
        fingerprinter.see(event);
        switch (event.type()) {
            case GTID, TAGGED_GTID, MARIADB_GTID, ANONYMOUS_GTID -> open(event);
            case TABLE_MAP -> map(event.body());
            case ROWS, PARTIAL_UPDATE -> rows(RowsEvent.read(event, events.writer()), event);
            case QUERY, COMPRESSED_QUERY, LOAD_QUERY -> query(event);
            case XID -> end(event, held);
            case XA_PREPARE -> prepare(event);
            case INCIDENT -> incident(event);

            case FORMAT_DESCRIPTION -> {
                if (offsets.entered(events.file(), event.seconds(), reread != null, position)) {
                    listener.moved();
                }
            }
            case ANNOTATION -> replaces.statement(event.body());
            case WITHOUT_EFFECT, ROTATE, HEARTBEAT -> {}
            case UNKNOWN, PAYLOAD -> {
                if (!event.ignorable()) {
                    throw new Refusal(
                            "The source's binlog has an event of the unknown type " + event.code() + " (" + where()
                                    + "), which may hold changes.\nTurn off the server feature that writes it, or use a newer Literatim.");
                }
            }
        }
    }

    private void open(Event opening) {
        if (opening.type() == EventType.ANONYMOUS_GTID && position.end() == null) {
            throw BinlogGaps.withoutGtids();
        }
        GtidEvent logged = GtidEvent.read(opening, origins);
        GtidEvent event =
                position.end() == null ? logged : logged.startingAt(new BinlogOffset(events.file(), events.start()));
        if (current != null) {
            throw new Damaged("a transaction that has no end");
        }
        if (mapped.size() > MOST_TABLE_MAPS) {
            mapped.clear();
        }
        current = event;
        lastStatement = NO_STATEMENT;
        begun = event.begins();
        fingerprinter.open(event, events.start());
        listener.opened(logged, opening.seconds());
        if (!rereading()) {
            offsets.opening(event.gtid(), position);
        }
    }

    private GtidEvent current() {
        if (current == null) {
            throw new Damaged("a change outside any transaction");
        }
        return current;
    }

    private boolean rereading() {
        return (reread != null || position.end() != null)
                && position.contains(current().gtid());
    }

    private void map(Cursor body) {
        long id = body.fixed(6);
        replaces.mapped(id, body.fixed(2));
        Mapped known = mapped.get(id);
        if (known == null || !known.table().sameAs(body)) {
            TableMap table = new TableMap(body.rest(), foldsNames);
            mapped.put(id, new Mapped(table, interest.filter().includes(table.name())));
        }
    }

    private void rows(RowsEvent rows, Event event) {
        current();
        Mapped table = mapped.get(rows.tableId());
        boolean followed = table != null
                && (table.included() || interest.watches(table.table().name()));
        PartialReplaces.Doubt doubt = replaces.passed(
                rows,
                table != null && followed && events.writer().mariaDb()
                        ? table.table().name()
                        : null);
        if (table != null && followed) {
            RowLimit.requireRow(
                    rows.body().remaining() / (rows.kind().updates() ? 2 : 1),
                    table.table().name());
            held.add(table.table(), rows, event.seconds() * 1000, doubt);
        } else if (table != null) {
            held.addOther(table.table());
        } else if (rows.body().remaining() > 2) {
            // Without any rows it is only the mark that ends a statement.
            throw new Damaged("rows of a table that it has not described");
        }

        if (rows.endsStatement()) {
            held.endStatement();
        }
    }

    private void query(Event event) {
        QueryEvent query = new QueryEvent(event);
        Statement statement = current().withoutEffect() ? new Statement.Harmless() : parser.apply(query);
        session = query.session();
        lastStatement = statement;
        if (statement instanceof Statement.WithinTransaction) {
            begun = true;
        } else if (statement instanceof Statement.Savepoint savepoint) {
            held.savepoint(savepoint.name());
        } else if (statement instanceof Statement.RollbackTo rollback) {
            held.rollBackTo(rollback.name());
        } else if (statement instanceof Statement.Commit) {
            end(event, held);
        } else if (statement instanceof Statement.Rollback) {
            held.rollBack();
            end(event, held);
        } else if (statement instanceof Statement.XaCommit commit) {
            try (TransactionBuffer decided = rereading() ? null : prepared.decide(commit.xid())) {
                end(event, decided);
            }
        } else if (statement instanceof Statement.XaRollback rollback) {
            Optional.ofNullable(rereading() ? null : prepared.decide(rollback.xid()))
                    .ifPresent(TransactionBuffer::close);
            end(event, held);
        } else {
            if (!rereading()) {
                LoggedStatements.sideEffectOf(statement, events.writer()).ifPresent(held::add);
                LoggedStatements.effectOf(statement, query, event, interest).ifPresent(held::add);
            }
            if (!begun) {
                end(event, held);
            }
        }
    }

    private void prepare(Event event) {
        Cursor body = event.body();
        if (body.u8() == 0) {
            int format = (int) body.fixed(4);
            long global = body.fixed(4);
            long branch = body.fixed(4);
            String xid = HexFormat.of().formatHex(body.bytes(global)) + ","
                    + HexFormat.of().formatHex(body.bytes(branch)) + "," + format;
            if (rereading()) {
                prepared.recall(xid, held);
            } else {
                prepared.add(xid, held, position.toString());
            }
            held = new TransactionBuffer();
        }
        end(event, held);
    }

    private void incident(Event event) {
        if (current == null) {
            throw new Gap("The source's binlog reports that it has lost changes.");
        }
        held.add(new Statement.Unreadable(List.of(), "the source reports that its log has lost changes"));
        if (!begun) {
            end(event, held);
        }
    }

    private void end(Event event, @Nullable TransactionBuffer transaction) {
        Gtid gtid = current().gtid();
        if (!rereading()) {
            listener.committed(gtid, event.seconds() * 1000, transaction);
            if (position.end() == null) {
                position.add(gtid);
            } else {
                position.reach(new BinlogOffset(events.file(), events.end()));
            }
            offsets.passed(fingerprinter.current(), events.end(), position);
        }
        if (reread != null) {
            reread.add(gtid);
            reread = reread.contains(position) ? null : reread;
        }
        held.close();
        current = null;
    }

    @Override
    public void close() {
        held.close();
    }
}
