package dev.literatim.sink.postgres;

import static java.util.stream.Collectors.joining;

import dev.literatim.schema.TableName;
import dev.literatim.sink.sql.LockWaits;
import dev.literatim.sink.sql.SqlSession;
import java.sql.SQLException;

/** Each try has a savepoint, since going back to one releases the locks that were taken after it. */
final class PostgresLockWaits implements LockWaits {
    /** Autovacuum gives way only to a session that has waited for deadlock_timeout, which is a second by default. */
    private static final String BRIEFLY = "SET LOCAL lock_timeout = 1500";

    private static final String RELEASE = "RELEASE SAVEPOINT literatim_ddl";

    private final SqlSession session;
    private int open;

    PostgresLockWaits(SqlSession session) {
        this.session = session;
    }

    @Override
    public boolean transactional() {
        return true;
    }

    @Override
    public void begin() {
        // A table cannot be altered while checks of its deferred constraints are waiting.
        session.execute(
                "check its deferred constraints", "SET CONSTRAINTS ALL IMMEDIATE; SAVEPOINT literatim_ddl; " + BRIEFLY);
        open++;
    }

    @Override
    public void end() {
        session.execute(RELEASE + (--open == 0 ? "; SET LOCAL lock_timeout = 0" : ""));
    }

    @Override
    public void undo() {
        open--;
        session.discardWaiting();
        session.execute("ROLLBACK TO SAVEPOINT literatim_ddl; " + RELEASE);
    }

    @Override
    public boolean timedOut(SQLException failure) {
        return "55P03".equals(failure.getSQLState());
    }

    @Override
    public boolean shutsOutReaders() {
        // Indexes are passed over: a new one is locked so too, and nobody else can see it yet.
        return !session.strings(
                        "SELECT l.pid FROM pg_locks l LEFT JOIN pg_class c ON c.oid = l.relation WHERE l.pid = pg_backend_pid()"
                                + " AND l.locktype = 'relation' AND l.mode = 'AccessExclusiveLock' AND c.relkind IS DISTINCT FROM 'i'")
                .isEmpty();
    }

    @Override
    public boolean holdsOthersUp() {
        session.execute("SELECT pg_stat_clear_snapshot()");
        return !session.strings(
                        "SELECT pid FROM pg_locks JOIN pg_stat_activity USING (pid) WHERE NOT granted"
                                + " AND application_name NOT LIKE 'literatim%' AND pg_backend_pid() = ANY (pg_blocking_pids(pid))")
                .isEmpty();
    }

    @Override
    public String holders(String statement) {
        record Holder(String pid, TableName table) {}
        String pids = session
                .query(
                        "SELECT l.pid, n.nspname, c.relname FROM pg_locks l JOIN pg_class c ON c.oid = l.relation JOIN pg_namespace n ON n.oid = c.relnamespace"
                                + " JOIN pg_database d ON d.oid = l.database WHERE d.datname = current_database() AND l.granted AND l.pid <> pg_backend_pid()",
                        row -> new Holder(row.getString(1), new TableName(row.getString(2), row.getString(3))))
                .stream()
                .filter(holder -> statement.contains(session.dialect().quote(holder.table())))
                .map(Holder::pid)
                .distinct()
                .collect(joining(", "));
        return pids.isEmpty() ? "pg_locks shows who has it." : "The table is in use by pid " + pids + ".";
    }
}
