package dev.literatim.sink.postgres;

import static java.util.stream.Collectors.joining;

import dev.literatim.schema.Refusal;
import dev.literatim.schema.TableName;
import dev.literatim.sink.sql.ColumnPlan;
import dev.literatim.sink.sql.PhysicalTable;
import dev.literatim.sink.sql.Replacement.Obstacle;
import dev.literatim.sink.sql.Replacement.Swap;
import dev.literatim.sink.sql.SqlSession;
import dev.literatim.sink.sql.TargetTables;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Empties a table, reshapes it and fills it from its new copy. It stays the same table, so that whatever refers to it
 * or belongs to it stays too, known to us or not.
 */
final class Refill {
    /** Publications {@code p} that send the rows of the table {@code t}, or of its partitions. */
    static final String PUBLISHED =
            "pg_publication_tables m JOIN pg_publication p USING (pubname) JOIN pg_namespace s ON s.nspname = m.schemaname JOIN pg_class t ON t.relnamespace = s.oid AND t.relname = m.tablename";

    private final SqlSession session;
    private final PostgresDialect dialect;
    private final PostgresAccess access;
    private final TargetTables tables;
    private final Swap swap;
    private final Reshaping reshaping;
    private final String table;
    private final String saved;

    /** What keeps a trigger, a rule or the policies from acting on the job's own statements, and what undoes that. */
    private record Pause(String begin, String end) {}

    Refill(PostgresAccess access, TargetTables tables, Swap swap, Reshaping reshaping, String tag) {
        this.access = access;
        this.tables = tables;
        this.swap = swap;
        this.reshaping = reshaping;
        session = access.session();
        dialect = access.dialect();
        table = dialect.quote(swap.name());
        saved = dialect.quote(new TableName(swap.fresh().name().database(), "_literatim_" + tag + "_values"));
    }

    /** Does all that needs no rows, and undoes it. */
    void rehearse() {
        session.execute("SAVEPOINT literatim_rehearsal");
        explaining(() -> refill(true));
        session.execute("ROLLBACK TO literatim_rehearsal; RELEASE literatim_rehearsal");
    }

    void run() {
        explaining(() -> refill(false));
    }

    private void refill(boolean rehearsal) {
        // With row security off, a policy that would hide a row from these statements fails them instead.
        session.execute("SET LOCAL enable_seqscan = on; SET LOCAL row_security = off; SET CONSTRAINTS ALL IMMEDIATE");
        List<Pause> pauses = pauses();
        pauses.forEach(pause -> session.execute(pause.begin()));
        List<String> carried = save(rehearsal);
        Dependents keys = new Dependents(access, swap.name()).ofRows();
        keys.drop();
        empty(rehearsal);
        session.strings(
                        "SELECT format('ALTER TABLE %s SET LOGGED', oid::regclass) FROM pg_class WHERE relpersistence = 'u' AND oid IN "
                                + Dependents.FAMILY,
                        table)
                .forEach(session::execute);
        Dependents remade = reshaping.apply(access);
        // A trigger that was made again is enabled on every partition.
        pauses().forEach(pause -> session.execute(pause.begin()));
        PhysicalTable place = new PhysicalTable(swap.name(), swap.fresh().table());
        dialect.rows(session).makingRoom(place, () -> fill(carried));
        tables.index(place, TargetTables.Stage.LOADED);
        tables.index(place, TargetTables.Stage.CONVERGED);
        pauses.forEach(pause -> session.execute(pause.end()));
        session.execute("SET LOCAL row_security TO DEFAULT");
        for (Dependents dependents : List.of(keys, remade)) {
            if (rehearsal) {
                dependents.rehearse();
            } else {
                dependents.complete();
            }
        }
        session.execute("SET LOCAL enable_seqscan = off");
    }

    /**
     * The rows are not new to the user's triggers and rules, which never saw a new copy's rows. Those that fill an
     * application's own columns go on.
     */
    private List<Pause> pauses() {
        return session.query(
                """
                SELECT format('ALTER TABLE ONLY %s DISABLE %s', t::regclass, what),
                    format('ALTER TABLE ONLY %s ENABLE %s %s', t::regclass, CASE state WHEN 'A' THEN 'ALWAYS' WHEN 'R' THEN 'REPLICA' END, what)
                FROM (SELECT tgrelid, 'TRIGGER ' || quote_ident(tgname), tgenabled FROM pg_trigger WHERE NOT tgisinternal AND tgtype::int & 44 <> 0 AND (tgtype::int & 3 <> 3 OR NOT ?)
                    UNION ALL SELECT tgrelid, 'TRIGGER ' || quote_ident(tgname), tgenabled FROM pg_trigger WHERE tgisinternal AND tgconstraint = 0
                    UNION ALL SELECT ev_class, 'RULE ' || quote_ident(rulename), ev_enabled FROM pg_rewrite WHERE ev_type IN ('3', '4')) x (t, what, state)
                WHERE state <> 'D' AND t IN\s"""
                        + Dependents.FAMILY
                        + " UNION ALL SELECT format('ALTER TABLE %s NO FORCE ROW LEVEL SECURITY', oid::regclass), format('ALTER TABLE %s FORCE ROW LEVEL SECURITY', oid::regclass)"
                        + " FROM pg_class WHERE oid = to_regclass(?) AND relforcerowsecurity AND row_security_active(oid)",
                row -> new Pause(row.getString(1), row.getString(2)),
                dialect.isApplications(swap.name()),
                table,
                table);
    }

