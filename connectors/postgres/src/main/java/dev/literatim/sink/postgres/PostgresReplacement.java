package dev.literatim.sink.postgres;

import dev.literatim.catalog.SchemaOperation;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.TableName;
import dev.literatim.sink.sql.ColumnPlan;
import dev.literatim.sink.sql.Lineage;
import dev.literatim.sink.sql.Replacement;
import dev.literatim.sink.sql.SqlSession;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Puts a new copy in a table's place, inside the transaction that also moves the position. The copy is renamed only
 * where the old table has nothing of the user's but its owner's grants. Any other gets a {@link Refill}.
 */
record PostgresReplacement(SqlSession session, PostgresDialect dialect, PostgresTables tables, String tag)
        implements Replacement {
    private static final int MOST_COLUMNS = 1600;
    private static final Logger LOG = LoggerFactory.getLogger(PostgresReplacement.class);

    private PostgresAccess access() {
        return new PostgresAccess(session, dialect);
    }

    private UserAdditions belongings(TableName name) {
        return new UserAdditions(session, dialect.quote(name));
    }

    @Override
    public void prepare(Swap swap, String controlSchema) {
        TableName shadow = swap.fresh().name();
        if (belongings(shadow).published()) {
            // No publication sends an unlogged table. A crash empties one, and the marker with it.
            session.execute("ALTER TABLE %s SET UNLOGGED; CREATE UNLOGGED TABLE %s AS SELECT TRUE AS whole"
                    .formatted(dialect.quote(shadow), dialect.quote(crashMarker(shadow))));
        }
        if (tables.exists(swap.name())) {
            guardOf(swap.name()).ifPresent(guard -> restrict(shadow, guard));
            refillFor(swap).ifPresent(Refill::rehearse);
        }
    }

    private static TableName crashMarker(TableName shadow) {
        return new TableName(shadow.database(), shadow.table() + "_witness");
    }

    @Override
    public void requireWhole(TableName shadow, TableName source) {
        if (tables.exists(crashMarker(shadow)) && !tables.hasRows(crashMarker(shadow))) {
            throw new Refusal(
                    "The target has crashed or failed over during the new copy of %s, which was unlogged to keep it from subscribers, and so is lost. The old table is as it was.%nRun: literatim recopy %1$s"
                            .formatted(source));
        }
    }

    @Override
    public void discard(TableName shadow) {
        tables.dropIfExists(crashMarker(shadow));
    }

    /** Empty if a rename would lose nothing. */
    private Optional<Refill> refillFor(Swap swap) {
        Reshaping reshaping = new Reshaping(session, dialect, swap);
        return belongings(swap.name()).none() && !reshaping.keepsAnything()
                ? Optional.empty()
                : Optional.of(new Refill(access(), tables, swap, reshaping, tag));
    }

    @Override
    public void swapIn(Swap swap, String controlSchema) {
        String table = dialect.quote(swap.name());
        String fresh = dialect.quote(swap.fresh().name());
        List<SchemaOperation.Rename.Move> moves = new ArrayList<>();
        if (tables.exists(swap.name())) {
            // Nothing may be added between the look and the swap.
            session.execute("LOCK TABLE " + table + " IN ACCESS EXCLUSIVE MODE");
            Optional<Refill> refill = refillFor(swap);
            if (refill.isPresent()) {
                if (swap.aside() != null) {
                    copyAside(swap.name(), swap.aside());
                }
                refill.get().run();
                tables.dropIfExists(swap.fresh().name());
                return;
            }
            access().set(PostgresAccess.Kind.TABLE, fresh, access().grants(PostgresAccess.Kind.TABLE, table));
            if (access().hasRowSecurity(fresh)) {
                session.execute("ALTER TABLE " + fresh + " DISABLE ROW LEVEL SECURITY");
            }
            if (swap.aside() == null) {
                tables.dropIfExists(swap.name());
            } else {
                moves.add(new SchemaOperation.Rename.Move(swap.name(), swap.aside()));
            }
        }
        session.execute("ALTER TABLE " + fresh + " SET LOGGED");
        moves.add(new SchemaOperation.Rename.Move(swap.fresh().name(), swap.name()));
        tables.rename(moves);
    }

    @Override
    public void copyAside(TableName name, TableName aside) {
        String table = dialect.quote(name);
        String copy = dialect.quote(aside);
        dialect.requireFit(aside, List.of());
        if (!tables.schemaExists(aside.database())) {
            session.execute(tables.createSchema(aside.database()));
        }
        // Rows that are written before a table is logged reach no subscriber.
        session.execute(
                "CREATE UNLOGGED TABLE %s (LIKE %s INCLUDING INDEXES INCLUDING COMMENTS)".formatted(copy, table));
        access().restrict(copy, access().guard(table));
        session.execute(
                "SET LOCAL row_security = off; INSERT INTO %1$s SELECT * FROM %2$s; SET LOCAL row_security TO DEFAULT; ALTER TABLE %1$s SET LOGGED"
                        .formatted(copy, table));
    }

    @Override
    public List<String> userObjects(TableName name, Lineage lineage) {
        List<String> found = new ArrayList<>(belongings(name).objects());
        found.addAll(lineage.strangers(
                dialect, List.copyOf(Reshaping.attributes(session, name).keySet())));
        return found;
    }

    @Override
    public void alter(SchemaOperation.Alter change, Runnable take) {
        TableName name = change.after().name();
        makeRoomForColumns(change);
        PostgresAlter alter = new PostgresAlter(dialect, change, Reshaping.attributes(session, name));
        Dependents dependents = new Dependents(access(), name);
        for (String column : alter.dropped()) {
            for (Dependents.User user : dependents.usersOf(column)) {
                if (user.blocks() || !alter.dropped().containsAll(user.columns())) {
                    throw ColumnPlan.droppedInPlace(name, column, "the " + user.description());
                }
                LOG.warn("The {} goes with the column {} of {}.", user.description(), column, name);
            }
        }
        if (alter.retyped().isEmpty()) {
            take.run();
            return;
        }
        // The objects are made again after the ALTER, so their definitions are read under the new names.
        session.execute("SAVEPOINT literatim_names");
        alter.dropsAndRenames().forEach(clause -> session.execute("ALTER TABLE " + dialect.quote(name) + " " + clause));
        dependents.ofColumns(alter.retyped());
        session.execute("ROLLBACK TO literatim_names; RELEASE literatim_names");
        dependents.drop();
        take.run();
        dependents.create();
        dependents.complete();
    }

    /** PostgreSQL counts the dropped columns too, for as long as it is the same table. */
    private void makeRoomForColumns(SchemaOperation.Alter change) {
        TableName name = change.after().name();
        String table = dialect.quote(name);
        long added = change.after().columns().stream()
                .filter(column -> change.before().findColumn(column.id()).isEmpty())
                .count();
        if (added == 0
                || session.strings(
                                "SELECT 1 FROM pg_attribute WHERE attrelid = to_regclass(?) AND attnum + ? > ? LIMIT 1",
                                table,
                                added,
                                MOST_COLUMNS)
                        .isEmpty()) {
            return;
        }
        session.execute("LOCK TABLE " + table + " IN ACCESS EXCLUSIVE MODE");
        if (!belongings(name).none()) {
            throw new Refusal(
                    "The target's %s has had %,d columns, dropped ones included, and can take no more. It must be made anew, which would lose what was added to it in the target.%nDump it with pg_dump, drop it and restore it. Then run again."
                            .formatted(name, MOST_COLUMNS));
        }
        TableName fresh = new TableName(name.database(), "_literatim_" + tag + "_compacted");
        session.execute(
                "CREATE TABLE %s (LIKE %s INCLUDING INDEXES INCLUDING COMMENTS); INSERT INTO %1$s SELECT * FROM %2$s"
                        .formatted(dialect.quote(fresh), table));
        access().set(
                        PostgresAccess.Kind.TABLE,
                        dialect.quote(fresh),
                        access().grants(PostgresAccess.Kind.TABLE, table));
        tables.dropIfExists(name);
        tables.rename(List.of(new SchemaOperation.Rename.Move(fresh, name)));
    }

    @Override
    public Optional<Guard> guardOf(TableName name) {
        return access().guardOf(dialect.quote(name));
    }

    @Override
    public boolean restrict(TableName name, Guard guard) {
        return access().restrict(dialect.quote(name), guard);
    }

    @Override
    public void hideSpool(String controlSchema, String pipeline, Collection<TableName> copied) {
        access().hideSpool(controlSchema, pipeline, copied);
    }

    @Override
    public List<Obstacle> review(Collection<TableName> names, String controlSchema) {
        return UserAdditions.obstacles(
                session, names.stream().map(dialect::quote).toArray(String[]::new));
    }
}
