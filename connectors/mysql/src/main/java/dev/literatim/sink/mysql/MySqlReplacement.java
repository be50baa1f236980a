package dev.literatim.sink.mysql;

import dev.literatim.catalog.SchemaOperation;
import dev.literatim.catalog.StateJson;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.TableName;
import dev.literatim.sink.sql.Dialect;
import dev.literatim.sink.sql.Lineage;
import dev.literatim.sink.sql.Replacement;
import dev.literatim.sink.sql.SqlSession;
import dev.literatim.sink.sql.TargetTables.Deferred;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Puts a new copy in a table's place, after the commit. Grants and views go by the table's name, and stay by
 * themselves.
 *
 * <p>The swap may be cut off and run again at any point. Until its one RENAME it only reads the old table, and starts
 * over. What remains to be done after the RENAME is first written to a table of chores.
 */
record MySqlReplacement(SqlSession session, MySqlTables tables) implements Replacement {
    private Dialect dialect() {
        return session.dialect();
    }

    @Override
    public void prepare(Swap swap, String controlSchema) {
        tables.defer(Deferred.task("try out the new copy of " + swap.name(), new Task(swap, true, controlSchema)));
    }

    @Override
    public void swapIn(Swap swap, String controlSchema) {
        if (swap.aside() != null) {
            ensureSchema(swap.aside());
            tables.foresee(swap.aside(), true);
        }
        tables.defer(Deferred.task(
                "put the new copy of " + swap.name() + " in its place", new Task(swap, false, controlSchema)));
        tables.foresee(swap.fresh().name(), false);
        tables.foresee(swap.name(), true);
    }

    private void ensureSchema(TableName table) {
        if (!tables.schemaExists(table.database())) {
            tables.repeatable(tables.createSchema(table.database()));
        }
    }

    void run(Task task) {
        Swap swap = task.swap();
        TableName next = tables.spare(swap.name(), "next");
        TableName chores = tables.spare(swap.name(), "chores");
        boolean renamed = !tables.exists(swap.fresh().name()) || (tables.exists(chores) && !tables.exists(next));
        if (!renamed) {
            // In this order, or the next try would think that the RENAME is done.
            drop(chores);
            drop(next);
            Optional<ReplacementTable> successor = successor(task, next);
            successor.ifPresent(one -> build(one, task, next));
            if (task.rehearsal()) {
                drop(next);
            } else if (successor.isPresent()) {

                if (swap.aside() != null) {
                    copying(swap.name(), swap.aside()).forEach(session::execute);
                }
                record(chores, successor.get().afterwards());
                rename(swap.name(), former(swap), next);
            } else {
                rename(
                        swap.name(),
                        swap.aside() == null ? former(swap) : swap.aside(),
                        swap.fresh().name());
            }
        }
        if (!task.rehearsal()) {
            finish(swap, chores);
        }
    }

    private void build(ReplacementTable successor, Task task, TableName next) {
        try {
            successor.make();
            if (!task.rehearsal()) {
                successor.fill();
            }
        } catch (Refusal refusal) {
            session.rollBack();
            drop(next);
            throw refusal;
        }
    }

    private Optional<ReplacementTable> successor(Task task, TableName next) {
        TableName name = task.swap().name();
        if (!tables.exists(name)) {
            return Optional.empty();
        }
        new Attachments(session, name)
                .requireNoHiddenTriggers(tables.spare(new TableName(task.otherSchema(), name.table()), "probe"));
        return Optional.of(new ReplacementTable(session, tables.types(), task.swap(), next))
                .filter(ReplacementTable::needed);
    }

    private TableName former(Swap swap) {
        return tables.spare(swap.name(), "former");
    }

    private void record(TableName table, List<DeferredAttachment> chores) {
        String name = dialect().quote(table);
        session.execute("CREATE TABLE " + name
                + " (id INT PRIMARY KEY, chores LONGTEXT CHARACTER SET utf8mb4 NOT NULL) ENGINE = InnoDB");
        session.update("INSERT INTO " + name + " VALUES (1, ?)", StateJson.writeText(chores));
        session.commit();
    }

    private void rename(TableName name, TableName away, TableName arriving) {
        String table = dialect().quote(name);
        session.execute("RENAME TABLE "
                + (tables.exists(name) ? table + " TO " + dialect().quote(away) + ", " : "")
                + dialect().quote(arriving) + " TO " + table);
    }

    private void finish(Swap swap, TableName chores) {
        drop(former(swap));
        // Other tables' foreign keys have followed the old table to its last name. They follow this one back from
        // there.
        session.execute(new Attachments(session, swap.name()).thereAndBack(former(swap)));
        if (tables.exists(chores)) {
            String recorded = session.strings("SELECT chores FROM " + dialect().quote(chores))
                    .get(0);
            List.of(StateJson.read(recorded, DeferredAttachment[].class)).forEach(chore -> chore.run(session));
            drop(swap.fresh().name());
            drop(chores);
        }
    }

    private void drop(TableName table) {
        session.execute("DROP TABLE IF EXISTS " + dialect().quote(table));
    }

    @Override
    public void copyAside(TableName name, TableName aside) {
        ensureSchema(aside);
        copying(name, aside).forEach(tables::repeatable);
        tables.foresee(aside, true);
    }

    /** Each can be run twice. */
    private List<String> copying(TableName name, TableName aside) {
        String columns = ShowCreateTable.of(session, tables.presentName(name)).columns().entrySet().stream()
                .filter(column -> !column.getValue().startsWith(" GENERATED"))
                .map(column -> column.getKey())
                .collect(Collectors.joining(", "));
        String copy = dialect().quote(aside);
        String table = dialect().quote(name);
        return List.of(
                "CREATE TABLE IF NOT EXISTS " + copy + " LIKE " + table,
                "INSERT INTO %1$s (%2$s) SELECT %2$s FROM %3$s WHERE NOT EXISTS (SELECT 1 FROM (SELECT 1 FROM %1$s LIMIT 1) done)"
                        .formatted(copy, columns, table));
    }

    @Override
    public List<String> userObjects(TableName name, Lineage lineage) {
        return ReplacementTable.userObjects(session, name, ShowCreateTable.of(session, name), lineage);
    }

    @Override
    public void alter(SchemaOperation.Alter change, Runnable take) {
        keepingComment(change.before().name(), change.after().name(), take);
    }

    @Override
    public void rename(SchemaOperation.Rename rename, Runnable take) {
        keepingComment(rename.moves().get(0).from(), rename.moves().get(0).to(), take);
    }

    /** A statement that must not run twice leaves its mark in the table's comment. */
    private void keepingComment(TableName before, TableName after, Runnable take) {
        List<String> comments = session.strings(
                "SELECT table_comment FROM information_schema.tables WHERE table_schema = ? AND table_name = ?",
                tables.presentName(before).database(),
                tables.presentName(before).table());
        take.run();
        comments.stream()
                .filter(comment -> !comment.isEmpty() && !comment.matches(ShowCreateTable.MARK))
                .forEach(comment -> tables.repeatable("ALTER TABLE " + dialect().quote(after) + " COMMENT = "
                        + dialect().text(comment)));
    }

    @Override
    public List<Obstacle> review(Collection<TableName> names, String controlSchema) {
        return names.stream()
                .map(TableName::database)
                .distinct()
                .filter(schema -> schema.equals(controlSchema) && !Attachments.seesTriggers(session, schema))
                .map(schema -> new Obstacle(
                        "The target's user cannot tell whether the tables in " + schema
                                + " have triggers, so the job will stop at a new copy of one.",
                        Attachments.triggerGrant(session, schema)))
                .toList();
    }
}
