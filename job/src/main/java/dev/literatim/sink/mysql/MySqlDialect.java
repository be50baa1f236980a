package dev.literatim.sink.mysql;

import static java.util.stream.Collectors.joining;

import dev.literatim.config.Endpoint;
import dev.literatim.config.Tls;
import dev.literatim.delivery.Ledger;
import dev.literatim.encode.MySqlFormat;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.DataType;
import dev.literatim.sink.sql.ControlTable;
import dev.literatim.sink.sql.Dialect;
import dev.literatim.sink.sql.Finishing;
import dev.literatim.sink.sql.Sessions;
import dev.literatim.sink.sql.SqlSession;
import dev.literatim.sink.sql.TargetRows;
import dev.literatim.sink.sql.TargetTables;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.connector.jdbc.JdbcConnectionOptions;

/** How to reach MySQL or MariaDB, and how to spell names for them. */
public record MySqlDialect(@Override MySqlFormat format) implements Dialect {
    /** Too many connections, shutdown, lock waits and deadlocks, and killed sessions. */
    private static final Set<Integer> PASSING = Set.of(1040, 1053, 1203, 1205, 1213, 1317, 1927, 4031);

    private static final int PACKET_TOO_LARGE = 1153;

    @Override
    public JdbcConnectionOptions.JdbcConnectionOptionsBuilder connectionOptions(Endpoint server) {
        String mode =
                switch (server.tls().mode()) {
                    case DISABLED, FALLEN_BACK -> "disable";
                    case PREFERRED, REQUIRED -> "trust";
                    case VERIFY_CA, VERIFY_IDENTITY, VERIFY_LISTED_NAMES -> "verify-ca";
                };
        var options = new JdbcConnectionOptions.JdbcConnectionOptionsBuilder()
                .withUrl("jdbc:mariadb://" + server + "/")
                .withDriverName(org.mariadb.jdbc.Driver.class.getName())
                .withUsername(server.user())
                .withPassword(server.password())
                .withProperty("connectTimeout", "5000")
                .withProperty("allowLocalInfile", "true")
                .withProperty("allowPublicKeyRetrieval", String.valueOf(server.trustsPlainText()))
                .withProperty("sslMode", mode);
        if (server.tls().mode().verifies()) {
            options.withProperty("tlsSocketType", MySqlTls.TYPE);
            server.tls().asProperties().forEach(options::withProperty);
        } else if (server.tls().mode() == Tls.Mode.FALLEN_BACK) {
            options.withProperty("restrictedAuth", "mysql_native_password,caching_sha2_password,client_ed25519,parsec");
        }
        return options;
    }

    @Override
    public boolean lacksTls(SQLException failure) {
        return String.valueOf(failure.getMessage()).contains("ssl not enabled in the server");
    }

    @Override
    public boolean withheldPassword(SQLException failure) {
        String message = String.valueOf(failure.getMessage());
        return message.contains("RSA public key is not available") || message.contains("restrictedAuth");
    }

    @Override
    public List<String> sessionSettings() {
        // Strict, but open to the dates that a lax source can hold.
        return List.of(
                "SET NAMES utf8mb4, sql_mode = 'STRICT_TRANS_TABLES,ALLOW_INVALID_DATES,NO_AUTO_VALUE_ON_ZERO,NO_ENGINE_SUBSTITUTION', time_zone = '+00:00',"
                        + " foreign_key_checks = 0, sql_safe_updates = 0, sql_select_limit = 18446744073709551615, wait_timeout = 604800"
                        + " /*!50700 , explicit_defaults_for_timestamp = 1 */ /*M!101000 , explicit_defaults_for_timestamp = 1 */ ",
                "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED");
    }

    @Override
    public List<String> bulkSettings() {
        return List.of();
    }

    @Override
    public boolean passes(SQLException failure) {
        if (failure.getErrorCode() == PACKET_TOO_LARGE
                || String.valueOf(failure.getMessage()).contains("max_allowed_packet")) {
            return false;
        }
        return PASSING.contains(failure.getErrorCode())
                || String.valueOf(failure.getSQLState()).startsWith("08")
                || failure.getCause() instanceof IOException
                || (failure.getCause() instanceof SQLException cause && passes(cause));
    }

    @Override
    public String adapt(String name) {
        return name;
    }

    @Override
    public String quote(String name) {
        return "`" + name.replace("`", "``") + "`";
    }

    @Override
    public String text(String value) {
        return "'" + value.replace("\\", "\\\\").replace("'", "''").replace("\0", "\\0") + "'";
    }

    @Override
    public String controlType(ControlTable.Type type) {
        return switch (type) {
            case NAME -> "VARCHAR(100)";
            case NUMBER -> "BIGINT";
            case TEXT -> "LONGTEXT";
            case BYTES -> "LONGBLOB";
        };
    }

    @Override
    public String tableOptions() {
        return " ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin";
    }

    @Override
    public String shareLock() {
        return " LOCK IN SHARE MODE";
    }

    @Override
    public String orUpdate(List<String> key, List<String> columns) {
        return " ON DUPLICATE KEY UPDATE "
                + columns.stream()
                        .map(column -> column + " = VALUES(" + column + ")")
                        .collect(joining(", "));
    }

    @Override
    public Optional<String> identityQuery() {
        return Optional.of(Ledger.MYSQL_IDENTITY);
    }

    @Override
    public Sessions sessions() {
        return new MySqlSessions();
    }

    @Override
    public Finishing finishing(SqlSession session) {
        return new MySqlFinishing(session);
    }

    @Override
    public TargetRows rows(SqlSession session) {
        return new MySqlRows(session, new MySqlValues(session));
    }

    @Override
    public TargetTables tables(SqlSession session, String pipelineTag) {
        return new MySqlTables(session, pipelineTag);
    }

    @Override
    public String product() {
        return "MySQL";
    }

    @Override
    public boolean comparesAsSpelled(ColumnType type) {
        return !Set.of(DataType.Family.TEXT, DataType.Family.FLOAT, DataType.Family.DOUBLE)
                .contains(type.family());
    }
}
