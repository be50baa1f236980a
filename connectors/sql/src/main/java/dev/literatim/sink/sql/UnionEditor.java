package dev.literatim.sink.sql;

import static java.util.Objects.requireNonNull;

import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.SchemaOperation;
import dev.literatim.catalog.TableState;
import dev.literatim.schema.Column;
import dev.literatim.schema.ShapedColumns;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import dev.literatim.union.Contribution;
import dev.literatim.union.Joining;
import dev.literatim.union.LeftRows;
import dev.literatim.union.UnionTable;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Changes one {@link UnionTable} and its record, during one change to the catalog. DDL is held back until rows need it,
 * so that many shards join in one statement, and new indexes wait until the rows are right.
 */
final class UnionEditor implements Joining.Context {
    private static final Logger LOG = LoggerFactory.getLogger(UnionEditor.class);

    private final Control control;
    private final TargetTables tables;
    private final Catalog catalog;
    private final TableName name;
    private final Set<String> joined = new HashSet<>();

    /** The definition that the target's table has once the statements so far have run. Null if there is no table. */
    private @Nullable Table made;

    private @Nullable UnionTable union;

    /** The table is there, and the pipeline has no record of it. */
    private boolean foreign;

    private boolean reshaped;

    private Set<String> lostShards = Set.of();

    /** The catalog is as it was before the change. */
    UnionEditor(Control control, Catalog catalog, TableName name) {
        this.control = control;
        this.catalog = catalog;
        this.name = name;
        tables = control.tables();
        union = new UnionRecords(control).lock(name).orElse(null);
        members().values().stream().map(UnionTable.Member::pipeline).distinct().forEach(this::requireNoUnfinishedDdl);
        boolean exists = tables.exists(name);
        foreign = exists && union == null;
        if (union != null && !exists) {
            lost(union);
        }
        made = union == null ? null : union.table();
    }

    private void requireNoUnfinishedDdl(String pipeline) {
        if (control.of(pipeline)
                .head()
                .filter(head -> !head.unfinished().isEmpty())
                .isPresent()) {
            throw UnionTable.busy(pipeline, name);
        }
    }

    private void lost(UnionTable former) {
        lostShards = former.members().keySet();
        former.members().forEach((shard, member) -> {
            if (!shard.equals(UnionTable.WHOLE) && standing(shard, member) == Joining.Standing.IN_STEP) {
                LOG.warn(
                        "{} is gone from the target, so the pipeline '{}' is asked to copy {} again.",
                        name,
                        member.pipeline(),
                        member.source());
                control.of(member.pipeline()).requestCopy(member.source());
            }
        });
        union = null;
    }

    TableName name() {
        return name;
    }

    Map<String, UnionTable.Member> members() {
        return union == null ? Map.of() : union.members();
    }

    /** Gives, once, the members of a table that has been found gone from the target. */
    Set<String> takeLostShards() {
        Set<String> shards = lostShards;
        lostShards = Set.of();
        return shards;
    }

    boolean hasForeignRows() {
        return foreign && tables.hasRows(name);
    }

    /** Whether a column has been added, dropped or changed, which every member's writer must see. */
    boolean reshaped() {
        return reshaped;
    }

    /** The columns that a member had, and that the table still has although the member has them no longer. */
    List<Column> columnsLeftBy(UnionTable.Member former, String shard) {
        List<Integer> now = requireNonNull(members().get(shard)).columns();
        return former.columns().stream()
                .filter(id -> !now.contains(id))
                .flatMap(id -> requireNonNull(union).table().findColumn(id).stream())
                .toList();
    }

    /** For a table that has been made by other means, with just this definition. */
    void adopt(Contribution only) {
        union = UnionTable.of(only);
        made = union.table();
        foreign = false;
    }

    /** @param before the mapped definition before an ALTER that has kept the values */
    void join(Contribution table, @Nullable Table before) {
        UnionTable next = union == null
                ? null
                : Joining.join(name, union, table, before, this).orElse(null);
        if (next == null && union != null) {
            drop();
        }
        union = next == null ? UnionTable.of(table) : next;
        joined.add(table.shard());
        if (foreign) {
            adopt(table);
        }
    }

    /** Once a shard's rows are gone. The table goes with its last. */
    void leave(String shard) {
        union = requireNonNull(union).without(shard);
        if (union.members().isEmpty()) {
            drop();
        }
    }

    void withhold(LeftRows left, LongFunction<Optional<TableState>> entries) {
        if (union != null) {
            union = left.withheld(name, union, entries);
        }
    }

    void relabel(String shard, String changed) {
        union = requireNonNull(union).relabelled(shard, changed);
    }

    void drop() {
        tables.dropIfExists(name);
        union = null;
        made = null;
        foreign = false;
    }

    void changeRows(String... statements) {
        Table wanted = requireNonNull(union).table();
        Table present = made;
        bringTo(
                present == null
                        ? wanted
                        : wanted.withIndexes(wanted.indexes().stream()
                                .filter(present.indexes()::contains)
                                .toList()));
        tables.changeRows(List.of(statements));
    }

    void finish() {
        UnionRecords records = new UnionRecords(control);
        if (union == null) {
            records.erase(name);
        } else {
            bringTo(union.table());
            records.write(name, union);
        }
    }

    private void bringTo(Table wanted) {
        if (made == null) {
            PhysicalTable place = new PhysicalTable(name, indexed(wanted));
            tables.create(place);
            tables.index(place, TargetTables.Stage.LOADED);
            tables.index(place, TargetTables.Stage.CONVERGED);
        } else if (!made.equals(wanted)) {
            reshaped |= !made.columns().equals(wanted.columns());
            SchemaOperation.Alter alter =
                    new SchemaOperation.Alter(indexed(made), indexed(wanted), List.of(), List.of(), Map.of());
            if (wanted.name().equals(name)) {
                tables.replacement().alter(alter, () -> tables.alter(name, alter));
            } else {
                tables.alter(name, alter);
            }
        }
        made = wanted;
    }

    /** An index that a long value would outgrow is rebuilt by its table's writer, and a merged table has many. */
    private Table indexed(Table table) {
        Dialect dialect = control.session().dialect();
        return !ShapedColumns.isMerged(table)
                ? table
                : table.withIndexes(table.indexes().stream()
                        .filter(index ->
                                index.unique() || !dialect.mayOutgrowIndexes(table.withIndexes(List.of(index))))
                        .toList());
    }

    @Override
    public boolean holds(Table table, Column wide, Column narrow) {
        return new UnionForecast(control.session()).holds(table, wide, narrow);
    }

    @Override
    public String canonical(String column) {
        return new UnionForecast(control.session()).canonical(column);
    }

    @Override
    public Joining.Standing standing(String shard, UnionTable.Member member) {
        if (joined.contains(shard)) {
            return Joining.Standing.IN_STEP;
        }
        Optional<TableState> state = member.pipeline().equals(control.pipeline())
                ? catalog.withId(member.table())
                : control.of(member.pipeline()).tableStates(" AND table_id = " + member.table()).stream()
                        .findFirst();
        return Joining.Standing.of(state);
    }
}