    /** Puts away the values of the user's columns, with each row's key. Returns those columns. */
    private List<String> save(boolean rehearsal) {
        ColumnPlan plan = reshaping.plan();
        List<String> carried = plan.users().stream()
                .filter(column -> !reshaping.present(column).generated())
                .toList();
        carried.stream()
                .filter(column -> !reshaping.present(column).defaulted())
                .forEach(column -> plan.requireKey(session, swap.name(), column));
        if (carried.isEmpty() || plan.key().isEmpty()) {
            return List.of();
        }
        String key = IntStream.range(0, plan.key().size())
                .mapToObj(i -> plan.key().get(i).former() + "::text AS _literatim_key_" + i)
                .collect(joining(", "));
        session.execute("CREATE UNLOGGED TABLE %s AS SELECT DISTINCT ON (%s) %s, %s FROM %s%s; ANALYZE %1$s"
                .formatted(
                        saved,
                        plan.key().stream()
                                .map(match -> match.former() + "::text")
                                .collect(joining(", ")),
                        key,
                        String.join(", ", carried),
                        alone(),
                        rehearsal ? " WITH NO DATA" : ""));
        return carried;
    }

    /** Names the table with its partitions, and without the tables that inherit from it. */
    private String alone() {
        return (holds("SELECT relkind = 'p' FROM pg_class WHERE oid = to_regclass(?)") ? "" : "ONLY ") + table;
    }

    private boolean holds(String query) {
        return session.query(query, row -> row.getBoolean(1), table).get(0);
    }

    /** Subscribers must be told that the old rows are gone, in words that their publication passes on. */
    private void empty(boolean rehearsal) {
        record Publication(String name, boolean deletes) {}
        List<Publication> withoutTruncate = session.query(
                "SELECT DISTINCT quote_ident(p.pubname), p.pubdelete FROM " + PUBLISHED
                        + " WHERE p.pubinsert AND NOT p.pubtruncate AND t.oid IN " + Dependents.FAMILY,
                row -> new Publication(row.getString(1), row.getBoolean(2)),
                table);
        for (Publication publication : withoutTruncate) {
            if (!publication.deletes()) {
                Obstacle obstacle = onlyAdds(swap.name().toString(), publication.name());
                throw new Refusal(obstacle.cause() + "\nRun this, and run again: " + obstacle.remedy());
            }
        }
        boolean mayTruncate = holds("SELECT has_table_privilege(to_regclass(?), 'TRUNCATE')");
        if (!mayTruncate || !withoutTruncate.isEmpty()) {
            session.execute("DELETE FROM " + alone() + (rehearsal ? " WHERE FALSE" : ""));
        }
        if (mayTruncate && (rehearsal || withoutTruncate.isEmpty())) {
            session.execute("TRUNCATE " + alone());
        }
    }

    static Obstacle onlyAdds(String table, String publication) {
        return new Obstacle(
                "The publication %s sends neither deletes nor truncates, so a new copy of %s would leave its subscribers with the old rows beside the new."
                        .formatted(publication, table),
                "ALTER PUBLICATION " + publication + " SET (publish = 'insert, update, delete, truncate');");
    }

    private void fill(List<String> carried) {
        List<String> columns =
                swap.fresh().table().columns().stream().map(dialect::quote).toList();
        String into = "INSERT INTO " + table + " (" + String.join(", ", columns);
        String values = " OVERRIDING SYSTEM VALUE SELECT "
                + columns.stream().map(column -> "n." + column).collect(joining(", "));
        String from = " FROM " + dialect.quote(swap.fresh().name()) + " n";
        if (carried.isEmpty()) {
            session.execute(into + ")" + values + from);
            return;
        }
        List<ColumnPlan.Match> key = reshaping.plan().key();
        String same = IntStream.range(0, key.size())
                .mapToObj(i -> "o._literatim_key_" + i + " = n."
                        + dialect.quote(key.get(i).column()) + "::text")
                .collect(joining(" AND "));
        session.execute(into + ", " + String.join(", ", carried) + ")" + values
                + carried.stream().map(column -> ", o." + column).collect(joining()) + from + " JOIN " + saved
                + " o ON "
                + same);
        session.execute(
                into + ")" + values + from + " WHERE NOT EXISTS (SELECT FROM " + saved + " o WHERE " + same + ")");
        session.execute("DROP TABLE " + saved);
    }

    private void explaining(Runnable work) {
        String membership = session.strings(
                        "SELECT format('GRANT %s TO %I;', relowner::regrole, current_user) FROM pg_class WHERE oid = to_regclass(?)",
                        table)
                .get(0);
        try {
            work.run();
        } catch (SqlSession.Rejected rejected) {
            throw new Refusal(
                    "%s cannot take its new copy and keep what was added to it in the target: %s%n%s The old table is as it was."
                            .formatted(
                                    swap.name(),
                                    Dependents.oneLine(rejected),
                                    Dependents.denied(rejected)
                                            ? "Let the job's user act as the table's owner, and run again: "
                                                    + membership
                                            : "Drop or change what that names, and run again. Or rename the table, and the new copy takes its name with nothing added."),
                    rejected);
        }
    }
}
