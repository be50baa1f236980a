package dev.literatim.sink.sql;

import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.CatalogChange;
import dev.literatim.catalog.SchemaOperation;
import dev.literatim.catalog.SchemaOperation.Rename.Move;
import dev.literatim.catalog.TableState;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Takes the drops and renames of one change. Where a table steps aside and another takes its name, as at the end of an
 * online schema change, that is a new copy: what the user added stays with the name. Otherwise it goes with its table.
 */
final class TableSwaps {
    private final TargetTables tables;
    private final Replacement replacement;
    private final Lineages lineages;
    private final ReadPrivileges guards;
    private final TableGuard guard;
    private final VacatedNames vacatedNames;
    private final CatalogChange change;
    private final Catalog catalog;
    private final String controlSchema;
    private final Consumer<SchemaOperation> take;
    /** Drops and renames that wait for the operation which fills the name again. */
    private final Map<TableName, SchemaOperation> postponed = new HashMap<>();

    TableSwaps(
            Control control,
            String controlSchema,
            ReadPrivileges guards,
            CatalogChange change,
            Catalog catalog,
            Consumer<SchemaOperation> take) {
        this.controlSchema = controlSchema;
        this.guards = guards;
        this.change = change;
        this.catalog = catalog;
        this.take = take;
        tables = control.tables();
        replacement = tables.replacement();
        lineages = new Lineages(control);
        guard = control.guard();
        vacatedNames = new VacatedNames(control, catalog);
    }

    void drop(SchemaOperation.Drop drop, List<SchemaOperation> later) {
        TableState table = catalog.find(drop.name());
        // Vitess sends a new copy as a drop and a creation of the same table.
        boolean copiedAgain = table != null
                && after(drop.name()).filter(next -> next.id() == table.id()).isPresent();
        if (copiedAgain || later.stream().anyMatch(operation -> bringsAnother(operation, drop.name()))) {
            postponed.put(drop.name(), drop);
        } else {
            plainly(drop);
        }
    }

    void rename(SchemaOperation.Rename rename, List<SchemaOperation> later) {
        TableName first = rename.moves().get(0).from();
        if (rename.moves().size() == 1
                && !postponed.containsKey(rename.moves().get(0).to())
                && later.stream()
                        .anyMatch(operation -> bringsAnother(operation, first) || finishesCopy(operation, first))) {
            postponed.put(first, rename);
            return;
        }
        List<Move> moves = new ArrayList<>(rename.moves());
        for (Move move : rename.moves()) {
            Optional<Move> arrival = moves.stream()
                    .filter(other -> other.to().equals(move.from()))
                    .findFirst();
            if (postponed.containsKey(move.to())) {
                SchemaOperation departure = postponed.remove(move.to());
                if (succeed(move.to(), move.from(), destination(departure))) {
                    moves.remove(move);
                } else {
                    plainly(departure);
                }
            } else if (rename.moves().stream().noneMatch(other -> other.from().equals(move.to()))
                    && arrival.map(one -> rename.moves().stream()
                                    .noneMatch(other -> other.to().equals(one.from())))
                            .orElseGet(() -> after(move.from())
                                    .filter(next -> !next.owned())
                                    .isPresent())
                    && succeed(move.from(), arrival.map(Move::from).orElse(null), move.to())) {
                moves.remove(move);
                arrival.ifPresent(moves::remove);
            }
        }
        moves.removeIf(move -> rename.moves().stream()
                        .noneMatch(other ->
                                other.to().equals(move.from()) || other.from().equals(move.to()))
                && completesSwap(move, rename));
        if (!moves.isEmpty()) {
            plainly(new SchemaOperation.Rename(moves));
        }
    }

    /** A new table has been given this name. */
    void taken(TableName name) {
        vacatedNames.take(name);
    }

    /** Where an earlier statement has moved the name's table aside, that one is brought back and succeeded. */
    private boolean completesSwap(Move move, SchemaOperation.Rename rename) {
        TableState holder = vacatedNames.take(move.to()).orElse(null);
        TableState ghost = catalog.find(move.from());
        TableState heir = after(move.to()).orElse(null);
        if (holder == null
                || ghost == null
                || heir == null
                || holder.phase() != TableState.Phase.LIVE
                || rename.moves().stream().anyMatch(other -> other.from().equals(holder.name()))
                || !tables.exists(holder.name())
                || !replacement
                        .userObjects(ghost.name(), lineages.ofMapped(ghost))
                        .isEmpty()) {
            return false;
        }
        Lineage lineage = lineages.ofMapped(holder);
        requireNoOrphans(holder.name(), heir, move.from());
        SchemaOperation.Rename back = new SchemaOperation.Rename(List.of(new Move(holder.name(), move.to())));
        replacement.rename(back, () -> take.accept(back));
        guards.forget(move.to());
        replace(move.to(), lineage, heir, move.from(), holder.name());
        return true;
    }

