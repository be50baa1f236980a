package dev.literatim.sink.mysql;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;

import dev.literatim.catalog.SchemaOperation;
import dev.literatim.net.MySqlGrants;
import dev.literatim.schema.RetriableException;
import dev.literatim.schema.TableName;
import dev.literatim.sink.sql.ControlTable;
import dev.literatim.sink.sql.Dialect;
import dev.literatim.sink.sql.PhysicalTable;
import dev.literatim.sink.sql.SqlSession;
import dev.literatim.sink.sql.TargetTables;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Collects DDL to be run after the commit. A statement that must not run twice adds an index, sets a table's comment to
 * a mark of its own, or moves a table that bears one, so that after a crash the mark shows whether it ran.
 */
final class MySqlTables implements TargetTables {
    private final SqlSession session;
    private final Dialect dialect;
    private final String tag;
    private final List<Deferred> collected = new ArrayList<>();
    /** Whether a table will exist once the collected statements have run, for those that they create or remove. */
    private final Map<TableName, Boolean> foreseen = new HashMap<>();

    private final Map<TableName, TableName> origins = new HashMap<>();
    private @Nullable MySqlTypes types;

    MySqlTables(SqlSession session, String tag) {
        this.session = session;
        this.dialect = session.dialect();
        this.tag = tag;
    }

    MySqlTypes types() {
        if (types == null) {
            types = new MySqlTypes(session);
        }
        return types;
    }

    @Override
    public boolean schemaExists(String name) {
        return session.strings("SELECT schema_name FROM information_schema.schemata WHERE schema_name = ?", name)
                .contains(name);
    }

    @Override
    public boolean exists(TableName name) {
        return foreseen.containsKey(name) ? foreseen.get(name) : comment(name).isPresent();
    }

    private Optional<String> comment(TableName name) {
        return session
                .strings(
                        "SELECT table_comment FROM information_schema.tables WHERE table_schema = ? AND table_name = ?",
                        name.database(),
                        name.table())
                .stream()
                .findFirst();
    }

    @Override
    public boolean hasRows(TableName name) {
        return !foreseen.containsKey(name)
                && !session.strings("SELECT 1 FROM " + dialect.quote(name) + " LIMIT 1")
                        .isEmpty();
    }

    @Override
    public void create(PhysicalTable place) {
        ensureSchema(place.name());
        repeatable(definition(place, index -> index.stage() == Stage.CREATED));
        foreseen.put(place.name(), true);
    }

    @Override
    public List<String> script(PhysicalTable place) {
        return List.of(definition(place, index -> true));
    }

    private String definition(PhysicalTable place, Predicate<MySqlIndex> wanted) {
        types().requireDistinctLabels(place.table());
        Stream<String> columns =
                place.table().columns().stream().map(column -> types().definition(column, column.nullable()));
        Stream<String> indexes =
                MySqlIndex.of(dialect, place.table()).stream().filter(wanted).map(MySqlIndex::clause);
        return "CREATE TABLE IF NOT EXISTS " + dialect.quote(place.name())
                + Stream.concat(columns, indexes).collect(joining(", ", " (", ")")) + " ENGINE = InnoDB";
    }

    private void ensureSchema(TableName table) {
        if (!schemaExists(table.database())) {
            repeatable(createSchema(table.database()));
        }
    }

    @Override
    public void index(PhysicalTable place, Stage stage) {
        List<MySqlIndex> wanted = MySqlIndex.of(dialect, place.table()).stream()
                .filter(index -> index.stage() == stage)
                .toList();
        Set<String> existing = wanted.isEmpty() ? Set.of() : indexes(place.name());
        List<MySqlIndex> lacking = wanted.stream()
                .filter(index -> !existing.contains(index.source().name()))
                .toList();
        if (!lacking.isEmpty()) {
            collected.add(Deferred.indexing(
                    place.name(),
                    lacking.get(0).source().name(),
                    lacking.stream()
                            .map(index -> "ADD " + index.clause())
                            .collect(joining(", ", "ALTER TABLE " + dialect.quote(place.name()) + " ", ""))));
        }
    }

    private Set<String> indexes(TableName name) {
        return foreseen.containsKey(name)
                ? Set.of()
                : Set.copyOf(session.strings(
                        "SELECT index_name FROM information_schema.statistics WHERE table_schema = ? AND table_name = ?",
                        name.database(),
                        name.table()));
    }

    @Override
    public void alter(TableName table, SchemaOperation.Alter given) {
        SchemaOperation.Alter change = new SchemaOperation.Alter(
                given.before().withName(table),
                given.after().withName(table),
                given.keptBefore(),
                given.keptAfter(),
                given.fills());
        types().requireDistinctLabels(change.after());
        MySqlAlter alter = new MySqlAlter(session, types(), change);
        alter(table, alter.clauses());
        collected.addAll(alter.afterwards());
    }

    @Override
    public void changeRows(List<String> statements) {
        collected.add(Deferred.together(statements));
    }

