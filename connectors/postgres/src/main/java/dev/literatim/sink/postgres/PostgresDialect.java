package dev.literatim.sink.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.literatim.compare.Reading;
import dev.literatim.compare.SourceCells;
import dev.literatim.config.Endpoint;
import dev.literatim.config.TlsRefusals;
import dev.literatim.connector.Finding;
import dev.literatim.connector.Formula;
import dev.literatim.encode.Fields;
import dev.literatim.encode.PostgresFormat;
import dev.literatim.encode.PostgresType;
import dev.literatim.encode.PremadeTable;
import dev.literatim.query.SourceSql;
import dev.literatim.schema.Column;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.DataType;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import dev.literatim.sink.sql.ControlTable;
import dev.literatim.sink.sql.Dialect;
import dev.literatim.sink.sql.Inspector;
import dev.literatim.sink.sql.LockWaits;
import dev.literatim.sink.sql.PremadeInspector;
import dev.literatim.sink.sql.Rejection;
import dev.literatim.sink.sql.Sessions;
import dev.literatim.sink.sql.SqlFinishing;
import dev.literatim.sink.sql.SqlReview;
import dev.literatim.sink.sql.SqlSession;
import dev.literatim.sink.sql.TargetRows;
import dev.literatim.sink.sql.TargetTables;
import java.net.URLEncoder;
import java.sql.SQLException;
import java.time.ZoneOffset;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Supplier;
import org.apache.flink.connector.jdbc.JdbcConnectionOptions;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.GT;

/** How to reach PostgreSQL, and how to spell names for it. */
public record PostgresDialect(@Override PostgresFormat format, UnfitNames unfitNames) implements Dialect {
    private static final int LONGEST_NAME = 63;
    private static final Set<String> SYSTEM_COLUMNS = Set.of("tableoid", "xmin", "cmin", "xmax", "cmax", "ctid");

    /** What becomes of a name that PostgreSQL would cut short, or has reserved for a system column. */
    public enum UnfitNames {
        REFUSE,
        ADAPT
    }

    @Override
    public JdbcConnectionOptions.JdbcConnectionOptionsBuilder connectionOptions(Endpoint server) {
        String mode =
                switch (server.tls().mode()) {
                    case DISABLED, FALLEN_BACK -> "disable";
                    case PREFERRED, REQUIRED, VERIFY_CA, VERIFY_IDENTITY, VERIFY_LISTED_NAMES -> "require";
                };
        var options = new JdbcConnectionOptions.JdbcConnectionOptionsBuilder()
                .withUrl("jdbc:postgresql://" + server + "/" + URLEncoder.encode(server.database(), UTF_8))
                .withDriverName(org.postgresql.Driver.class.getName())
                .withUsername(server.user())
                .withProperty("ApplicationName", "literatim")
                .withProperty("connectTimeout", "5")
                .withProperty("loginTimeout", "10")
                .withProperty("tcpKeepAlive", "true")
                .withProperty("sslmode", mode)
                .withProperty("gssEncMode", "disable");
        if (server.tls().needsOwnSockets()) {
            options.withProperty("sslfactory", PostgresTls.class.getName());
            server.tls().asProperties().forEach(options::withProperty);
        }
        if (!server.allowsClearPassword()) {
            options.withProperty("requireAuth", "!password");
        }
        return options;
    }

    @Override
    public boolean lacksTls(SQLException failure) {
        // The second is pg_hba.conf turning away an encrypted connection.
        return says(failure, "The server does not support SSL.")
                || String.valueOf(failure.getMessage()).matches("(?s).*pg_hba.conf.*, SSL (encryption|on).*");
    }

    @Override
    public Optional<Refusal> withheldPassword(SQLException failure, TlsRefusals refusals) {
        return says(failure, "Authentication method is not allowed by requireAuth")
                ? Optional.of(refusals.passwordInClear())
                : Optional.empty();
    }

    private static boolean says(SQLException failure, String inEnglish) {
        return GT.tr(inEnglish).equals(failure.getMessage());
    }

    @Override
    public void pinSettings(SqlSession session) {
        PostgresSettings.pin(session);
    }

    @Override
    public Rejection rejection(SQLException failure) {
        return PostgresErrors.kind(failure);
    }

    @Override
    public Inspector inspector(SqlSession session) {
        return new PostgresInspector(session, this);
    }

    @Override
    public LockWaits lockWaits(SqlSession session) {
        return new PostgresLockWaits(session);
    }

    @Override
    public List<String> bulkSettings() {
        // A piece that a crash loses is lost with its record, and the commit that ends the copy flushes them all.
        return List.of("SET synchronous_commit = off");
    }

    @Override
    public boolean passes(SQLException failure) {
        String state = String.valueOf(failure.getSQLState());
        return (state.startsWith("08") && !state.equals("08004"))
                || state.startsWith("40")
                || state.startsWith("57")
                || Set.of("53300", "55P03", "25006").contains(state);
    }

    @Override
    public String adapt(String name) {
        if (name.getBytes(UTF_8).length <= LONGEST_NAME) {
            return name;
        }
        String hash =
                "_" + UUID.nameUUIDFromBytes(name.getBytes(UTF_8)).toString().substring(0, 8);
        int end = name.length();
        while ((name.substring(0, end) + hash).getBytes(UTF_8).length > LONGEST_NAME) {
            end = name.offsetByCodePoints(end, -1);
        }
        return name.substring(0, end) + hash;
    }

    @Override
    public String adapt(Column column) {
        return adapt(SYSTEM_COLUMNS.contains(column.name()) ? column.name() + "_" : column.name());
    }

