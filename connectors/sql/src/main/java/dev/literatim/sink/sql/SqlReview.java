package dev.literatim.sink.sql;

import dev.literatim.connector.Finding;
import dev.literatim.connector.InitialRows;
import dev.literatim.follow.Policy;
import dev.literatim.schema.ShapedColumns;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Looks at a SQL target's settings, the user's privileges there, and the tables that are in the way. */
public final class SqlReview {

    private final SqlTarget target;
    private final SqlCopy copy;
    private final SqlSession session;
    private final Dialect dialect;
    private final List<Finding> findings;
    /** The schemas that have all their tables, so that DDL is needed there only to follow the source's. */
    private final Set<String> furnished = new HashSet<>();

    SqlReview(SqlTarget target, SqlCopy copy, List<Finding> findings) {
        this.target = target;
        this.copy = copy;
        this.findings = findings;
        session = copy.session();
        dialect = session.dialect();
    }

    /** Takes the target's definitions, and those of their names that the pipeline has already. */
    void review(List<Table> mapped, List<Table> histories, Set<TableName> ownNames) {
        List<Table> tables = new UnionForecast(session).merged(mapped, findings);
        Set<TableName> owned = new HashSet<>(ownNames);
        if (copy.missingControlTables().isEmpty()) {
            tables.stream()
                    .filter(table -> ShapedColumns.shardOf(table).isPresent())
                    .map(Table::name)
                    .distinct()
                    .filter(copy.unionRecords().recorded())
                    .forEach(owned::add);
        }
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
        dialect.idleRules(() -> tables)
                .forEach(idle -> findings.add(
                        owned.isEmpty() ? idle : new Finding(Finding.Level.WARNING, idle.text(), idle.fix())));
        dialect.review(
                this,
                schemas,
                Stream.concat(tables.stream(), histories.stream()).toList(),
                tables.stream().filter(table -> !owned.contains(table.name())).toList());
        copy.tables()
                .replacement()
                .review(tables.stream().map(Table::name).toList(), target.controlSchema())
                .forEach(one -> findings.add(new Finding(Finding.Level.WARNING, one.cause(), one.remedy())));
        if (!target.overwrite() && target.rows() != InitialRows.ADOPTED) {
            tables.stream()
                    .map(Table::name)
                    .filter(name -> !owned.contains(name))
                    .forEach(this::requireEmpty);
        }
        histories.stream().filter(ShapedColumns::holdsVersions).map(Table::name).forEach(this::requireOwnHistory);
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
        Finding.collecting(
                findings,
                () -> Finding.listing(
                                Finding.Level.NOTE,
                                "The job sets these aside, and the cut-over brings them back",
                                copy
                                        .toSuspend(tables.stream()
                                                .filter(table -> !owned.contains(table.name())
                                                        && dialect.isApplications(table.name()))
                                                .toList())
                                        .stream()
                                        .map(one -> "the " + one.description()),
                                null)
                        .ifPresent(findings::add));
        session.rollBack();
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

    private void requireOwnHistory(TableName name) {
        Finding.collecting(findings, () -> {
            session.rollBack();
            if (copy.tables().exists(name)
                    && copy.tables().hasRows(name)
                    && !(copy.missingControlTables().isEmpty()
                            && copy.unionRecords().recorded().test(name))) {
                problem(
                        "The target's table " + name
                                + " has rows that this pipeline did not write, and is needed for a history.",
                        "Rename or drop it.");
            }
        });
        session.rollBack();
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

    public void withoutDdl(String schema, String text, String fix) {
        if (!furnished.contains(schema)) {
            problem(text, fix);
        } else if (!schema.equals(target.controlSchema())) {
            findings.add(new Finding(
                    Finding.Level.WARNING,
                    text + " Its tables exist, but the job will stop at the first schema change.",
                    fix));
        }
    }

    public boolean holds(String query, Object... parameters) {
        return session.query(query, row -> row.getBoolean(1), parameters).get(0);
    }

    public void problem(String text, String fix) {
        findings.add(new Finding(Finding.Level.PROBLEM, text, fix));
    }

    public SqlCopy copy() {
        return copy;
    }

    public List<Finding> findings() {
        return findings;
    }

    public String controlSchema() {
        return target.controlSchema();
    }
}
