package dev.literatim.sink.sql;

import static java.util.Objects.requireNonNull;

import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.CatalogChange;
import dev.literatim.catalog.SchemaOperation;
import dev.literatim.catalog.TableState;
import dev.literatim.mapping.Naming;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Sees to it that what the user has added to the target's tables outlives the operations that change or replace them.
 */
final class UserObjects {
    private final Control control;
    private final SqlTarget target;
    private final TargetTables tables;
    private final Replacement replacement;
    private final Lineages lineages;
    /** Of the change that is being taken. */
    private @Nullable TableSwaps swaps;

    UserObjects(Control control, SqlTarget target) {
        this.control = control;
        this.target = target;
        tables = control.tables();
        replacement = tables.replacement();
        lineages = new Lineages(control);
    }

    /** Has each operation taken in turn. The catalog is as it was before the first. */
    void around(CatalogChange change, Catalog catalog, Consumer<SchemaOperation> take) {
        List<SchemaOperation> operations = change.operations();
        if (operations.isEmpty() && change.removed().isEmpty()) {
            return;
        }
        ReadPrivileges guards = new ReadPrivileges(control, change);
        Set<Long> waiting = lineages.waiting();
        swaps = new TableSwaps(control, target.controlSchema(), guards, change, catalog, take);
        hideSpool(operations);
        for (int i = 0; i < operations.size(); i++) {
            SchemaOperation operation = operations.get(i);
            List<SchemaOperation> later = operations.subList(i + 1, operations.size());
            try {
                if (operation instanceof SchemaOperation.Drop drop) {
                    swaps.drop(drop, later);
                } else if (operation instanceof SchemaOperation.Rename rename) {
                    swaps.rename(rename, later);
                } else if (operation instanceof SchemaOperation.Alter alter) {
                    replacement.alter(alter, () -> take.accept(operation));
                } else if (operation instanceof SchemaOperation.Create create) {
                    create(create, catalog, guards, take);
                } else if (operation instanceof SchemaOperation.BeginCopy begin) {
                    begin(begin, waiting, guards, take);
                } else if (operation instanceof SchemaOperation.FinishCopy finish) {
                    shadows(finish.tables()).forEach(table -> replacement.requireWhole(shadow(table), table.name()));
                    take.accept(operation);
                } else if (operation instanceof SchemaOperation.AbandonCopy abandon) {
                    take.accept(operation);
                    shadows(abandon.tables()).forEach(table -> replacement.discard(shadow(table)));
                } else {
                    take.accept(operation);
                }
            } catch (Refusal refusal) {
                throw refusal.aboutTarget(operation.subjects());
            }
        }
        Stream<Long> settled = change.changed().stream()
                .filter(table -> table.phase() != TableState.Phase.PENDING && !table.shadow())
                .map(TableState::id);
        lineages.erase(Stream.concat(settled, change.removed().stream())
                .filter(waiting::contains)
                .toList());
    }

    private void hideSpool(List<SchemaOperation> operations) {
        List<TableName> copied = operations.stream()
                .flatMap(operation ->
                        operation instanceof SchemaOperation.BeginCopy begin ? begin.tables().stream() : Stream.empty())
                .map(TableState::name)
                .toList();
        if (!copied.isEmpty()) {
            replacement.hideSpool(target.controlSchema(), control.pipeline(), copied);
        }
    }

    private void create(
            SchemaOperation.Create create, Catalog catalog, ReadPrivileges guards, Consumer<SchemaOperation> take) {
        TableName name = create.table().name();
        List<TargetTables.Stage> all = List.of(TargetTables.Stage.values());
        if (requireNonNull(swaps).stayed(name)) {
            TableState table = requireNonNull(catalog.find(name)).with(name, create.table());
            empty(table, lineage(table), all);
        } else if (!overwrite(
                TableState.unknown(0, name, TableState.Phase.PENDING).with(name, create.table()), all)) {
            take.accept(create);
        }
        entered(name, guards);
    }

