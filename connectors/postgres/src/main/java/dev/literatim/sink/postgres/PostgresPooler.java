package dev.literatim.sink.postgres;

import dev.literatim.config.Endpoint;
import dev.literatim.schema.Refusal;
import dev.literatim.sink.sql.SqlSession;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.postgresql.PGConnection;

/**
 * Finds a pooler in transaction or statement mode. Behind one, the job's settings would be missing from its own
 * transactions and turn up in the application's, and a takeover could not tell the writers' sessions from others.
 *
 * <p>No pooler tells a client its mode, so two connections take turns and see which server sessions they get.
 */
final class PostgresPooler {
    /** A pool gives out the session that came back last, or else each in turn. Either shows within these. */
    private static final List<Integer> TURNS = List.of(0, 0, 1, 1, 0, 1, 0, 0);

    private PostgresPooler() {}

    static void requireSessionMode(Connection own, Supplier<Connection> another, Endpoint server) throws SQLException {
        // A pooler makes up the process id that it tells a client at the login.
        if (process(own) != own.unwrap(PGConnection.class).getBackendPID() && shares(own, another)) {
            throw new Refusal(
                    "The target at " + server
                            + " is behind PgBouncer or another pooler in transaction or statement mode, and the job needs sessions of its own."
                            + "\nIn --target, name PostgreSQL's own host and port. Or give the job's user or database pool_mode=session in PgBouncer.");
        }
    }

    /** One at a time, so that a pool needs only one session to spare. */
    private static synchronized boolean shares(Connection own, Supplier<Connection> another) throws SQLException {
        try (Connection other = another.get()) {
            List<Connection> clients = List.of(own, other);
            Map<Integer, Integer> clientOfProcess = new HashMap<>();
            for (int turn : TURNS) {
                int client = clientOfProcess.computeIfAbsent(process(clients.get(turn)), unused -> turn);
                if (client != turn) {
                    return true;
                }
            }
            return clientOfProcess.size() > clients.size();
        }
    }

    /** Some proxies, such as Amazon's RDS Proxy, share a session only until its client sets something. */
    private static int process(Connection client) throws SQLException {
        try (Statement statement = SqlSession.plain(client)) {
            statement.execute("SELECT pg_catalog.pg_backend_pid(); SET literatim.seen = on");
            ResultSet row = statement.getResultSet();
            row.next();
            return row.getInt(1);
        }
    }
}
