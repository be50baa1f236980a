package dev.literatim.follow;

import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.GhostNames;
import dev.literatim.catalog.TableFilter;
import dev.literatim.catalog.TableState;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;

/**
 * Follows the ghost table of an online schema change although only its original is included. Every row reaches a ghost
 * through the binlog, so one that has been followed since its creation is exact at the cut-over, and takes the
 * original's place without a copy. Such a guest is never copied itself: it is dropped from the target instead.
 */
record GhostTables(Catalog catalog, Policy policy) {
    /** Whether the name is one under which an included table's ghost is filled, and the user has not excluded it. */
    boolean mayBeGuest(TableName name) {
        TableFilter filter = policy.filter();
        return policy.format().followsRenames()
                && !filter.includes(name)
                && !filter.excludes(name)
                && GhostNames.awaitsCutOver(name)
                && GhostNames.originals(name).stream().anyMatch(filter::includes)
                && GhostNames.originals(name).stream().noneMatch(policy.mapping()::sharesTable);
    }

    /** Whether a new table has the columns of a live original, and would be written under the same options. */
    boolean standsFor(Table ghost) {
        return GhostNames.originals(ghost.name()).stream()
                .map(catalog::find)
                .anyMatch(original -> original != null
                        && original.phase() == TableState.Phase.LIVE
                        && RowShapes.alike(original.table(), ghost)
                        && policy.format()
                                .choicesFor(ghost)
                                .equals(policy.format().choicesFor(ghost.withName(original.name()))));
    }

    /** For a table of the catalog. */
    boolean isGuest(TableState table) {
        return !table.outside() && !policy.filter().includes(table.name());
    }

    /** Whether the last run did not include it either. */
    boolean wasGuest(TableState table) {
        TableFilter earlier = catalog.scope().filter();
        return isGuest(table)
                && GhostNames.awaitsCutOver(table.name())
                && earlier != null
                && !earlier.includes(table.name());
    }
}
