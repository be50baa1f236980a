package dev.literatim.source.binlog;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.change.LoggedRows;
import dev.literatim.ddl.Statement;
import dev.literatim.schema.Refusal;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A transaction's rows and statements, held until its end is known. Servers log rows that a later ROLLBACK, ROLLBACK TO
 * or XA ROLLBACK undoes, and no target could take them back. Past a few megabytes they go to a temporary file.
 */
final class HeldTransaction implements AutoCloseable {
    private static final int IN_MEMORY = 8 << 20;
    private static final int STATEMENT = 0xFFFF;

    interface Visitor {
        void rows(TableMap table, boolean cascadesUnlogged, LoggedRows rows);

        void statement(Statement statement);
    }

    private final List<TableMap> tables = new ArrayList<>();
    private final Map<TableMap, Integer> tableNumbers = new HashMap<>();
    private final List<Statement> statements = new ArrayList<>();
    private final Map<String, Long> savepoints = new HashMap<>();
    private final Bytes tail = new Bytes();
    private @Nullable FileChannel spill;
    private long spilled;

    boolean isEmpty() {
        return spilled + tail.size() == 0;
    }

    void add(TableMap table, RowsEvent event, long epochMillis) {
        int number = tableNumbers.computeIfAbsent(table, unused -> tables.size());
        if (number == tables.size()) {
            tables.add(table);
        }
        int mark = tail.openSized();
        new LoggedRows(number, event.kind(), "", epochMillis, event.body())
                .write(tail.putFixed(event.cascadesUnlogged() ? 1 : 0, 2));
        tail.closeSized(mark);
        if (tail.size() > IN_MEMORY) {
            spillTail();
        }
    }

    void add(Statement statement) {
        int mark = tail.openSized();
        tail.putFixed(STATEMENT, 2).putFixed(statements.size(), 4).closeSized(mark);
        statements.add(statement);
    }

    void savepoint(String name) {
        savepoints.put(name, spilled + tail.size());
    }

    /** A savepoint that was set before anything had been logged is not in the log itself. */
    void rollBackTo(String name) {
        long size = savepoints.getOrDefault(name, 0L);
        spilled = Math.min(spilled, size);
        tail.setSize((int) (size - spilled));
    }

    private void spillTail() {
        try {
            if (spill == null) {
                spill = FileChannel.open(
                        Files.createTempFile("literatim-", ".transaction"),
                        StandardOpenOption.READ,
                        StandardOpenOption.WRITE,
                        StandardOpenOption.DELETE_ON_CLOSE);
            }
            Channels.newOutputStream(spill.position(spilled)).write(tail.array(), 0, tail.size());
            spilled += tail.size();
            tail.clear();
        } catch (IOException e) {
            throw noRoom(e);
        }
    }

    void replay(String gtid, Visitor visitor) {
        if (spill != null) {
            try {
                InputStream in = new BufferedInputStream(Channels.newInputStream(spill.position(0)), 1 << 16);
                Bytes entry = new Bytes();
                for (long at = 0; at < spilled; ) {
                    int length = (int) Cursor.littleEndian(in.readNBytes(4), 0, 4);
                    in.readNBytes(entry.clear().reserve(length), 0, length);
                    visit(new Cursor(entry.array(), 0, length), gtid, visitor);
                    at += 4L + length;
                }
            } catch (IOException e) {
                throw noRoom(e);
            }
        }
        for (Cursor entries = new Cursor(tail.array(), 0, tail.size()); entries.hasMore(); ) {
            visit(entries.sized(), gtid, visitor);
        }
    }

    private void visit(Cursor entry, String gtid, Visitor visitor) {
        long mark = entry.fixed(2);
        if (mark == STATEMENT) {
            visitor.statement(statements.get((int) entry.fixed(4)));
        } else {
            LoggedRows rows = LoggedRows.read(entry);
            visitor.rows(
                    tables.get(rows.route()),
                    mark == 1,
                    new LoggedRows(0, rows.kind(), gtid, rows.epochMillis(), rows.body()));
        }
    }

    private static Refusal noRoom(IOException cause) {
        return new Refusal(
                "A large transaction cannot be held in " + System.getProperty("java.io.tmpdir") + ": " + cause
                        + "\nMake room there, or name another folder in JAVA_OPTS=-Djava.io.tmpdir=FOLDER.",
                cause);
    }

    /** Empties it. It can then hold the next transaction. */
    @Override
    public void close() {
        tables.clear();
        tableNumbers.clear();
        statements.clear();
        savepoints.clear();
        tail.clear();
        spilled = 0;
        if (spill != null) {
            try {
                spill.close();
                spill = null;
            } catch (IOException e) {
                throw noRoom(e);
            }
        }
    }
}
