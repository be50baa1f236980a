package dev.literatim.source.mysql.binlog;

import static java.util.stream.Collectors.joining;

import dev.literatim.capture.SourceSettings;
import dev.literatim.config.Endpoint;
import dev.literatim.position.Position;
import dev.literatim.query.SourceSql;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import dev.literatim.source.mysql.server.SourceConnection;
import dev.literatim.source.mysql.server.SourceError;
import dev.literatim.source.mysql.server.SourcePositions;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Gives a session a view of some tables at a position that is known exactly. */
public final class ExactSnapshots {
    private static final int TRIES_WITHOUT_LOCK = 200;

    /** After each so many tries for a moment without commits, one is made with the binlog's help. */
    private static final int QUIET_TRIES = 10;

    private static final Set<String> WITH_SNAPSHOTS = Set.of("innodb", "rocksdb");

    private ExactSnapshots() {}

    /** Whether the table's writers must wait for as long as it is read. */
    public static boolean needsLock(Table table) {
        return !WITH_SNAPSHOTS.contains(table.engine());
    }

    /**
     * Whether going back to a savepoint frees the tables' metadata locks, and keeps the snapshot. On MariaDB it frees
     * nothing while the binlog is on, and is itself logged.
     */
    public static boolean letsGoBySavepoint(SourceConnection source, List<Table> tables) {
        return !source.version().mariaDb() && tables.stream().noneMatch(ExactSnapshots::needsLock);
    }

    /** Returns the position. */
    public static Position open(SourceSettings settings, SourceConnection source, List<Table> tables) {
        Endpoint server = settings.server();
        if (tables.stream().anyMatch(ExactSnapshots::needsLock)) {
            lock(server, source, tables);
            return SourcePositions.atLeastVisible(source);
        }
        for (int tries = 0; tries < TRIES_WITHOUT_LOCK; tries++) {
            Optional<Position> position =
                    tries % QUIET_TRIES == QUIET_TRIES - 1 && !source.version().mariaDb()
                            ? SnapshotLocator.tryOpen(settings, source, tables)
                            : SourcePositions.tryExactSnapshot(source);
            if (position.isPresent()) {
                return position.get();
            }
        }
        // While no one can write to these tables, every position of the moment is exact for them.
        try (SourceConnection side = SourceConnection.open(server)) {
            lock(server, side, tables);
            SourcePositions.openSnapshot(source);
            return SourcePositions.atLeastVisible(side);
        }
    }

    /** Ends the snapshot and lets go of the tables. */
    public static void release(SourceConnection source) {
        source.execute("COMMIT");
        source.execute("UNLOCK TABLES");
    }

    public static void lock(Endpoint server, SourceConnection connection, List<Table> tables) {
        try {
            // The source's own writers queue behind a lock that is waiting.
            connection.execute("SET lock_wait_timeout = 3");
            connection.execute("LOCK TABLES "
                    + tables.stream()
                            .map(table -> SourceSql.name(table.name()) + " READ")
                            .collect(joining(", ")));
            connection.execute("SET lock_wait_timeout = DEFAULT");
        } catch (SourceError e) {
            TableName first = tables.get(0).name();
            throw !e.denied()
                    ? e
                    : new Refusal(
                                    "%s must be read at an exact position, and the source offers none without a lock on it.%nRun there: GRANT LOCK TABLES ON %s.* TO %s;"
                                            .formatted(
                                                    first,
                                                    SourceSql.name(first.database()),
                                                    SourceSql.name(server.user())),
                                    e)
                            .about(first);
        }
    }
}
