package dev.literatim.sink.mysql;

import static java.util.stream.Collectors.joining;

import dev.literatim.connector.Finding;
import dev.literatim.net.MySqlAccount;
import dev.literatim.schema.Collation;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.Index;
import dev.literatim.schema.ShapedColumns;
import dev.literatim.schema.Table;
import dev.literatim.sink.sql.PhysicalTable;
import dev.literatim.sink.sql.SqlCopy;
import dev.literatim.sink.sql.SqlReview;
import dev.literatim.sink.sql.SqlSession;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Checks a MySQL server's settings, the user's privileges, and the tables that it is to hold. */
final class MySqlReview {
    private static final List<String> PRIVILEGES =
            List.of("SELECT", "INSERT", "UPDATE", "DELETE", "CREATE", "ALTER", "DROP");
    private static final int LONGEST_NAME = 64;
    private static final int LONGEST_KEY_BYTES = 3072;

    private final SqlReview review;
    private final SqlCopy copy;
    private final SqlSession session;
    private final List<Finding> findings;

    MySqlReview(SqlReview review) {
        this.review = review;
        copy = review.copy();
        session = copy.session();
        findings = review.findings();
    }

    void run(Set<String> schemas, List<Table> tables, List<Table> newTables) {
        server(schemas);
        variables(newTables);
        tables.forEach(this::limits);
        tables.forEach(table ->
                Finding.collecting(findings, () -> copy.tables().script(new PhysicalTable(table.name(), table))));
    }

    /** A table that fits the source may not fit here with what the options add to its name or its key. */
    private void limits(Table table) {
        String name = table.name().table();
        if (name.codePointCount(0, name.length()) > LONGEST_NAME) {
            review.problem(
                    "The table " + table.name() + " has a name of more than the 64 characters that MySQL takes.",
                    "Give its table a shorter name with --rename.");
        }
        if (table.keyColumns().stream().anyMatch(ShapedColumns::isAdded)) {
            long bytes = table.rowKey().orElseThrow().parts().stream()
                    .mapToLong(part -> bytes(table.column(part.column()).type(), part.prefix()))
                    .sum();
            if (bytes > LONGEST_KEY_BYTES) {
                review.problem(
                        "The key of %s would have %,d bytes with the columns that the options add, and MySQL takes %,d."
                                .formatted(table.name(), bytes, LONGEST_KEY_BYTES),
                        "Shorten the key on the source, or write the rule so that it does not name this table.");
            }
        }
    }

    private long bytes(ColumnType type, int prefix) {
        if (!type.holdsString()) {
            return type.base().width();
        }
        long widest = session
                .query(
                        "SELECT maxlen FROM information_schema.character_sets WHERE character_set_name = ?",
                        row -> row.getLong(1),
                        Objects.requireNonNullElse(type.collation(), Collation.BINARY)
                                .charset())
                .stream()
                .findFirst()
                .orElse(1L);
        return widest * (prefix > 0 ? prefix : type.length());
    }

    private void server(Set<String> schemas) {
        MySqlAccount grants = new MySqlAccount(
                session.strings("SHOW GRANTS"),
                session.strings("SELECT CURRENT_USER()").get(0));
        if (review.holds("SELECT @@read_only")) {
            review.problem("The target is read-only.", "SET GLOBAL read_only = OFF;");
        }
        if (!review.holds("SELECT @@local_infile")) {
            findings.add(new Finding(
                    Finding.Level.WARNING,
                    "The target has local_infile off, so rows are loaded by the slower INSERT.",
                    "SET GLOBAL local_infile = ON;"));
        }
        for (String schema : schemas) {
            String lacking = PRIVILEGES.stream()
                    .filter(privilege -> !grants.allow(privilege, schema))
                    .collect(joining(", "));
            if (!schema.equals(review.controlSchema()) && !grants.allow("TRIGGER", schema)) {
                findings.add(new Finding(
                        Finding.Level.UNKNOWN,
                        "Which triggers the target has in " + schema
                                + " is unknown, since this user may not see them. The job stops if one runs.",
                        grants.granting("TRIGGER", schema)));
            }
            if (lacking.matches("(CREATE|ALTER|DROP).*")) {
                review.withoutDdl(
                        schema,
                        "The target's user lacks " + lacking + " on " + schema + ".",
                        grants.granting(lacking, schema));
            } else if (!lacking.isEmpty()) {
                review.problem(
                        "The target's user lacks " + lacking + " on " + schema + ".", grants.granting(lacking, schema));
            } else if (!schema.equals(review.controlSchema()) && !grants.allow("REFERENCES", schema)) {
                findings.add(new Finding(
                        Finding.Level.WARNING,
                        "The cut-over will not be able to create foreign keys in " + schema + ".",
                        grants.granting("REFERENCES", schema)));
            }
        }
    }

    /** The settings that make the target refuse tables or rows. */
    private void variables(List<Table> newTables) {
        Map<String, String> values = new HashMap<>();
        session.query(
                        "SHOW SESSION VARIABLES WHERE variable_name IN ('sql_require_primary_key', 'sql_generate_invisible_primary_key', 'innodb_force_primary_key',"
                                + " 'enforce_storage_engine', 'log_bin', 'binlog_format', 'transaction_read_only', 'tx_read_only')",
                        row -> Map.entry(row.getString(1), Objects.toString(row.getString(2), "")))
                .forEach(entry -> values.put(entry.getKey(), entry.getValue()));
        Predicate<String> on = name -> "ON".equals(values.get(name));
        Stream.of("transaction_read_only", "tx_read_only")
                .filter(on)
                .limit(1)
                .forEach(name -> review.problem("The target is read-only.", "SET GLOBAL " + name + " = OFF;"));
        if (on.test("log_bin") && "STATEMENT".equals(values.get("binlog_format"))) {
            review.problem(
                    "The target logs statements, which it cannot do for the job's transactions.",
                    "SET GLOBAL binlog_format = 'ROW';");
        }
        if (!values.getOrDefault("enforce_storage_engine", "").matches("|InnoDB")) {
            review.problem(
                    "The target enforces another engine than InnoDB.", "SET GLOBAL enforce_storage_engine = NULL;");
        }
        for (String rule : List.of("sql_require_primary_key", "innodb_force_primary_key")) {
            if (on.test(rule) && !on.test("sql_generate_invisible_primary_key")) {
                newTables.stream()
                        .filter(table -> table.rowKey()
                                .filter(key -> key.kind() == Index.Kind.PRIMARY || rule.startsWith("innodb"))
                                .isEmpty())
                        .filter(table -> !copy.tables().exists(table.name()))
                        .forEach(table -> review.problem(
                                "The target will not create " + table.name() + ", which has no primary key.",
                                "SET GLOBAL " + rule + " = OFF;"));
            }
        }
    }
}
