package dev.literatim.sink.sql;

import static java.util.Objects.requireNonNull;

import dev.literatim.compare.TargetRejection;
import dev.literatim.config.Endpoint;
import dev.literatim.config.Password;
import dev.literatim.net.WatchedSocket;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.RetriableException;
import dev.literatim.schema.TableName;
import java.io.IOException;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * One connection to a SQL target, always inside a transaction. The provider is asked for it only once, because it would
 * replace a lost connection in silence, and the open transaction with it.
 */
public final class SqlSession implements AutoCloseable {
    private static final int LONGEST_ANSWER = 600;
    private static final int PROBE_MILLIS = 5000;

    /** The most bytes of lines that may be held twice. */
    public static final int MOST_COPIED = 12 << 20;

    private final Endpoint server;
    private Dialect dialect;
    private final Connection connection;
    private final LockRetry lockRetry;
    private Inspector inspector;
    private @Nullable Long id;
    private StatementBatch batch = new StatementBatch();
    private final AsyncLoader loader = new AsyncLoader();
    private final AtomicReference<@Nullable WatchedSocket> socket = new AtomicReference<>();

    @FunctionalInterface
    public interface Work<T extends @Nullable Object> {
        T run(Connection connection) throws SQLException, IOException;
    }

    @FunctionalInterface
    public interface Loading {
        void run(Connection connection, byte[] lines) throws SQLException;
    }

    @FunctionalInterface
    public interface RowMapper<T> {
        T map(ResultSet row) throws SQLException;
    }

    /** A rejection, with what kind it is. */
    public static final class Rejected extends TargetRejection {
        private static final long serialVersionUID = 1;

        private final Rejection kind;

        Rejected(String message, String answer, Rejection kind, Throwable cause) {
            super(message, answer, cause);
            this.kind = kind;
            if (kind == Rejection.RESOURCES || kind == Rejection.SETTING) {
                aboutPipeline();
            }
        }

        public Rejection kind() {
            return kind;
        }
    }

