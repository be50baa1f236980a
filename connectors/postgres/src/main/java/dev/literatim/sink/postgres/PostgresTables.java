package dev.literatim.sink.postgres;

import static java.util.stream.Collectors.joining;

import dev.literatim.catalog.SchemaOperation;
import dev.literatim.schema.Index;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import dev.literatim.sink.sql.ControlTable;
import dev.literatim.sink.sql.PhysicalTable;
import dev.literatim.sink.sql.Replacement;
import dev.literatim.sink.sql.SqlSession;
import dev.literatim.sink.sql.TargetTables;
import java.util.ArrayList;
import java.util.List;

/** Runs DDL at once, inside the transaction that also moves the position. */
final class PostgresTables implements TargetTables {
    /**
     * A FROM item {@code c} with the relation, other than an index, whose quoted name is {@code w.name}. Unlike
     * {@code to_regclass}, it needs no right on the schema.
     */
    static final String NAMED = """
            LATERAL (SELECT oid, relname, relnamespace, relkind FROM parse_ident(w.name) n, pg_class WHERE relname = n[2]::name AND relkind NOT IN ('i', 'I')
              AND relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = n[1]::name) OFFSET 0) c""";

    private final SqlSession session;
    private final PostgresDialect dialect;
    private final String tag;
    private final PostgresIndexes indexes;

    PostgresTables(SqlSession session, PostgresDialect dialect, String tag) {
        this.session = session;
        this.dialect = dialect;
        this.tag = tag;
        indexes = new PostgresIndexes(session, dialect);
    }

    @Override
    public boolean schemaExists(String name) {
        return !session.strings("SELECT nspname FROM pg_namespace WHERE nspname = ?", dialect.adapt(name))
                .isEmpty();
    }

    @Override
    public boolean exists(TableName name) {
        return !session.strings("SELECT relname FROM (VALUES (?::text)) w (name), " + NAMED, dialect.quote(name))
                .isEmpty();
    }

    @Override
    public boolean hasRows(TableName name) {
        return !session.strings("SELECT 1 FROM " + dialect.quote(name) + " LIMIT 1")
                .isEmpty();
    }

    @Override
    public void create(PhysicalTable place) {
        String definition = definition(place);
        ensureTypes(place.table());
        ensureSchema(place.name());
        indexes.vacate(place.name());
        session.execute(definition);
    }

    private String definition(PhysicalTable place) {
        Table table = place.table();
        dialect.requireFit(table.name(), table.columns());
        return "CREATE TABLE " + dialect.quote(place.name())
                + table.columns().stream()
                        .map(column -> PostgresAlter.definition(dialect, table, column))
                        .collect(joining(", ", " (", ")"));
    }

    @Override
    public List<String> script(PhysicalTable place) {
        List<String> statements = new ArrayList<>(List.of(definition(place)));
        for (PostgresIndex index : PostgresIndex.of(dialect, place.table())) {
            String name = place.name().table() + "_idx" + statements.size();
            statements.add(index.creation(dialect, place.name(), dialect.quote(name) + " "));
            if (index.kind() != Index.Kind.PRIMARY) {
                statements.add(index.signing(dialect, new TableName(place.name().database(), name)));
            }
        }
        return statements;
    }

    private void ensureTypes(Table table) {
        if (table.columns().stream()
                .anyMatch(column -> dialect.type(table, column).equals("citext"))) {
            new Citext(session).installation().ifPresent(session::execute);
        }
    }

    private void ensureSchema(TableName table) {
        if (!schemaExists(table.database())) {
            session.execute(createSchema(table.database()));
        }
    }

    @Override
    public void index(PhysicalTable place, Stage stage) {
        indexes.add(
                place.name(),
                PostgresIndex.of(dialect, place.table()).stream()
                        .filter(index -> index.stage() == stage)
                        .toList());
    }

    @Override
    public void alter(TableName table, SchemaOperation.Alter change) {
        dialect.requireFit(table, change.after().columns());
        ensureTypes(change.after());
        List<PostgresIndex> before = PostgresIndex.of(dialect, change.before());
        List<PostgresIndex> after = PostgresIndex.of(dialect, change.after());
        without(before, after).forEach(stale -> indexes.drop(table, stale));
        new PostgresAlter(dialect, change, Reshaping.attributes(session, table))
                .clauses()
                .forEach(clause -> session.execute("ALTER TABLE " + dialect.quote(table) + " " + clause));
        indexes.add(table, without(after, before));
    }

    @Override
    public void changeRows(List<String> statements) {
        statements.forEach(session::execute);
    }

    private static List<PostgresIndex> without(List<PostgresIndex> these, List<PostgresIndex> those) {
        return these.stream()
                .filter(one ->
                        those.stream().noneMatch(other -> other.signature().equals(one.signature())))
                .toList();
    }

    @Override
    public void rename(List<SchemaOperation.Rename.Move> moves) {
        List<TableName> parked = new ArrayList<>();
        for (SchemaOperation.Rename.Move move : moves) {
            dialect.requireFit(move.to(), List.of());
            TableName spare = new TableName(move.from().database(), "_literatim_" + tag + "_moving_" + parked.size());
            renameWithinSchema(move.from(), spare.table());
            parked.add(new TableName(move.to().database(), spare.table()));
            if (!spare.database().equals(move.to().database())) {
                changeSchema(spare, move.to());
            }
        }
        for (int i = 0; i < moves.size(); i++) {
            indexes.vacate(moves.get(i).to());
            renameWithinSchema(parked.get(i), moves.get(i).to().table());
        }
        indexes.afterMoves(moves);
    }

    private void changeSchema(TableName table, TableName destination) {
        ensureSchema(destination);
        indexes.beforeMove(table, destination.database());
        session.execute("ALTER TABLE " + dialect.quote(table) + " SET SCHEMA " + dialect.quote(destination.database()));
    }

    private void renameWithinSchema(TableName table, String name) {
        session.execute("ALTER TABLE " + dialect.quote(table) + " RENAME TO " + dialect.quote(name));
    }

    @Override
    public void truncate(TableName name) {
        session.execute("TRUNCATE " + dialect.quote(name));
    }

    @Override
    public void dropIfExists(TableName name) {
        session.execute("DROP TABLE IF EXISTS " + dialect.quote(name));
    }

    @Override
    public Replacement replacement() {
        return new PostgresReplacement(session, dialect, this, tag);
    }

    @Override
    public List<Deferred> deferred() {
        return List.of();
    }

    @Override
    public void exclusively(Runnable work) {
        work.run();
    }

    @Override
    public void run(Deferred statement) {
        session.execute(statement.sql());
    }

    @Override
    public boolean dropSchemaIfEmpty(String name) {
        if (dialect.adapt(name).equals("public")) {
            return false;
        }
        session.execute("DROP SCHEMA " + dialect.quote(name) + " RESTRICT");
        return true;
    }

    @Override
    public String createSchema(String name) {
        return "CREATE SCHEMA IF NOT EXISTS " + dialect.quote(name);
    }

    @Override
    public String widen(TableName table, ControlTable.Column column) {
        return "ALTER TABLE " + dialect.quote(table) + " ALTER COLUMN " + dialect.quote(column.name()) + " TYPE "
                + dialect.controlType(column.type());
    }
}