    @Override
    public String quote(String name) {
        return '"' + adapt(name).replace("\"", "\"\"") + '"';
    }

    @Override
    public String quote(Column column) {
        return quote(adapt(column));
    }

    /** Refuses names that would have to be adapted, unless the user has allowed that. */
    public void requireFit(TableName table, List<Column> columns) {
        requireFit(table.database(), "The database " + table.database());
        requireFit(table.table(), "The table " + table);
        columns.forEach(column -> requireFit(table, column));
    }

    public void requireFit(TableName table, Column column) {
        String subject = "The column " + table + "." + column.name();
        requireFit(column.name(), subject);
        if (unfitNames == UnfitNames.REFUSE && SYSTEM_COLUMNS.contains(column.name())) {
            throw new Refusal(subject
                    + " has a name that PostgreSQL keeps for a system column.\nPass --unfit-names adapt to call it "
                    + quote(column) + ".");
        }
    }

    private void requireFit(String name, String subject) {
        if (unfitNames == UnfitNames.REFUSE && !adapt(name).equals(name)) {
            throw new Refusal(subject + " has a name of more than the " + LONGEST_NAME
                    + " bytes that PostgreSQL keeps.\nPass --unfit-names adapt to call it " + quote(name) + ".");
        }
    }

    @Override
    public String text(String value) {
        return "'" + value.replace("'", "''") + "'";
    }

    @Override
    public String controlType(ControlTable.Type type) {
        return switch (type) {
            case NAME, TEXT -> "text";
            case NUMBER -> "bigint";
            case BYTES -> "bytea";
        };
    }

    @Override
    public String tableOptions() {
        return "";
    }

    @Override
    public String shareLock() {
        return " FOR SHARE";
    }

    @Override
    public String orUpdate(List<String> key, List<String> columns) {
        return " ON CONFLICT (" + String.join(", ", key) + ") DO UPDATE SET "
                + columns.stream()
                        .map(column -> column + " = EXCLUDED." + column)
                        .collect(joining(", "));
    }

    @Override
    public Optional<String> identityQuery() {
        return Optional.empty();
    }

    @Override
    public Sessions sessions() {
        return new PostgresSessions();
    }

    @Override
    public SqlFinishing finishing(SqlSession session) {
        return new PostgresFinishing(session, this);
    }

    @Override
    public boolean translates(Formula formula, @Nullable Column generated) {
        PostgresFormula translation = PostgresFormula.onRows(this, formula, "");
        return (generated == null ? translation.condition() : translation.valueOf(generated)).isPresent();
    }

    @Override
    public TargetRows rows(SqlSession session) {
        return new PostgresRows(session, this);
    }

    @Override
    public TargetTables tables(SqlSession session, String pipelineTag) {
        return new PostgresTables(session, this, pipelineTag);
    }

    public String type(Table table, Column column) {
        return format.sqlType(table.name(), column);
    }

    /** The start of a statement, with a space at its end. */
    String altering(TableName table) {
        return "ALTER TABLE " + quote(table) + " ";
    }

    String literal(Fields.Field field) {
        return field.isNull() ? "NULL" : text(field.text());
    }

    @Override
    public String product() {
        return "PostgreSQL";
    }

    @Override
    public boolean comparesAsSpelled(ColumnType type) {
        return !Set.of(DataType.Family.FLOAT, DataType.Family.DOUBLE).contains(type.family());
    }

    @Override
    public boolean holds(Table table, Column wide, Column narrow) {
        return PostgresType.parse(type(table, wide)).holds(type(table, narrow), narrow.type());
    }

    @Override
    public boolean mayOutgrowIndexes(Table table) {
        return PostgresIndex.of(this, table).stream()
                .anyMatch(index -> !index.longForm().isEmpty());
    }

    @Override
    public Optional<PremadeInspector> premade(SqlSession session) {
        return Optional.of(new PostgresPremade(session, into(List.of())));
    }

    @Override
    public boolean convertsForPremade() {
        return true;
    }

    @Override
    public PostgresDialect into(Collection<PremadeTable> tables) {
        return new PostgresDialect(format.into(tables), unfitNames);
    }

    @Override
    public void requireSameMeaning(Table before, Table after) {
        format.requireSameMeaning(before, after);
    }

    @Override
    public List<Finding> idleRules(Supplier<List<Table>> tables) {
        return format.idleRules(tables).stream()
                .map(
                        rule -> new Finding(
                                rule.conversion().zone().equals(ZoneOffset.UTC)
                                        ? Finding.Level.WARNING
                                        : Finding.Level.PROBLEM,
                                "--type '" + rule.typed() + "' names no column that the pipeline copies.",
                                "Check its spelling and case, or remove it. It takes no wildcards, but a source type such as datetime."))
                .toList();
    }

    @Override
    public boolean isApplications(TableName table) {
        return Optional.ofNullable(format.premade().get(table))
                .filter(PremadeTable::application)
                .isPresent();
    }

    @Override
    public void review(SqlReview review, Set<String> schemas, List<Table> tables, List<Table> newTables) {
        new PostgresReview(this, review).run(schemas, tables);
        review.findings().addAll(new PostgresAdvice(review.copy().session(), this).beforehand(tables, newTables));
    }

    @Override
    public List<Reading> readings(SqlSession session, Table table, Table mapped, SourceCells source) {
        return mapped.columns().stream()
                .map(copy -> new PostgresReadings(this)
                        .of(SourceSql.name(table.column(copy.id()).name()), mapped, copy))
                .toList();
    }
}
