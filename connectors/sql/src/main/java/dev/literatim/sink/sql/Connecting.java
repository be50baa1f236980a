package dev.literatim.sink.sql;

import dev.literatim.config.Endpoint;
import dev.literatim.config.Tls;
import dev.literatim.config.TlsRefusals;
import dev.literatim.config.Trust;
import dev.literatim.net.WatchedSocket;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.RetriableException;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.security.GeneralSecurityException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import javax.net.ssl.SSLException;
import org.apache.flink.connector.jdbc.datasource.connections.SimpleJdbcConnectionProvider;

/** Opens a connection to a SQL target, and words what goes wrong with that. */
final class Connecting {
    private Connecting() {}

    static Connection to(Endpoint server, Dialect dialect) {
        requireFiles(server.tls());
        String password = server.password().read();
        try {
            return new SimpleJdbcConnectionProvider(dialect.connectionOptions(server)
                            .withPassword(password)
                            .withProperty("socketFactory", WatchedSocket.Factory.class.getName())
                            .build())
                    .getOrEstablishConnection();
        } catch (SQLException | ClassNotFoundException e) {
            TlsRefusals refusals = new TlsRefusals("target", server);
            if (e instanceof SQLException failure && dialect.lacksTls(failure)) {
                if (server.tls().mode() == Tls.Mode.PREFERRED) {
                    return to(server.withoutTls(), dialect);
                }
                // The rules of a server that has TLS may turn this user away for another reason.
                throw failure.getSQLState().startsWith("28") ? failed(server, dialect, e) : refusals.notOffered();
            }
            if (e instanceof SQLException failure) {
                dialect.withheldPassword(failure, refusals).ifPresent(refusal -> {
                    throw refusal;
                });
            }
            throw refusals.ofCertificate(e)
                    .map(RuntimeException.class::cast)
                    .orElseGet(() -> failed(server, dialect, e));
        } finally {
            deregisterDrivers();
        }
    }

    /**
     * A driver registers itself when it is loaded, and would then keep a cancelled job's classes in a cluster for good.
     */
    private static void deregisterDrivers() {
        ClassLoader own = Connecting.class.getClassLoader();
        for (java.sql.Driver driver : DriverManager.drivers().toList()) {
            if (own.equals(driver.getClass().getClassLoader()) && !own.equals(ClassLoader.getSystemClassLoader())) {
                try {
                    DriverManager.deregisterDriver(driver);
                } catch (SQLException e) {
                    throw new IllegalStateException(e);
                }
            }
        }
    }

    /** The drivers report a file that cannot be read as a broken connection, which would be retried. */
    private static void requireFiles(Tls tls) {
        tls.keys("--target");
        if (tls.authority() != null) {
            Trust.managers(tls, "--target");
        }
    }

    private static RuntimeException failed(Endpoint server, Dialect dialect, Exception failure) {
        Throwable root = failure;
        while (root.getCause() != null) {
            root = root.getCause();
        }
        String why = root instanceof UnknownHostException
                ? "there is no such host"
                : root instanceof SocketException ? String.valueOf(root.getMessage()) : SqlSession.answer(failure);
        String message = "Cannot connect to the target at " + server + ": " + why.replaceFirst("\\.$", "") + ".\n";
        // PgBouncer gives every error of its own the state of a broken connection.
        boolean loginRefused = failure instanceof SQLException sql
                && (String.valueOf(sql.getSQLState()).startsWith("28") || why.contains("authentication failed"));
        if (failure instanceof SQLException sql
                && dialect.passes(sql)
                && !loginRefused
                && !(root instanceof GeneralSecurityException)
                && !(root instanceof SSLException)) {
            return new RetriableException(
                    message + "Check the host and port in --target, and that the server is running."
                            + (why.contains("attempt timed out")
                                    ? " Behind PgBouncer, the pool may be full: raise pool_size."
                                    : new TlsRefusals("target", server).hangUpHint()),
                    failure);
        }
        String remedy = "Check the user, password, database and TLS settings in --target. "
                + new TlsRefusals("target", server).clientCertificateHint();
        return loginRefused
                ? server.password().refused(message + remedy, failure)
                : new Refusal(message + remedy, failure);
    }
}
