package dev.literatim.check;

import static java.util.stream.Collectors.joining;

import dev.literatim.follow.Policy;
import dev.literatim.schema.Index;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import dev.literatim.sink.postgres.PostgresDialect;
import dev.literatim.sink.sql.Dialect;
import dev.literatim.sink.sql.PhysicalTable;
import dev.literatim.sink.sql.SchemaMismatch;
import dev.literatim.sink.sql.SqlCopy;
import dev.literatim.sink.sql.SqlSession;
import dev.literatim.sink.sql.SqlTarget;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Looks at a SQL target's settings, the user's privileges there, and the tables that are in the way. */
final class TargetReview {
    private static final List<String> MYSQL_PRIVILEGES =
            List.of("SELECT", "INSERT", "UPDATE", "DELETE", "CREATE", "ALTER", "DROP");

    private final SqlTarget target;
    private final SqlCopy copy;
    private final SqlSession session;
    private final Dialect dialect;
    private final List<Finding> findings;
    /** The schemas that have all their tables, so that DDL is needed there only to follow the source's. */
    private final Set<String> furnished = new HashSet<>();

    TargetReview(SqlTarget target, SqlCopy copy, List<Finding> findings) {
        this.target = target;
        this.copy = copy;
        this.findings = findings;
        session = copy.session();
        dialect = session.dialect();
    }

    /** Takes the target's definitions, and those of their names that the pipeline has already. */
    void review(List<Table> tables, Set<TableName> owned) {
        Set<String> schemas = new TreeSet<>(Set.of(target.controlSchema()));
        tables.forEach(table -> schemas.add(table.name().database()));
        if (copy.missingControlTables().isEmpty()) {
            furnished.add(target.controlSchema());
        }
        tables.forEach(table -> furnished.add(table.name().database()));
        tables.stream()
                .map(Table::name)
                .filter(name -> !owned.contains(name) && copy.columnsOf(name).isEmpty())
                .forEach(name -> furnished.remove(name.database()));
        if (dialect instanceof PostgresDialect postgres) {
            postgres(schemas);
            tables.forEach(table -> names(postgres, table));
        } else {
            mySql(schemas);
            mySqlRules(tables.stream()
                    .filter(table -> !owned.contains(table.name()))
                    .toList());
            tables.forEach(table ->
                    Finding.collecting(findings, () -> copy.tables().script(new PhysicalTable(table.name(), table))));
        }
        copy.tables()
                .replacement()
                .review(tables.stream().map(Table::name).toList(), target.controlSchema())
                .forEach(one -> findings.add(new Finding(Finding.Level.WARNING, one.cause(), one.remedy())));
        if (!target.overwrite() && target.rows() != SqlTarget.Rows.ADOPTED) {
            tables.stream()
                    .map(Table::name)
                    .filter(name -> !owned.contains(name))
                    .forEach(this::requireEmpty);
        }
        Finding.collecting(findings, target::requireOneServer);
        List<TableName> names = tables.stream().map(Table::name).toList();
        Finding.collecting(findings, () -> copy.requireApart(names));
        mismatches(copy::misfitsOfControlTables, SchemaMismatch::fix);
        mismatches(
                () -> copy.misfitsBeforehand(
                        tables.stream()
                                .filter(table -> !owned.contains(table.name()))
                                .toList(),
                        names,
                        target.overwrite()),
                SchemaMismatch::remedyBeforehand);
    }

    /** Compares the tables that the pipeline has with the definitions that it has recorded. */
    void reviewOwned(List<Table> tables, Policy policy) {
        mismatches(
                () -> copy.misfitsInUse(policy, tables.stream().map(Table::name).toList()),
                SchemaMismatch::remedyInUse);
    }

    private void mismatches(Supplier<List<SchemaMismatch>> finder, Function<SchemaMismatch, String> remedy) {
        Finding.collecting(
                findings,
                () -> finder.get()
                        .forEach(mismatch -> findings.add(new Finding(
                                mismatch.stops(SchemaMismatch.Stops.WRITES)
                                        ? Finding.Level.PROBLEM
                                        : Finding.Level.WARNING,
                                mismatch.cause(),
                                remedy.apply(mismatch)))));
        session.rollBack();
    }

    private void names(PostgresDialect postgres, Table table) {
        Finding.collecting(findings, () -> postgres.requireFit(table.name(), List.of()));
        table.columns()
                .forEach(column -> Finding.collecting(findings, () -> postgres.requireFit(table.name(), column)));
    }

    private void requireEmpty(TableName name) {
        Finding.collecting(findings, () -> {
            session.rollBack();
            if (copy.tables().exists(name) && copy.tables().hasRows(name)) {
                problem(
                        "The target's table " + name + " has rows that this pipeline did not write.",
                        "TRUNCATE TABLE " + dialect.quote(name) + "; or pass --overwrite");
            }
        });
        session.rollBack();
    }