    private void entered(TableName name, ReadPrivileges guards) {
        guards.enter(name);
        requireNonNull(swaps).taken(name);
    }

    /**
     * Empties a table that is in the way, if the user has allowed that and there is need. Returns whether it did. A
     * table that lacks some of the source's columns, or needs values in others, was not made for them, so its other
     * columns go.
     */
    private boolean overwrite(TableState table, List<TargetTables.Stage> indexes) {
        if (!target.overwrite() || !tables.exists(table.name())) {
            return false;
        }
        PhysicalTable place = new PhysicalTable(table.name(), table.table());
        Map<TableName, TargetTable> found = control.guard().read(List.of(place));
        List<SchemaMismatch> mismatches = control.guard().mismatches(place, found, control.guard()::pipeline).stream()
                .filter(mismatch -> mismatch.stops(SchemaMismatch.Stops.WRITES))
                .toList();
        if (mismatches.isEmpty() && !tables.hasRows(table.name())) {
            return false;
        }
        TargetTable present = requireNonNull(found.get(table.name()));
        boolean madeForThem = mismatches.stream().allMatch(SchemaMismatch::inDefinition)
                && present.columns().size()
                                - TableFit.extraColumns(control.session().dialect(), table.table(), present)
                                        .size()
                        == table.table().columns().size();
        empty(table, madeForThem ? Lineage.of(table.table(), List.of(), Naming.SAME) : Lineage.UNKNOWN, indexes);
        return true;
    }

    private void begin(
            SchemaOperation.BeginCopy begin, Set<Long> waiting, ReadPrivileges guards, Consumer<SchemaOperation> take) {
        List<TableState> claimed = new ArrayList<>();
        for (TableState table : begin.tables()) {
            if (!table.shadow() && waiting.contains(table.id())) {
                // It has taken the name of a table that stayed for it.
                empty(table, lineage(table), List.of());
            } else if (table.shadow() || !overwrite(table, List.of())) {
                claimed.add(table);
            }
        }
        take.accept(new SchemaOperation.BeginCopy(begin.copy(), claimed));
        begin.tables().stream()
                .filter(table -> !table.shadow())
                .forEach(table -> new Suspensions(control).beforeCopy(table.table()));
        claimed.stream().filter(table -> !table.shadow()).forEach(table -> entered(table.name(), guards));
        shadows(claimed)
                .forEach(table -> replacement.prepare(
                        swap(table, control.place(table), table.kept().isEmpty() ? null : table.name()),
                        target.controlSchema()));
    }

    /** Gives a table its new definition and no rows, for a copy that goes straight into it. */
    private void empty(TableState table, Lineage lineage, List<TargetTables.Stage> indexes) {
        PhysicalTable blank = control.place(table.live(table.table(), "", List.of())
                .defined(table.table(), "")
                .copying(table.copy(), false));
        tables.create(blank);
        indexes.stream()
                .filter(stage -> stage != TargetTables.Stage.CREATED)
                .forEach(stage -> tables.index(blank, stage));
        replacement.swapIn(new Replacement.Swap(table.name(), lineage, blank, null), target.controlSchema());
    }

    void swapIn(TableState table) {
        Replacement.Swap swap =
                swap(table, control.place(table), requireNonNull(swaps).aside(table.name()));
        control.guard().requireNoOrphans(swap.name(), swap.fresh());
        replacement.swapIn(swap, target.controlSchema());
        replacement.discard(shadow(table));
    }

    private Replacement.Swap swap(TableState table, PhysicalTable fresh, @Nullable TableName aside) {
        return new Replacement.Swap(table.name(), lineage(table), fresh, aside);
    }

    private Lineage lineage(TableState table) {
        return lineages.read(table.id()).orElse(Lineage.UNKNOWN);
    }

    private TableName shadow(TableState table) {
        return control.place(table).name();
    }

    private static Stream<TableState> shadows(List<TableState> tables) {
        return tables.stream().filter(TableState::shadow);
    }
}
