package dev.literatim.sink.mysql;

import static java.util.stream.Collectors.joining;

import dev.literatim.compare.Reading;
import dev.literatim.compare.SourceCells;
import dev.literatim.config.Endpoint;
import dev.literatim.config.TlsRefusals;
import dev.literatim.connector.Formula;
import dev.literatim.encode.MySqlFormat;
import dev.literatim.net.ServerIdentity;
import dev.literatim.query.SourceSql;
import dev.literatim.schema.Column;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.DataType;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.Table;
import dev.literatim.sink.sql.ControlTable;
import dev.literatim.sink.sql.Dialect;
import dev.literatim.sink.sql.Inspector;
import dev.literatim.sink.sql.LockWaits;
import dev.literatim.sink.sql.Rejection;
import dev.literatim.sink.sql.Sessions;
import dev.literatim.sink.sql.SqlFinishing;
import dev.literatim.sink.sql.SqlReview;
import dev.literatim.sink.sql.SqlSession;
import dev.literatim.sink.sql.TargetRows;
import dev.literatim.sink.sql.TargetTables;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.connector.jdbc.JdbcConnectionOptions;
import org.jspecify.annotations.Nullable;

/** How to reach MySQL or MariaDB, and how to spell names for them. */
record MySqlDialect(@Override MySqlFormat format) implements Dialect {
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
                .withProperty("connectTimeout", "5000")
                .withProperty("allowLocalInfile", "true")
                .withProperty("allowPublicKeyRetrieval", String.valueOf(server.trustsPlainText()))
                .withProperty("sslMode", mode);
        if (server.tls().needsOwnSockets()) {
            options.withProperty("tlsSocketType", MySqlTls.TYPE);
            server.tls().asProperties().forEach(options::withProperty);
        }
        if (!server.allowsClearPassword()) {
            options.withProperty(
                    "restrictedAuth",
                    "mysql_native_password,caching_sha2_password,client_ed25519,parsec,auth_gssapi_client");
        }
        return options;
    }

    @Override
    public boolean lacksTls(SQLException failure) {
        return String.valueOf(failure.getMessage()).contains("ssl not enabled in the server");
    }

    @Override
    public Optional<Refusal> withheldPassword(SQLException failure, TlsRefusals refusals) {
        String message = String.valueOf(failure.getMessage());
        if (message.contains("RSA public key is not available")) {
            return Optional.of(refusals.passwordUnderUncheckedKey());
        }
        return message.contains("restrictedAuth") || message.contains("Cannot use authentication plugin")
                ? Optional.of(refusals.passwordInClear())
                : Optional.empty();
    }

    @Override
    public void pinSettings(SqlSession session) {
        MySqlSettings.pin(session);
    }

    @Override
    public Rejection rejection(SQLException failure) {
        return MySqlErrors.kind(failure);
    }

    @Override
    public Inspector inspector(SqlSession session) {
        return new MySqlInspector(session);
    }

    @Override
    public LockWaits lockWaits(SqlSession session) {
        return new MySqlLockWaits(session);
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
                || MySqlErrors.readOnly(failure)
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
    public List<String> keepingOthers(Table table, Collection<Column> assigned) {
        // ON UPDATE CURRENT_TIMESTAMP passes over a column that is assigned, even to itself.
        return table.columns().stream()
                .filter(column -> column.type().base() == DataType.TIMESTAMP
                        || column.type().base() == DataType.DATETIME)
                .filter(column -> !assigned.contains(column))
                .map(column -> quote(column) + " = " + quote(column))
                .toList();
    }

    @Override
    public Optional<String> identityQuery() {
        return Optional.of(ServerIdentity.QUERY);
    }

    @Override
    public Sessions sessions() {
        return new MySqlSessions();
    }

    @Override
    public SqlFinishing finishing(SqlSession session) {
        return new MySqlFinishing(session);
    }

    @Override
    public boolean translates(Formula formula, @Nullable Column generated) {
        return MySqlFinishing.renamed(this, formula).isPresent();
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
    public boolean holds(Table table, Column wide, Column narrow) {
        return MySqlTypeFit.holds(narrow.type(), wide.type());
    }

    @Override
    public boolean comparesAsSpelled(ColumnType type) {
        return !Set.of(DataType.Family.TEXT, DataType.Family.FLOAT, DataType.Family.DOUBLE)
                .contains(type.family());
    }

    @Override
    public void review(SqlReview review, Set<String> schemas, List<Table> tables, List<Table> newTables) {
        new MySqlReview(review).run(schemas, tables, newTables);
    }

    @Override
    public List<Reading> readings(SqlSession session, Table table, Table mapped, SourceCells source) {
        List<Reading> plain = mapped.columns().stream()
                .map(copy ->
                        MySqlReadings.of(SourceSql.name(table.column(copy.id()).name()), quote(copy), copy.type()))
                .toList();
        return source.version()
                .filter(version -> format().keepsJsonTypes())
                .map(version -> JsonTypeReadings.over(plain, version, session, table, mapped))
                .orElse(plain);
    }
}