    private void postgres(Set<String> schemas) {
        String user = dialect.quote(session.strings("SELECT current_user").get(0));
        if (holds("SELECT current_setting('transaction_read_only') = 'on'")) {
            problem(
                    "The target is read-only.",
                    "Name the primary in --target, or: ALTER ROLE " + user
                            + " SET default_transaction_read_only = off;");
        }
        if (!holds("SELECT current_setting('server_encoding') = 'UTF8'")) {
            findings.add(new Finding(
                    Finding.Level.WARNING,
                    "The target's database is not in UTF8, so it may refuse some text.",
                    "CREATE DATABASE name ENCODING 'UTF8' TEMPLATE template0;"));
        }
        List<String> absent = schemas.stream()
                .filter(schema -> !copy.tables().schemaExists(schema))
                .toList();
        if (!absent.isEmpty() && !holds("SELECT has_database_privilege(current_database(), 'CREATE')")) {
            problem(
                    "The target's user may not create the schemas " + String.join(", ", absent) + ".",
                    "GRANT CREATE ON DATABASE "
                            + dialect.quote(
                                    session.strings("SELECT current_database()").get(0)) + " TO " + user + ";");
        }
        for (String schema : schemas) {
            if (!absent.contains(schema)
                    && !holds(
                            "SELECT has_schema_privilege(?, 'CREATE') AND has_schema_privilege(?, 'USAGE')",
                            dialect.adapt(schema),
                            dialect.adapt(schema))) {
                withoutDdl(
                        schema,
                        "The target's user may not create tables in the schema " + schema + ".",
                        "GRANT USAGE, CREATE ON SCHEMA " + dialect.quote(schema) + " TO " + user + ";");
            }
        }
    }

    private void mySql(Set<String> schemas) {
        Grants grants = new Grants(
                session.strings("SHOW GRANTS"),
                session.strings("SELECT CURRENT_USER()").get(0));
        if (holds("SELECT @@read_only")) {
            problem("The target is read-only.", "SET GLOBAL read_only = OFF;");
        }
        if (!holds("SELECT @@local_infile")) {
            findings.add(new Finding(
                    Finding.Level.WARNING,
                    "The target has local_infile off, so rows are loaded by the slower INSERT.",
                    "SET GLOBAL local_infile = ON;"));
        }
        for (String schema : schemas) {
            String lacking = MYSQL_PRIVILEGES.stream()
                    .filter(privilege -> !grants.allow(privilege, schema))
                    .collect(joining(", "));
            if (!schema.equals(target.controlSchema()) && !grants.allow("TRIGGER", schema)) {
                findings.add(new Finding(
                        Finding.Level.UNKNOWN,
                        "Which triggers the target has in " + schema
                                + " is unknown, since this user may not see them. The job stops if one runs.",
                        grants.granting("TRIGGER", schema)));
            }
            if (lacking.matches("(CREATE|ALTER|DROP).*")) {
                withoutDdl(
                        schema,
                        "The target's user lacks " + lacking + " on " + schema + ".",
                        grants.granting(lacking, schema));
            } else if (!lacking.isEmpty()) {
                problem("The target's user lacks " + lacking + " on " + schema + ".", grants.granting(lacking, schema));
            } else if (!schema.equals(target.controlSchema()) && !grants.allow("REFERENCES", schema)) {
                findings.add(new Finding(
                        Finding.Level.WARNING,
                        "The cut-over will not be able to create foreign keys in " + schema + ".",
                        grants.granting("REFERENCES", schema)));
            }
        }
    }

    /** The settings that make the target refuse tables or rows. */
    private void mySqlRules(List<Table> newTables) {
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
                .forEach(name -> problem("The target is read-only.", "SET GLOBAL " + name + " = OFF;"));
        if (on.test("log_bin") && "STATEMENT".equals(values.get("binlog_format"))) {
            problem(
                    "The target logs statements, which it cannot do for the job's transactions.",
                    "SET GLOBAL binlog_format = 'ROW';");
        }
        if (!values.getOrDefault("enforce_storage_engine", "").matches("|InnoDB")) {
            problem("The target enforces another engine than InnoDB.", "SET GLOBAL enforce_storage_engine = NULL;");
        }
        for (String rule : List.of("sql_require_primary_key", "innodb_force_primary_key")) {
            if (on.test(rule) && !on.test("sql_generate_invisible_primary_key")) {
                newTables.stream()
                        .filter(table -> table.rowKey()
                                .filter(key -> key.kind() == Index.Kind.PRIMARY || rule.startsWith("innodb"))
                                .isEmpty())
                        .filter(table -> !copy.tables().exists(table.name()))
                        .forEach(table -> problem(
                                "The target will not create " + table.name() + ", which has no primary key.",
                                "SET GLOBAL " + rule + " = OFF;"));
            }
        }
    }

    private void withoutDdl(String schema, String text, String fix) {
        if (!furnished.contains(schema)) {
            problem(text, fix);
        } else if (!schema.equals(target.controlSchema())) {
            findings.add(new Finding(
                    Finding.Level.WARNING,
                    text + " Its tables exist, but the job will stop at the first schema change.",
                    fix));
        }
    }

    private boolean holds(String query, Object... parameters) {
        return session.query(query, row -> row.getBoolean(1), parameters).get(0);
    }

    private void problem(String text, String fix) {
        findings.add(new Finding(Finding.Level.PROBLEM, text, fix));
    }
}
