package dev.literatim.follow;

import dev.literatim.catalog.Cascade;
import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.TableState;
import dev.literatim.change.Layout;
import dev.literatim.change.LoggedRows;
import dev.literatim.change.Route;
import dev.literatim.ddl.GeneratedColumns;
import dev.literatim.decode.Presence;
import dev.literatim.encode.Format;
import dev.literatim.schema.Column;
import dev.literatim.schema.Fill;
import dev.literatim.schema.ServerVersion;
import dev.literatim.schema.Table;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides where a table's logged rows go, and restarts the copies that could not take them.
 *
 * <p>A copy in chunks holds rows of uncertain age, so only changes that can be replayed twice may be spooled for it:
 * full row images, and a cascaded delete that goes no further. Anything else needs an exact copy, and a cascade needs
 * all the tables that it can reach to be live, or in one exact copy together.
 */
public final class RowRouter {
    private final Catalog catalog;
    private final TableLifecycle lifecycle;
    private final Format format;
    private final ServerVersion server;

    public RowRouter(CatalogEditor editor, TableLifecycle lifecycle, Format format, ServerVersion server) {
        this.server = server;
        this.catalog = editor.catalog();
        this.lifecycle = lifecycle;
        this.format = format;
    }

    /**
     * The properties of a rows event that decide its route, apart from its values.
     *
     * @param mayBeGone it deletes from a table in which a cascade has deleted rows, in the same transaction
     */
    public record Shape(LoggedRows.Kind kind, Presence presence, boolean cascadesUnlogged, boolean mayBeGone) {}

    /**
     * The answer for an event.
     *
     * @param route null if the rows are passed over, because the table's copy will have them
     * @param reusable it holds for every event of the same shape, until the catalog changes
     * @param thinned the tables from which its cascades may delete rows
     * @param reached all the tables that they may change
     */
    public record Decision(@Nullable Route route, boolean reusable, Set<Long> thinned, Set<Long> reached) {}

    /** The predicate tells whether the event changes any of some columns. */
    public Decision route(long tableId, Layout layout, Shape shape, Predicate<int[]> changes) {
        TableState table = catalog.get(tableId);
        List<Route.Onward> onward = new ArrayList<>();
        boolean reusable = true;
        for (Cascade cascade : cascades(table, shape)) {
            List<Column> referred = cascade.parentColumns(layout.table());
            int[] columns = layout.table().positionsOf(referred);
            Long copy = referred.isEmpty() || !shape.presence().firstHas(columns) ? null : destination(cascade);
            if (copy != null) {
                onward.add(new Route.Onward(
                        cascade.reference().child(),
                        copy,
                        cascade.reference().number(),
                        columns,
                        cascade.parentDeleted()));
            } else if (!shape.kind().updates() || changes.test(columns)) {
                restart(cascade);
            } else {
                reusable = false;
            }
        }
        requireReplayable(catalog.get(tableId), shape);

        if (catalog.get(tableId).phase() != TableState.Phase.PENDING && mayMovePartOfARow(layout.table(), shape)) {
            reusable = false;
            if (changes.test(keyOf(layout.table()))) {
                lifecycle.copyAgain(catalog.get(tableId), "a change of key was logged without the row's other values");
            }
        }
        table = catalog.get(tableId);
        if (table.phase() == TableState.Phase.PENDING) {
            passOver(table, shape);
            return new Decision(null, true, Set.of(), Set.of());
        }
        // One cascade may have restarted tables that an earlier one was routed to.
        for (Cascade cascade : cascades(table, shape)) {
            Predicate<Route.Onward> own =
                    one -> one.table() == cascade.reference().child()
                            && one.foreignKey() == cascade.reference().number()
                            && one.onDelete() == cascade.parentDeleted();
            if (destination(cascade) == null && onward.removeIf(own)) {
                restart(cascade);
                return route(tableId, layout, shape, changes);
            }
        }
        List<Cascade> all = cascades(table, shape).stream()
                .flatMap(cascade -> cascade.closure(catalog).stream())
                .toList();
        return new Decision(
                new Route(layout.version(), tableId, table.copy(), onward, shape.mayBeGone()),
                reusable,
                children(all.stream().filter(Cascade::deletesRows)),
                children(all.stream()));
    }

    private static Set<Long> children(Stream<Cascade> cascades) {
        return cascades.map(cascade -> cascade.reference().child()).collect(Collectors.toSet());
    }

