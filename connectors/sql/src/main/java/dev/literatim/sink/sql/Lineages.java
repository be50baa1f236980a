package dev.literatim.sink.sql;

import static java.util.stream.Collectors.joining;

import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.CatalogChange;
import dev.literatim.catalog.SchemaOperation;
import dev.literatim.catalog.TableState;
import dev.literatim.mapping.Naming;
import dev.literatim.mapping.Shaping;
import java.util.Collection;
import java.util.Optional;
import java.util.Set;

/**
 * Keeps the lineage of each table that waits for a new copy, among the pipeline's notes. The catalog has only the
 * newest definition, which the old table does not fit.
 */
record Lineages(Control control) {
    private static final String NOTE = "lineage ";

    /** Takes a change that is neither mapped nor recorded yet, and the mapped catalog from before it. */
    void follow(CatalogChange change, Catalog catalog) {
        for (TableState after : change.changed()) {
            Optional<TableState> known = catalog.withId(after.id());
            boolean outdated = after.phase() == TableState.Phase.PENDING
                    || after.shadow()
                    || change.operations().contains(new SchemaOperation.Drop(after.name()));
            if (outdated
                    && naming().shard(after.name()) == null
                    && known.filter(TableState::owned).isPresent()) {
                follow(recorded(after.id()), after, change);
            }
        }
    }

    private void follow(TableState before, TableState after, CatalogChange change) {
        TableState basis = before;
        boolean sameIds = after.phase() == TableState.Phase.PENDING
                && after.definition() != null
                && !change.reread().contains(after.id());
        for (SchemaOperation operation : change.operations()) {
            if (operation instanceof SchemaOperation.Alter alter
                    && alter.before().name().equals(before.name())) {
                basis = before.live(alter.after(), before.choices(), alter.keptAfter());
            }
        }
        Lineage lineage = of(basis).orElse(null);
        if (lineage != null) {
            write(
                    after.id(),
                    sameIds && basis.definition() != null
                            ? lineage.through(basis.table(), after.table(), naming())
                            : lineage);
        }
    }

    private TableState recorded(long id) {
        return control.tableStates(" AND table_id = " + id).get(0);
    }

    /** Takes an entry that has not been mapped. */
    private Optional<Lineage> of(TableState table) {
        boolean fits = table.phase() == TableState.Phase.LIVE
                || (table.phase() == TableState.Phase.COPYING && !table.shadow());
        return fits
                ? Optional.of(
                        Lineage.of(table.table(), table.kept(), naming()).adding(Shaping.addedIn(table.choices())))
                : read(table.id());
    }

    private Naming naming() {
        return control.mapped().mapping().naming();
    }

    Optional<Lineage> read(long id) {
        return new ControlRecords(control).read(NOTE + id, Lineage.class);
    }

    /** The lineage of a table from the mapped catalog. */
    Lineage ofMapped(TableState table) {
        return read(table.id())
                .orElseGet(() -> table.phase() == TableState.Phase.LIVE
                        ? Lineage.of(table.table(), table.kept(), Naming.SAME)
                        : Lineage.UNKNOWN);
    }

    /** The ids of the tables that have one. */
    Set<Long> waiting() {
        return Set.copyOf(control.session()
                .query(
                        "SELECT note FROM " + control.own(ControlTable.NOTES) + " AND note LIKE ?",
                        row -> Long.parseLong(row.getString(1).substring(NOTE.length())),
                        control.pipeline(),
                        NOTE + "%"));
    }

    void write(long id, Lineage lineage) {
        new ControlRecords(control).write(NOTE + id, lineage);
    }

    void erase(Collection<Long> ids) {
        if (!ids.isEmpty()) {
            control.session()
                    .update(
                            "DELETE FROM " + control.own(ControlTable.NOTES) + " AND note IN "
                                    + ids.stream()
                                            .map(id -> "'" + NOTE + id + "'")
                                            .collect(joining(", ", "(", ")")),
                            control.pipeline());
        }
    }
}