    SqlSession(Endpoint server, Dialect dialect) {
        this.server = server;
        this.dialect = dialect;
        lockRetry = new LockRetry(dialect.lockWaits(this));
        inspector = dialect.inspector(this);
        connection = WatchedSocket.catching(socket, () -> Connecting.to(server, dialect));
        try {
            call("name its session", open -> {
                dialect.sessions().requireUnshared(open, () -> Connecting.to(server, dialect), server);
                return true;
            });
            // Early, since a setting such as sql_select_limit can keep any query from being answered.
            dialect.pinSettings(this);
            watch();
            call("begin a transaction", open -> {
                open.setAutoCommit(false);
                return true;
            });
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    private void watch() {
        id = findId();
        WatchedSocket watched = socket.get();
        if (watched != null) {
            id().map(dialect.sessions()::working).ifPresent(working -> watched.watch(() -> hasRowsElsewhere(working)));
        }
    }

    /** Behind some proxies a session cannot be found by its id. Then there is none, and silence is left to TCP. */
    Optional<Long> id() {
        return Optional.ofNullable(id);
    }

    private @Nullable Long findId() {
        long own = Long.parseLong(strings(dialect.sessions().ownId()).get(0));
        return strings(dialect.sessions().working(own)).isEmpty() ? null : own;
    }

    /**
     * Has the server end a session, which closing its socket does not do in the middle of a statement. Any thread may
     * call it.
     */
    void endFromOutside(long session) {
        try (Connection other = Connecting.to(server, dialect);
                Statement statement = plain(other)) {
            other.setNetworkTimeout(Runnable::run, PROBE_MILLIS);
            statement.execute(dialect.sessions().end(session));
        } catch (SQLException | RetriableException | Refusal e) {
            // The statement then runs to its end.
        }
    }

    private boolean hasRowsElsewhere(String query) {
        try (Connection other = Connecting.to(server, dialect);
                Statement statement = plain(other)) {
            other.setNetworkTimeout(Runnable::run, PROBE_MILLIS);
            return statement.executeQuery(query).next();
        } catch (SQLException | RetriableException | Refusal e) {
            return e instanceof Refusal
                    || Password.wasLacking(e)
                    || (e.getCause() instanceof SQLException failure
                            && dialect.sessions().full(failure));
        }
    }

    /** Whatever has been made from the former dialect goes on with that. */
    void use(Dialect changed) {
        dialect = changed;
        inspector = changed.inspector(this);
    }

    /** All DDL is to be run through this. */
    public LockRetry lockRetry() {
        return lockRetry;
    }

    public Inspector inspector() {
        return inspector;
    }

    public Dialect dialect() {
        return dialect;
    }

    /** The purpose reads on from "The target refused to". */
    public <T extends @Nullable Object> T call(String purpose, Work<T> work) {
        sendWaiting();
        return now(purpose, work);
    }

    /**
     * Loads lines without waiting for the server, unless they are too many to copy. Whatever this session does next
     * waits, and throws any failure.
     */
    public void load(PhysicalTable place, byte[] lines, int length, Loading loading) {
        loader.finish();
        StatementBatch taken = takeBatch();
        boolean oversize = length > MOST_COPIED;
        byte[] own = oversize ? lines : Arrays.copyOf(lines, length);
        loader.start(
                () -> {
                    send(taken);
                    Refusal.withinTarget(
                            List.of(place.table().name()),
                            () -> now("take rows for " + place.name(), open -> {
                                loading.run(open, own);
                                return true;
                            }));
                },
                taken::report);
        if (oversize) {
            loader.finish();
        }
    }

    private <T extends @Nullable Object> T now(String purpose, Work<T> work) {
        try {
            return work.run(connection);
        } catch (IOException e) {
            throw new RetriableException(
                    "The connection to the target at " + server + " was lost: " + e.getMessage(), e);
        } catch (SQLException e) {
            if (Optional.ofNullable(socket.get())
                    .filter(WatchedSocket::wentSilent)
                    .isPresent()) {
                throw new RetriableException("The connection to the target at " + server + " went silent.", e);
            }
            if (dialect.passes(e)) {
                throw new RetriableException("The target at " + server + " could not " + purpose + ": " + answer(e), e);
            }
            throw new Rejected(
                    "The target at " + server + " refused to " + purpose + ": " + answer(e)
                            + "\nNothing has been lost. " + dialect.rejection(e).remedy(),
                    answer(e),
                    dialect.rejection(e),
                    e);
        }
    }

    static String answer(Exception failure) {
        Throwable told = failure instanceof BatchUpdateException batch && batch.getNextException() != null
                ? batch.getNextException()
                : failure;
        return abridged(String.valueOf(told.getMessage()).replaceFirst("^\\(conn=\\d+\\) ", ""), LONGEST_ANSWER);
    }

    private static String abridged(String text, int most) {
        return text.length() > most ? text.substring(0, most) + "…" : text;
    }

    private static String running(String sql) {
        return "run " + abridged(sql, 200);
    }

    /** Runs SQL as it stands. Returns the rows that it changed. */
    public long execute(String sql) {
        return execute(running(sql), sql);
    }

    public long execute(String purpose, String sql) {
        return call(purpose, open -> {
            try (Statement statement = plain(open)) {
                statement.execute(sql);
                return (long) statement.getUpdateCount();
            }
        });
    }

    /**
     * Has the statements run before whatever this session does next, in one round trip with others. The consumer gets
     * the rows that they changed.
     */
    public void later(String purpose, List<String> statements, LongConsumer changed) {
        later(purpose, List.of(), statements, changed);
    }

    /** For statements that write the rows of one table. */
    public void later(String doing, PhysicalTable place, List<String> statements, LongConsumer changed) {
        later(doing + " " + place.name(), List.of(place.table().name()), statements, changed);
    }

    private void later(String purpose, List<TableName> tables, List<String> statements, LongConsumer changed) {
        batch.add(purpose, tables, statements, changed);
        if (batch.full()) {
            sendWaiting();
        }
    }

    /** Runs what has been put off, and throws any failure. */
    void sendWaiting() {
        loader.finish();
        StatementBatch taken = takeBatch();
        send(taken);
        taken.report();
    }

    private StatementBatch takeBatch() {
        StatementBatch taken = batch;
        batch = new StatementBatch();
        return taken;
    }

    private void send(StatementBatch statements) {
        if (!statements.isEmpty()) {
            try {
                now(statements.purpose(), open -> {
                    statements.send(open);
                    return true;
                });
            } catch (Rejected rejected) {
                throw rejected.aboutTarget(statements.failed(rejected.getCause()));
            }
        }
    }

    public static Statement plain(Connection open) throws SQLException {
        Statement statement = open.createStatement();
        statement.setEscapeProcessing(false);
        return statement;
    }

    public int update(String sql, @Nullable Object... parameters) {
        return call(running(sql), open -> {
            try (PreparedStatement statement = prepare(open, sql, parameters)) {
                return statement.executeUpdate();
            }
        });
    }

    public <T> List<T> query(String sql, RowMapper<T> mapper, @Nullable Object... parameters) {
        return call(running(sql), open -> {
            try (Statement statement = parameters.length == 0 ? plain(open) : prepare(open, sql, parameters);
                    ResultSet rows = statement instanceof PreparedStatement prepared
                            ? prepared.executeQuery()
                            : statement.executeQuery(sql)) {
                List<T> mapped = new ArrayList<>();
                while (rows.next()) {
                    mapped.add(mapper.map(rows));
                }
                return mapped;
            }
        });
    }

    /** The first column of each row. */
    public List<String> strings(String sql, @Nullable Object... parameters) {
        return query(sql, row -> row.getString(1), parameters);
    }

    private static PreparedStatement prepare(Connection open, String sql, @Nullable Object... parameters)
            throws SQLException {
        PreparedStatement statement = open.prepareStatement(sql);
        for (int i = 0; i < parameters.length; i++) {
            statement.setObject(i + 1, parameters[i]);
        }
        return statement;
    }

    public void commit() {
        call("commit", open -> {
            open.commit();
            return true;
        });
    }

    /** Forgets the work that has not been sent or answered, ahead of a rollback. */
    public void discardWaiting() {
        loader.discard();
        batch = new StatementBatch();
    }

    public void rollBack() {
        discardWaiting();
        call("roll back", open -> {
            open.rollback();
            return true;
        });
    }

    /** As {@link #close}, from any thread, and without waiting for a statement. */
    void abort() {
        loader.close();
        try {
            requireNonNull(socket.get()).close();
        } catch (IOException e) {
            // The session is over either way.
        }
    }

    /** Whatever is not committed is lost. */
    @Override
    public void close() {
        if (loader.unfinished()) {
            abort();
        }
        loader.close();
        try {
            connection.close();
        } catch (SQLException e) {
            // The server rolls back when the connection ends, however it ends.
        }
    }
}
