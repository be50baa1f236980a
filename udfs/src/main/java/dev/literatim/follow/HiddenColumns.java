package dev.literatim.follow;

import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.Exposure;
import dev.literatim.catalog.GhostNames;
import dev.literatim.catalog.TableState;
import dev.literatim.mapping.Disclosures;
import dev.literatim.mapping.Mapping;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Keeps hidden columns hidden. It compares each definition that reaches the catalog with what was hidden before: in the
 * table of that name, in the original if it is an online schema change's ghost table, and, if it is new, in every
 * other.
 */
public final class HiddenColumns {
    private final Catalog catalog;
    private final Disclosures disclosures;
    private final EarlierNames earlierNames;
    private final Map<TableName, Exposure> remembered = new LinkedHashMap<>();

    /** The lower-case names of the columns that are or were hidden in any table. Most tables have none of them. */
    private final Set<String> hiddenNames = new HashSet<>();

    public HiddenColumns(Catalog catalog, Mapping mapping) {
        this.catalog = catalog;
        disclosures = new Disclosures(mapping);
        earlierNames = new EarlierNames(catalog, mapping);
        catalog.scope().remembered().forEach(table -> remembered.put(table.table(), table));
        known().forEach(this::noteNames);
    }

    private Stream<Exposure> known() {
        return Stream.concat(
                remembered.values().stream(),
                catalog.tables().stream()
                        .filter(table -> table.definition() != null)
                        .map(disclosures::of));
    }

    private void noteNames(Exposure table) {
        table.hidden().forEach(column -> hiddenNames.add(column.name().toLowerCase(Locale.ROOT)));
    }

    private boolean hasHiddenName(Table table) {
        return table.columns().stream()
                .anyMatch(column -> hiddenNames.contains(column.name().toLowerCase(Locale.ROOT)));
    }

    /** For the deleted rows and the histories, under this run's rules. */
    public void requireHiddenInOldRows() {
        earlierNames.requireHidden();
    }

    EarlierNames earlierNames() {
        return earlierNames;
    }

    /** For a table in the catalog, under this run's rules. */
    public void requireRulesKept(TableState table) {
        if (table.definition() != null && !hiddenNames.isEmpty()) {
            disclosures.requireRulesKept(disclosures.of(table), table.table());
            disclosures.requireNothingDerived(table.table());
        }
    }

    /** For a definition that was created or read from the source, and is not in the catalog yet. */
    public void requireSafe(Table table) {
        disclosures.requireNothingDerived(table);
        TableState former = catalog.find(table.name());
        Optional<Exposure> earlier = exposureOf(table.name());
        if (earlier.isEmpty() && former != null) {
            disclosures.requireAsManyHidden(former, table);
        }
        if (hiddenNames.isEmpty()) {
            return;
        }
        Stream.concat(
                        earlier.stream(),
                        GhostNames.originals(table.name()).stream().flatMap(name -> exposureOf(name).stream()))
                .forEach(predecessor -> disclosures.requireNoHeir(predecessor, table));
        if (earlier.isEmpty() && catalog.scope().listedBefore() && (former == null || !former.owned())) {
            if (hasHiddenName(table)) {
                known().forEach(model -> disclosures.requireNoLikeness(model, table));
            }
            remembered.values().stream()
                    .filter(gone -> Optional.ofNullable(catalog.find(gone.table()))
                                    .map(TableState::phase)
                                    .orElse(TableState.Phase.KEPT)
                            == TableState.Phase.KEPT)
                    .forEach(gone -> disclosures.requireNoReturn(gone, table));
        }
    }

    /** For a table that a query has just filled. */
    void requireNotSelected(Supplier<Optional<Table>> filled) {
        if (!hiddenNames.isEmpty()) {
            filled.get()
                    .ifPresent(table -> known().filter(model -> !model.table().equals(table.name()))
                            .forEach(model -> disclosures.requireNotSelected(model, table)));
        }
    }

    private Optional<Exposure> exposureOf(TableName name) {
        TableState table = catalog.find(name);
        return table != null && table.definition() != null
                ? Optional.of(disclosures.of(table))
                : Optional.ofNullable(remembered.get(name));
    }

    /** To be told of a table before it goes into the catalog. */
    void entering(TableState table, CatalogEditor editor) {
        if (table.definition() == null) {
            Optional.ofNullable(catalog.find(table.name())).ifPresent(former -> leaving(former, editor));
            return;
        }
        disclosures.requireNothingDerived(table.table());
        noteNames(disclosures.of(table));
        earlierNames.entering(table, editor);
        if (remembered.remove(table.name()) != null) {
            editor.setRemembered(remembered.values());
        }
    }

    /** To be told of a table before the catalog loses its definition. */
    void leaving(TableState table, CatalogEditor editor) {
        earlierNames.leaving(table, editor);
        if (table.definition() != null
                && hasHiddenName(table.table())
                && GhostNames.originals(table.name()).stream().noneMatch(name -> catalog.find(name) != null)) {
            remembered.put(table.name(), disclosures.of(table));
            editor.setRemembered(remembered.values());
        }
    }
}
