package dev.literatim.source.mysql.binlog;

import static java.util.Objects.requireNonNull;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.bytes.Permit;
import dev.literatim.change.LoggedRows;
import dev.literatim.change.Oversize;
import dev.literatim.change.TemporaryFile;
import dev.literatim.ddl.Statement;
import dev.literatim.follow.Cascading;
import dev.literatim.schema.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A transaction's rows and statements, held until its end is known. Servers log rows that a later ROLLBACK, ROLLBACK TO
 * or XA ROLLBACK undoes, and no target could take them back. Past a few megabytes they go to a temporary file.
 */
final class TransactionBuffer implements AutoCloseable {
    private static final int IN_MEMORY = 4 << 20;
    private static final int READ_AT_ONCE = 1 << 20;
    private static final int STATEMENT = 0xFFFF;
    private static final List<PartialReplaces.Doubt> DOUBTS = List.of(PartialReplaces.Doubt.values());
    private static final List<Cascading> CASCADINGS = List.of(Cascading.values());

    interface Visitor {
        void rows(TableMap table, Cascading cascading, PartialReplaces.Doubt doubt, LoggedRows rows);

        void statement(Statement statement);

        /** Called before entries are read from the file. The permit is closed after {@link #between} at the latest. */
        default void loading(Permit permit) {}

        /** Called after each entry, once its bytes have been released. */
        default void between() {}
    }

    private final List<TableMap> tables = new ArrayList<>();
    private final Map<TableMap, Integer> tableNumbers = new HashMap<>();
    private final List<Statement> statements = new ArrayList<>();
    private final List<TableMap> others = new ArrayList<>();
    private final Map<String, Long> savepoints = new HashMap<>();
    private final Set<TableName> cascadedInStatement = new HashSet<>();

    private final Bytes tail = new Bytes();
    private @Nullable TemporaryFile spill;
    private long spilled;

    boolean isEmpty() {
        return spilled + tail.size() == 0;
    }

    /** Like {@link #statements}, it counts what a ROLLBACK TO has undone. */
    boolean hasRows() {
        return !tables.isEmpty();
    }

    List<Statement> statements() {
        return statements;
    }

    void add(TableMap table, RowsEvent event, long epochMillis, PartialReplaces.Doubt doubt) {
        int number = tableNumbers.computeIfAbsent(table, unused -> tables.size());
        if (number == tables.size()) {
            tables.add(table);
        }
        if (event.cascading() == Cascading.BY_SERVER) {
            cascadedInStatement.add(table.name());
        }
        Cascading cascading = (event.cascading() == Cascading.NONE && cascadedInStatement.contains(table.name()))
                ? Cascading.AFTER_SERVER
                : event.cascading();
        int mark = tail.openSized();
        new LoggedRows(number, event.kind(), "", epochMillis, event.body())
                .write(tail.putFixed(CASCADINGS.indexOf(cascading) | (DOUBTS.indexOf(doubt) << Byte.SIZE), 2));
        tail.closeSized(mark);
        if (tail.size() > IN_MEMORY) {
            spillTail();
        }
    }

    void endStatement() {
        cascadedInStatement.clear();
    }

    void add(Statement statement) {
        int mark = tail.openSized();
        tail.putFixed(STATEMENT, 2).putFixed(statements.size(), 4).closeSized(mark);
        statements.add(statement);
    }

    /** The tables outside the pipeline that it has rows for. */
    List<TableMap> others() {
        return others;
    }

    void addOther(TableMap table) {
        if (!others.contains(table)) {
            others.add(table);
        }
    }

    void savepoint(String name) {
        savepoints.put(name, spilled + tail.size());
    }

    /** A savepoint that was set before anything had been logged is not in the log itself. */
    void rollBackTo(String name) {
        long size = savepoints.getOrDefault(name, 0L);
        spilled = Math.min(spilled, size);
        tail.setSize((int) (size - spilled));
        keepChangesAsText(List.copyOf(statements));
    }

    void rollBack() {
        List<Statement> before = List.copyOf(statements);
        close();
        keepChangesAsText(before);
    }

    // A statement is logged before its rollback only if it has changed a table that cannot roll back.
    private void keepChangesAsText(List<Statement> logged) {
        logged.stream().filter(Statement.RowChange.class::isInstance).distinct().forEach(this::add);
    }

    private void spillTail() {
        if (spill == null) {
            spill = new TemporaryFile();
        }
        spill.write(spilled, tail.array(), tail.size());
        spilled += tail.size();
        tail.clear();
    }

    void replay(String gtid, Visitor visitor) {
        for (long at = 0; at < spilled; ) {
            TemporaryFile file = requireNonNull(spill);
            int first = Integer.BYTES + (int) new Cursor(file.read(at, Integer.BYTES)).fixed(Integer.BYTES);
            int length = (int) Math.min(spilled - at, Math.max(first, READ_AT_ONCE));
            try (Permit permit = Oversize.permitFor(length)) {
                visitor.loading(permit);
                at += replayFrom(file, at, length, gtid, visitor);
                visitor.between();
            }
        }
        for (Cursor entries = new Cursor(tail.array(), 0, tail.size()); entries.hasMore(); visitor.between()) {
            visit(entries.sized(), gtid, visitor);
        }
    }

    /** Visits one large entry, or as many small ones as one read brings. Returns their bytes. */
    private int replayFrom(TemporaryFile file, long at, int length, String gtid, Visitor visitor) {
        Cursor entries = new Cursor(file.read(at, length));
        while (entries.remaining() >= Integer.BYTES
                && Integer.BYTES + Cursor.littleEndian(entries.array(), entries.position(), Integer.BYTES)
                        <= entries.remaining()) {
            visit(entries.sized(), gtid, visitor);
        }
        return entries.position();
    }

    private void visit(Cursor entry, String gtid, Visitor visitor) {
        long mark = entry.fixed(2);
        if (mark == STATEMENT) {
            visitor.statement(statements.get((int) entry.fixed(4)));
        } else {
            LoggedRows stored = LoggedRows.read(entry);
            TableMap table = tables.get(stored.route());
            LoggedRows rows = new LoggedRows(0, stored.kind(), gtid, stored.epochMillis(), stored.body());
            visitor.rows(table, CASCADINGS.get((int) mark & 0xFF), DOUBTS.get((int) mark >> Byte.SIZE), rows);
        }
    }

    /** Empties it. It can then hold the next transaction. */
    @Override
    public void close() {
        tables.clear();
        tableNumbers.clear();
        statements.clear();
        others.clear();

        cascadedInStatement.clear();
        savepoints.clear();
        tail.clear();
        spilled = 0;
        if (spill != null) {
            spill.close();
            spill = null;
        }
    }
}