    /** For rows of a pending table: they cannot be read, so whatever they may cascade into is copied as well. */
    public void passOver(TableState table, Shape shape) {
        cascades(table, shape).forEach(this::restart);
    }

    private List<Cascade> cascades(TableState table, Shape shape) {
        if (!shape.cascadesUnlogged() || !format.holdsTables() || shape.kind() == LoggedRows.Kind.INSERT) {
            return List.of();
        }
        if (!shape.kind().updates()) {
            return Cascade.ofDelete(catalog, table.name());
        }
        List<Cascade> cascades = new ArrayList<>(Cascade.ofUpdate(catalog, table.name()));
        // A delete from a system-versioned table is logged as an update of the row's end.
        if (table.definition() == null ? server.mariaDb() : table.table().versioning() != null) {
            cascades.addAll(Cascade.ofDelete(catalog, table.name()));
        }
        return cascades;
    }

    /** The copy whose spool can take the cascade, 0 if it can be applied at once, or null if neither. */
    private @Nullable Long destination(Cascade cascade) {
        Set<Cascade> closure = cascade.closure(catalog);
        TableState child = catalog.get(cascade.reference().child());
        boolean together =
                reached(closure).allMatch(table -> table.phase() == child.phase() && table.copy() == child.copy());
        boolean replayable = child.exact()
                || (cascade.parentDeleted() && cascade.next(catalog).isEmpty());
        boolean ready =
                child.phase() == TableState.Phase.LIVE || (child.phase() == TableState.Phase.COPYING && replayable);
        return together && ready && closure.stream().allMatch(this::reproducible) ? child.copy() : null;
    }

    /**
     * Whether the parent's values say all that the cascade does to a row. They do not if the server computes a column
     * anew.
     */
    private boolean reproducible(Cascade cascade) {
        Table child = catalog.get(cascade.reference().child()).table();
        TableState parent = catalog.find(cascade.reference().key().parent());
        return parent != null
                && parent.definition() != null
                && cascade.keepsValues(parent.table(), child)
                && (cascade.deletesRows()
                        || child.columnsOf(cascade.reference().key()).stream()
                                .noneMatch(column -> GeneratedColumns.anyReads(child, column)));
    }

    private Stream<TableState> reached(Set<Cascade> closure) {
        return closure.stream().map(cascade -> catalog.get(cascade.reference().child()));
    }

    private void restart(Cascade cascade) {
        List<TableState> tables = reached(cascade.closure(catalog)).distinct().toList();
        if (tables.stream().anyMatch(table -> table.phase() != TableState.Phase.PENDING)) {
            tables.forEach(table -> lifecycle.copyAgainExactly(
                    table,
                    "a foreign key cascaded into it from "
                            + cascade.reference().key().parent() + " in a way that cannot be replayed"));
        }
    }

    private boolean mayMovePartOfARow(Table table, Shape shape) {
        BitSet after = shape.presence().second();
        return format.splitsKeyChanges()
                && shape.kind().updates()
                && after.nextClearBit(0) < table.columns().size()
                && IntStream.of(keyOf(table)).anyMatch(after::get);
    }

    private static int[] keyOf(Table table) {
        return table.positionsOf(table.keyColumns());
    }

    private void requireReplayable(TableState table, Shape shape) {
        List<Column> columns = table.table().columns();
        Presence presence = shape.presence();
        if (presence.full(columns.size()) || table.phase() == TableState.Phase.PENDING) {
            return;
        }
        if (shape.kind() == LoggedRows.Kind.INSERT) {
            IntStream.range(0, columns.size())
                    .filter(i -> !presence.first().get(i) && columns.get(i).fill() instanceof Fill.Computed)
                    .findFirst()
                    .ifPresent(i -> lifecycle.copyAgain(
                            table,
                            "an insert was logged without its value of "
                                    + columns.get(i).name()));
            return;
        }
        List<Column> key = table.table().keyColumns();
        if (!presence.firstHas(table.table().positionsOf(key.isEmpty() ? columns : key))) {
            lifecycle.copyAgain(table, "a change was logged without the columns that identify its row");
        } else if (!format.editsJson() && shape.kind() == LoggedRows.Kind.PARTIAL_UPDATE) {
            lifecycle.copyAgain(table, "edits to a JSON value were logged without the value");
        } else if (shape.kind().updates() && table.phase() == TableState.Phase.COPYING && !table.exact()) {
            lifecycle.copyAgainExactly(table, "an update was logged without all its columns during the copy");
        }
    }
}
