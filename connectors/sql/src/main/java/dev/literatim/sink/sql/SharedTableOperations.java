package dev.literatim.sink.sql;

import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.CatalogChange;
import dev.literatim.catalog.SchemaOperation;
import dev.literatim.catalog.TableState;
import dev.literatim.connector.InitialRows;
import dev.literatim.engine.SchemaOperationHandler;
import dev.literatim.engine.SpoolReplay;
import dev.literatim.history.ChangeClock;
import dev.literatim.mapping.Mapping;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.ShapedColumns;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import dev.literatim.union.Contribution;
import dev.literatim.union.UnionTable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/**
 * Takes the operations on shards and on tables that keep their deleted rows. Such a table is never replaced: a new copy
 * fills a shadow as usual, whose rows then take the place of that one source table's. The operations have not been
 * mapped.
 */
final class SharedTableOperations implements SchemaOperationHandler {
    private final Control control;
    private final Mapping mapping;
    private final Catalog catalog;
    private final SqlTarget target;
    private final Unions unions;
    private final ChangeClock clock;
    private final Predicate<TableName> recorded;

    /** The catalog is as it was before the change. */
    SharedTableOperations(Control control, Catalog catalog, SqlTarget target, Unions unions, ChangeClock clock) {
        this.control = control;
        this.catalog = catalog;
        this.target = target;
        this.unions = unions;
        this.clock = clock;
        mapping = control.mapped().mapping();
        recorded = new UnionRecords(control).recorded();
    }

    /** Until its first copy has ended, a table with soft deletes is like any other. */
    boolean takes(SchemaOperation operation) {
        TableName source = operation.subject();
        return mapping.naming().shard(source) != null
                || (mapping.sharesTable(source)
                        && recorded.test(mapping.naming().table(source)));
    }

    /**
     * For an operation that this does not take. It must not replace the rows that a rule has kept, once the rule is
     * gone.
     */
    void requireNothingKept(SchemaOperation operation) {
        List<TableName> sources = operation instanceof SchemaOperation.AbandonCopy ? List.of() : operation.subjects();
        for (TableName source : sources) {
            TableName name = mapping.naming().table(source);
            if (recorded.test(name)) {
                if (control.tables().exists(name) && !target.overwrite()) {
                    throw UnionTable.wouldLose(name, source);
                }
                new UnionRecords(control).erase(name);
            }
        }
    }

    /** Records the tables with soft deletes that have just come into service. */
    void adoptNew(CatalogChange change) {
        for (TableState table : change.changed()) {
            if (table.phase() == TableState.Phase.LIVE
                    && mapping.sharesTable(table.name())
                    && editorOf(table.name()).members().isEmpty()
                    && mapping.naming().shard(table.name()) == null) {
                editorOf(table.name()).adopt(unions.contribution(table.table()));
            }
        }
    }

    private UnionEditor editorOf(TableName source) {
        return unions.of(mapping.naming().table(source));
    }

    @Override
    public void create(SchemaOperation.Create operation) {
        Table table = operation.table();
        boolean adopted = target.rows() == InitialRows.ADOPTED;
        if (claim(table, adopted) && !adopted) {
            endRows(table.name());
        }
    }

    /** Makes the table a member. Returns whether the target may have rows of it already. */
    private boolean claim(Table source, boolean takesAnyRows) {
        UnionEditor editor = editorOf(source.name());
        Contribution joining = unions.contribution(source);
        if (!takesAnyRows && editor.hasForeignRows()) {
            if (!target.overwrite()) {
                throw SqlSchemaOperations.foreignRows(editor.name());
            }
            editor.drop();
        }
        UnionTable.Member earlier = editor.members().get(joining.shard());
        if (earlier != null && !target.overwrite()) {
            if (!earlier.pipeline().equals(control.pipeline())) {
                throw UnionTable.writtenBy(earlier.pipeline(), editor.name(), joining.shard());
            }
            if (!joining.keepsOldRows() && earlier.keepsDeleted()) {
                throw UnionTable.wouldLose(editor.name(), source.name());
            }
        }
        editor.join(joining, null);
        return earlier != null && editor.members().containsKey(joining.shard());
    }

    private void endRows(TableName source) {
        UnionEditor editor = editorOf(source);
        ShareSql sql = ShareSql.of(control, source);
        UnionTable.Member member = editor.members().get(sql.shard());
        if (member != null && member.pipeline().equals(control.pipeline())) {
            editor.changeRows(
                    member.keepsDeleted()
                            ? sql.ending(editor.name(), ShapedColumns.DELETED_AT, clock.now())
                            : deleting(sql));
        }
    }

    private static String deleting(ShareSql sql) {
        return "DELETE FROM " + sql.quote(sql.table()) + " WHERE " + sql.all();
    }

