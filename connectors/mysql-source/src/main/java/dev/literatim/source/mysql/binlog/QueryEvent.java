package dev.literatim.source.mysql.binlog;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.bytes.Zlib;
import dev.literatim.ddl.Ddl;
import dev.literatim.ddl.Session;
import dev.literatim.ddl.Statement;
import dev.literatim.query.SourceCharacterSets;
import dev.literatim.schema.Collation;
import dev.literatim.schema.ServerVersion;
import dev.literatim.source.mysql.server.Definitions;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A logged statement with the settings that it ran under, which the event holds as a list of status variables. */
final class QueryEvent {
    private static final byte[] BEGIN = "BEGIN".getBytes(US_ASCII);
    private static final int LOAD_QUERY_EXTRA = 13;
    private static final int TOO_MANY_DATABASES = 254;
    private static final long MARIADB_EXPLICIT_TIMESTAMPS = 1 << 24;

    private final Cursor status;
    private final String database;
    private final byte[] sql;
    private final int error;
    private final long session;

    private long options;
    private long sqlMode;
    private int clientCollation;
    private int connectionCollation;
    private int serverCollation;
    private int utf8mb4Collation;
    private boolean explicitTimestamps;
    private @Nullable String timeZone;
    private @Nullable List<String> databasesWritten;

    QueryEvent(Event event) {
        Cursor body = event.body();
        session = body.fixed(4);
        body.take(4);
        int databaseLength = body.u8();
        error = (int) body.fixed(2);
        long statusLength = body.fixed(2);
        body.take(event.type() == EventType.LOAD_QUERY ? LOAD_QUERY_EXTRA : 0);
        status = body.slice(statusLength);
        database = body.utf8(databaseLength);
        body.take(1);
        if (event.type() == EventType.COMPRESSED_QUERY) {
            Bytes inflated = new Bytes();
            Zlib.inflate(body, inflated);
            sql = inflated.toArray();
        } else {
            sql = body.rest();
        }
    }

    /** Passes over the header, the status variables and the default database. */
    static void skipToText(Cursor body) {
        body.take(8);
        int databaseLength = body.u8();
        body.take(2);
        body.take(body.fixed(2) + databaseLength + 1);
    }

    Statement parse(ServerVersion server, SourceCharacterSets charsets, boolean foldsNames) {
        if (Arrays.equals(sql, BEGIN)) {
            return new Statement.WithinTransaction();
        }
        readStatus();
        if (databasesWritten != null) {
            databasesWritten = databasesWritten.stream()
                    .map(name -> Definitions.fold(name, foldsNames))
                    .toList();
        }
        Collation usual = Collation.named("utf8mb4_general_ci");
        return Ddl.parse(
                sql,
                new Session(
                        server,
                        charsets,
                        Definitions.fold(database, foldsNames),
                        sqlMode,
                        charsets.collation(clientCollation).orElse(usual).charset(),
                        charsets.collation(connectionCollation).orElse(usual).charset(),
                        charsets.collation(serverCollation).orElse(usual),
                        charsets.collation(utf8mb4Collation).orElse(null),
                        timeZone,
                        server.mariaDb() ? (options & MARIADB_EXPLICIT_TIMESTAMPS) != 0 : explicitTimestamps,
                        foldsNames));
    }

    /** The statement failed on the source, and was logged for what it had done by then. */
    boolean failed() {
        return error != 0;
    }

    /**
     * After {@link #parse}: every database that MySQL says the statement used; null on MariaDB, and if they were too
     * many.
     */
    @Nullable
    List<String> databasesWritten() {
        return databasesWritten;
    }

    // The variables state no lengths. Servers add new ones at the end, so reading stops at the first that is unknown.
    private void readStatus() {
        while (status.hasMore()) {
            switch (status.u8()) {
                case 0 -> options = status.fixed(4);
                case 1 -> sqlMode = status.fixed(8);
                case 3, 10 -> status.take(4);
                case 4 -> {
                    clientCollation = (int) status.fixed(2);
                    connectionCollation = (int) status.fixed(2);
                    serverCollation = (int) status.fixed(2);
                }
                case 5 -> timeZone = status.utf8(status.u8());
                case 6 -> status.take(status.u8());
                case 7, 8 -> status.take(2);
                case 9, 17 -> status.take(8);
                case 11 -> {
                    status.take(status.u8());
                    status.take(status.u8());
                }
                case 12 -> databasesWritten = readDatabases();
                case 13 -> status.take(3);
                case 16 -> explicitTimestamps = status.u8() != 0;
                case 18 -> utf8mb4Collation = (int) status.fixed(2);
                default -> status.take(status.remaining());
            }
        }
    }

    private @Nullable List<String> readDatabases() {
        int count = status.u8();
        if (count == TOO_MANY_DATABASES) {
            return null;
        }
        List<String> names = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            Bytes name = new Bytes();
            for (int b = status.u8(); b != 0; b = status.u8()) {
                name.put(b);
            }
            names.add(name.toString());
        }
        return names;
    }

    /** In no particular character set, so only its keywords can be relied on. */
    String text() {
        return new String(sql, StandardCharsets.ISO_8859_1);
    }

    /** The id of the connection that ran it. */
    long session() {
        return session;
    }
}
