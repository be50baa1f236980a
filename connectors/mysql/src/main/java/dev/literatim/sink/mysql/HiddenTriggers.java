package dev.literatim.sink.mysql;

import static java.util.stream.Collectors.joining;

import dev.literatim.net.MySqlGrants;
import dev.literatim.schema.TableName;
import dev.literatim.sink.sql.SchemaMismatch;
import dev.literatim.sink.sql.SqlSession;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Notices that a trigger has run, for a user who lacks the TRIGGER privilege and so is shown none. MariaDB counts the
 * triggers that a session runs. MySQL withholds a statement's optimizer trace if it ran another account's code, and a
 * trigger's definer must have the privilege.
 */
final class HiddenTriggers {
    private final SqlSession session;
    private final Map<String, Boolean> visible = new HashMap<>();
    private final List<TableName> watched = new ArrayList<>();
    private @Nullable MySqlGrants grants;
    private long before;

    HiddenTriggers(SqlSession session) {
        this.session = session;
    }

    boolean possibleIn(String database) {
        return !visible.computeIfAbsent(database, unused -> grants().allow("TRIGGER", database));
    }

    private MySqlGrants grants() {
        if (grants == null) {
            grants = new MySqlGrants(session.strings("SHOW GRANTS"));
        }
        return grants;
    }

    private boolean mariaDb() {
        return MySqlValues.versionOf(session).mariaDb();
    }

    /** Nothing may read information_schema between this and {@link #fired}, since its views have a definer too. */
    void watch(TableName table) {
        if (!possibleIn(table.database())) {
            return;
        }
        if (watched.isEmpty() && mariaDb()) {
            before = count();
        } else if (watched.isEmpty()) {
            session.execute(
                    "SET optimizer_trace = 'enabled=on', optimizer_trace_offset = 0, optimizer_trace_limit = 1000000, optimizer_trace_max_mem_size = 0");
        }
        watched.add(table);
    }

    private long count() {
        return session.query(
                        mariaDb()
                                ? "SHOW SESSION STATUS LIKE 'Executed_triggers'"
                                : "SELECT '', COUNT(*) FROM information_schema.optimizer_trace WHERE insufficient_privileges",
                        row -> row.getLong(2))
                .get(0);
    }

    /** Ends the watch. */
    List<SchemaMismatch> fired() {
        List<TableName> tables = List.copyOf(watched);
        watched.clear();
        if (tables.isEmpty()) {
            return List.of();
        }
        boolean fired = count() > before;
        if (!mariaDb()) {
            session.execute("SET optimizer_trace = 'enabled=off'");
        }
        return !fired
                ? List.of()
                : List.of(SchemaMismatch.attached(
                        tables.get(0),
                        (tables.size() > 1 ? "or one that was written with it " : "")
                                + "has a trigger that the job's user may not read, and that may change the rows",
                        "Drop it until the cut-over. If it is harmless, let the job see that: grant its user TRIGGER ON "
                                + tables.stream()
                                        .map(table -> session.dialect().quote(table.database()) + ".*")
                                        .distinct()
                                        .collect(joining(" and ON ")),
                        SchemaMismatch.Stops.WRITES));
    }
}