    @Override
    public void alter(SchemaOperation.Alter operation) {
        TableName source = operation.after().name();
        UnionEditor editor = editorOf(source);
        ShareSql sql = ShareSql.of(control, source);
        UnionTable.Member member = editor.members().get(sql.shard());
        if (member == null) {
            throw new Refusal(
                    "The target's table %s is missing.%nRun: literatim recopy %s".formatted(editor.name(), source));
        }
        SchemaOperation.Alter mapped = (SchemaOperation.Alter) control.mapped().of(operation);
        editor.join(unions.contribution(operation.after()), mapped.before());
        List<String> assignments = new ArrayList<>(sql.fills(mapped));
        editor.columnsLeftBy(member, sql.shard()).forEach(column -> assignments.add(sql.quote(column) + " = NULL"));
        mapped.after().columns().stream()
                .filter(column -> mapped.before().findColumn(column.id()).isEmpty()
                        && !mapped.fills().containsKey(column.id())
                        && mapped.before().findColumn(column.name()).isPresent())
                .forEach(reused -> assignments.add(sql.quote(reused) + " = NULL"));
        if (!assignments.isEmpty()) {
            editor.changeRows("UPDATE " + sql.quote(editor.name()) + " SET " + String.join(", ", assignments)
                    + " WHERE " + sql.live(mapped.after()));
        }
    }

    /**
     * Only a shard that the source has dropped, and that the user keeps, is ever renamed: to make room for a new one.
     */
    @Override
    public void rename(SchemaOperation.Rename operation) {
        SchemaOperation.Rename.Move move = operation.moves().get(0);
        UnionEditor editor = editorOf(move.from());
        ShareSql sql = ShareSql.of(control, move.from());
        if (editor.members().containsKey(sql.shard())) {
            String kept = UnionTable.keptShard(sql.shard(), operation);
            editor.changeRows(
                    "UPDATE " + sql.quote(editor.name()) + " SET " + sql.assigningShard(kept) + " WHERE " + sql.all());
            editor.relabel(sql.shard(), kept);
        }
    }

    @Override
    public void truncate(SchemaOperation.Truncate operation) {
        endRows(operation.name());
    }

    @Override
    public void drop(SchemaOperation.Drop operation) {
        UnionEditor editor = editorOf(operation.name());
        String shard = ShareSql.of(control, operation.name()).shard();
        endRows(operation.name());
        UnionTable.Member member = editor.members().get(shard);
        if (member != null && member.pipeline().equals(control.pipeline()) && !member.keepsDeleted()) {
            editor.leave(shard);
        }
    }

    @Override
    public void beginCopy(SchemaOperation.BeginCopy operation) {
        for (TableState table : operation.tables()) {
            ShareSql sql = ShareSql.of(control, table.name());
            control.tables().replacement().hideSpool(target.controlSchema(), control.pipeline(), List.of(sql.table()));
            if (table.shadow()) {
                PhysicalTable shadow = shadow(table);
                control.tables().dropIfExists(shadow.name());
                control.tables().create(shadow);
                control.tables()
                        .replacement()
                        .guardOf(sql.table())
                        .ifPresent(guard -> control.tables().replacement().restrict(shadow.name(), guard));
            } else if (claim(table.table(), false)) {
                if (mapping.shaping().softDeletes(table.name()) && !target.overwrite()) {
                    throw UnionTable.earlierCopy(sql.table(), table.name());
                }
                editorOf(table.name()).changeRows(deleting(sql));
            }
        }
    }

    private PhysicalTable shadow(TableState table) {
        return control.place(control.mapped().of(table));
    }

    @Override
    public void abandonCopy(SchemaOperation.AbandonCopy operation) {
        operation.tables().stream()
                .filter(TableState::shadow)
                .forEach(table -> control.tables().dropIfExists(shadow(table).name()));
    }

    @Override
    public void finishCopy(SchemaOperation.FinishCopy operation, SpoolReplay replay) {
        RowChanges.replay(control, catalog, operation, replay);
        for (TableState table : operation.tables()) {
            if (table.shadow()) {
                claim(table.table(), false);
                PhysicalTable shadow = shadow(table);
                editorOf(table.name()).changeRows(replacing(ShareSql.of(control, table.name()), shadow, table.id()));
                control.tables().dropIfExists(shadow.name());
            }
        }
    }

    /** A kept row that the copy has not brought is gone from the source, at a time that is not known. */
    private String[] replacing(ShareSql sql, PhysicalTable shadow, long id) {
        String table = sql.quote(sql.table());
        String columns = control.session().dialect().columnList(shadow.table().columns());
        String insert =
                "INSERT INTO " + table + " (" + columns + ") SELECT " + columns + " FROM " + sql.quote(shadow.name());
        if (!ShapedColumns.keepsDeleted(shadow.table())) {
            return new String[] {deleting(sql), insert};
        }
        String key = control.session().dialect().columnList(shadow.table().keyColumns());
        return new String[] {
            "DELETE FROM " + table + " WHERE (" + key + ") IN (SELECT " + key + " FROM " + sql.quote(shadow.name())
                    + ")",
            sql.ending(sql.table(), ShapedColumns.DELETED_AT, clock.afterCopy(id)),
            insert
        };
    }
}