    private void alter(TableName table, List<String> clauses) {
        if (!clauses.isEmpty()) {
            String mark = newMark();
            collected.add(new Deferred(
                    "ALTER TABLE " + dialect.quote(table) + " " + String.join(", ", clauses) + ", COMMENT = "
                            + dialect.text(mark),
                    table,
                    mark));
        }
    }

    @Override
    public void rename(List<SchemaOperation.Rename.Move> moves) {
        // By way of spare names, since tables may trade theirs.
        List<String> parking = new ArrayList<>();
        List<String> arriving = new ArrayList<>();
        for (SchemaOperation.Rename.Move move : moves) {
            ensureSchema(move.to());
            String spare = dialect.quote(spare(move.from(), "moving_" + parking.size()));
            parking.add(dialect.quote(move.from()) + " TO " + spare);
            arriving.add(spare + " TO " + dialect.quote(move.to()));
            foreseen.put(move.from(), false);
        }
        moves.forEach(move -> foreseen.put(move.to(), true));
        origins.putAll(
                moves.stream().collect(toMap(SchemaOperation.Rename.Move::to, move -> presentName(move.from()))));
        parking.addAll(arriving);
        renameMarked(moves.get(0).from(), moves.get(0).to(), parking);
    }

    @Override
    public MySqlReplacement replacement() {
        return new MySqlReplacement(session, this);
    }

    /** What a table is called until the collected statements have run. */
    TableName presentName(TableName name) {
        return origins.getOrDefault(name, name);
    }

    void defer(Deferred statement) {
        collected.add(statement);
    }

    void foresee(TableName name, boolean exists) {
        foreseen.put(name, exists);
    }

    void renameMarked(TableName from, TableName to, List<String> pairs) {
        String mark = newMark();
        repeatable("ALTER TABLE " + dialect.quote(from) + " COMMENT = " + dialect.text(mark));
        collected.add(new Deferred("RENAME TABLE " + String.join(", ", pairs), to, mark));
    }

    TableName spare(TableName beside, String purpose) {
        return new TableName(beside.database(), "_literatim_" + tag + "_" + purpose);
    }

    private static String newMark() {
        return "literatim " + UUID.randomUUID();
    }

    @Override
    public void truncate(TableName name) {
        repeatable("TRUNCATE TABLE " + dialect.quote(name));
    }

    @Override
    public void dropIfExists(TableName name) {
        repeatable("DROP TABLE IF EXISTS " + dialect.quote(name));
        foreseen.put(name, false);
    }

    void repeatable(String sql) {
        collected.add(new Deferred(sql, null, null));
    }

    @Override
    public List<Deferred> deferred() {
        List<Deferred> statements = List.copyOf(collected);
        collected.clear();
        foreseen.clear();
        origins.clear();
        return statements;
    }

    @Override
    public void exclusively(Runnable work) {
        String lock = "literatim_" + tag;
        // The lock ends with the session that holds it, and a killed job's session ends only after its ALTER.
        while (!session.query("SELECT GET_LOCK(?, 10)", row -> row.getBoolean(1), lock)
                .get(0)) {
            if (Thread.currentThread().isInterrupted()) {
                throw new RetriableException("The job was stopped while it waited for DDL in the target.", null);
            }
        }
        work.run();
        session.strings("SELECT COALESCE(RELEASE_LOCK(?), 0)", lock);
    }

    @Override
    public void run(Deferred statement) {
        if (statement.task() != null) {
            replacement().run(statement.task());
        } else if (statement.together() != null) {
            statement.together().forEach(session::execute);
        } else if (!done(statement)) {
            session.execute(statement.sql());
        }
    }

    private boolean done(Deferred statement) {
        TableName table = statement.marks();
        if (table == null) {
            return false;
        }
        return statement.index() != null
                ? indexes(table).contains(statement.index())
                : comment(table)
                        .filter(comment -> comment.equals(statement.mark()))
                        .isPresent();
    }

    @Override
    public boolean dropSchemaIfEmpty(String name) {
        // DROP DATABASE takes everything with it, also what this user may not see.
        MySqlGrants grants = new MySqlGrants(session.strings("SHOW GRANTS"));
        boolean empty = grants.allow("EXECUTE", name)
                && grants.allow("EVENT", name)
                && session.strings(
                                "SELECT 1 FROM information_schema.tables WHERE table_schema = ? UNION ALL SELECT 1 FROM information_schema.routines WHERE routine_schema = ? UNION ALL SELECT 1 FROM information_schema.events WHERE event_schema = ?",
                                name,
                                name,
                                name)
                        .isEmpty();
        if (empty) {
            session.execute("DROP DATABASE " + dialect.quote(name));
        }
        return empty;
    }

    @Override
    public String createSchema(String name) {
        return "CREATE DATABASE IF NOT EXISTS " + dialect.quote(name);
    }

    @Override
    public String widen(TableName table, ControlTable.Column column) {
        return "ALTER TABLE " + dialect.quote(table) + " MODIFY " + dialect.quote(column.name()) + " "
                + dialect.controlType(column.type()) + " NOT NULL";
    }
}
