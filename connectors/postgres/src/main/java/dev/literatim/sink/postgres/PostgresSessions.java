package dev.literatim.sink.postgres;

import dev.literatim.config.Endpoint;
import dev.literatim.sink.sql.Sessions;
import dev.literatim.sink.sql.SqlSession;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Supplier;

/** A writer's mark is its application name, which also tells an administrator what the session is. */
final class PostgresSessions implements Sessions {
    @Override
    public String ownId() {
        return "SELECT pg_backend_pid()";
    }

    @Override
    public String server() {
        return "SELECT extract(epoch FROM pg_postmaster_start_time())::text";
    }

    @Override
    public String tryWriting(String table) {
        return "DO $$BEGIN IF current_setting('transaction_read_only') = 'on' THEN RAISE read_only_sql_transaction USING MESSAGE = 'it is read-only'; END IF; END$$";
    }

    @Override
    public String working(long id) {
        return "SELECT pid FROM pg_stat_activity WHERE pid = " + id
                + " AND state NOT LIKE 'idle%' AND wait_event_type IS DISTINCT FROM 'Client'";
    }

    @Override
    public boolean full(SQLException failure) {
        return "53300".equals(failure.getSQLState());
    }

    @Override
    public void enlist(SqlSession session, String pipelineTag) {
        session.strings("SELECT set_config('application_name', ?, false)", mark(pipelineTag));
    }

    @Override
    public List<String> enlisted(SqlSession session, String pipelineTag) {
        return session.strings(
                "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND application_name = ?",
                mark(pipelineTag));
    }

    private static String mark(String pipelineTag) {
        return "literatim writer " + pipelineTag;
    }

    @Override
    public String end(long id) {
        return "SELECT pg_terminate_backend(" + id + ")";
    }

    @Override
    public void requireUnshared(Connection own, Supplier<Connection> another, Endpoint server) throws SQLException {
        PostgresPooler.requireSessionMode(own, another, server);
    }
}