    /** Whether the table of this name was to be dropped, and is still there. */
    boolean stayed(TableName name) {
        return postponed.remove(name) != null;
    }

    /** Where the old rows of a table go when its new copy is done, if they are kept. */
    @Nullable
    TableName aside(TableName name) {
        return destination(postponed.remove(name));
    }

    private static @Nullable TableName destination(@Nullable SchemaOperation departure) {
        return departure instanceof SchemaOperation.Rename rename
                ? rename.moves().get(0).to()
                : null;
    }

    private static boolean bringsAnother(SchemaOperation operation, TableName name) {
        return operation instanceof SchemaOperation.Rename rename
                && rename.moves().stream().anyMatch(move -> move.to().equals(name));
    }

    private static boolean finishesCopy(SchemaOperation operation, TableName name) {
        return operation instanceof SchemaOperation.FinishCopy finish
                && finish.tables().stream()
                        .anyMatch(table -> table.shadow() && table.name().equals(name));
    }

    private Optional<TableState> after(TableName name) {
        return change.changed().stream()
                .filter(table -> table.name().equals(name))
                .findFirst();
    }

    private void plainly(SchemaOperation operation) {
        if (operation instanceof SchemaOperation.Rename rename) {
            rename.moves().forEach(move -> guards.vacate(move.from()));
            replacement.rename(rename, () -> take.accept(rename));
            rename.moves().forEach(move -> vacatedNames.leave(move.from()));
            for (Move move : rename.moves()) {
                guards.enter(move.to());
                taken(move.to());
            }
        } else {
            guards.vacate(((SchemaOperation.Drop) operation).name());
            take.accept(operation);
        }
    }

    /**
     * Returns false, with nothing done, where the tables should just move.
     *
     * @param arriving null if the target does not have the table that takes the name
     */
    private boolean succeed(TableName name, @Nullable TableName arriving, @Nullable TableName aside) {
        TableState holder = catalog.find(name);
        TableState heir = after(name).orElse(null);
        TableState ghost = arriving == null ? null : catalog.find(arriving);
        if (holder == null || heir == null || !tables.exists(name)) {
            return false;
        }
        Lineage lineage = lineages.ofMapped(holder);
        List<String> brought =
                ghost == null ? List.of() : replacement.userObjects(ghost.name(), lineages.ofMapped(ghost));
        if (!brought.isEmpty()) {
            List<String> held = replacement.userObjects(name, lineage);
            if (held.isEmpty()) {
                return false;
            }
            throw new Refusal(
                    "The source has put %s in the place of %s, and only one can keep what was added to it in the target. The first has: %s. The second has: %s.%nDrop what was added to one of them, and run again. Both are as they were."
                            .formatted(arriving, name, String.join(", ", brought), String.join(", ", held)));
        }
        requireNoOrphans(name, heir, arriving);
        replace(name, lineage, heir, arriving, aside);
        return true;
    }

    private void requireNoOrphans(TableName holder, TableState heir, @Nullable TableName arriving) {
        if (arriving != null && heir.phase() == TableState.Phase.LIVE) {
            guard.requireNoOrphans(holder, new PhysicalTable(arriving, heir.table()));
        }
    }

    private void replace(
            TableName name, Lineage lineage, TableState heir, @Nullable TableName arriving, @Nullable TableName aside) {
        if (arriving != null && heir.phase() == TableState.Phase.LIVE) {
            replacement.swapIn(
                    new Replacement.Swap(name, lineage, new PhysicalTable(arriving, heir.table()), aside),
                    controlSchema);
        } else {
            // The heir is still to be copied, and that copy replaces the old rows.
            if (aside != null) {
                replacement.copyAside(name, aside);
            }
            if (arriving != null) {
                tables.dropIfExists(arriving);
            }
            lineages.write(heir.id(), lineage);
        }
        if (aside != null) {
            guards.enter(aside);
        }
    }
}
