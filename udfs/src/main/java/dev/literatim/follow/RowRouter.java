package dev.literatim.follow;

import dev.literatim.catalog.Cascade;
import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.RowState;
import dev.literatim.catalog.TableState;
import dev.literatim.change.LoggedRows;
import dev.literatim.change.Route;
import dev.literatim.decode.Presence;
import dev.literatim.schema.ServerVersion;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides where a table's logged rows and their cascades go. Where the target or a row state could not take them, it
 * has that table read from the source again.
 */
public final class RowRouter {
    private final Catalog catalog;
    private final TableLifecycle lifecycle;
    private final RowStates rowStates;
    private final Policy policy;
    private final ServerVersion server;
    private final PartialImages partialImages;
    private final ToLongFunction<TableState> resolvedLayouts;

    /** The last gives the schema version for the rows that the resolver makes for a table. */
    public RowRouter(
            CatalogEditor editor,
            TableLifecycle lifecycle,
            Policy policy,
            ServerVersion server,
            ToLongFunction<TableState> resolvedLayouts) {
        this.catalog = editor.catalog();
        this.lifecycle = lifecycle;
        this.policy = policy;
        this.server = server;
        this.resolvedLayouts = resolvedLayouts;
        rowStates = lifecycle.rowStates();
        partialImages = new PartialImages(catalog, lifecycle, policy);
    }

    /**
     * The properties of a rows event that decide its route, apart from its values.
     *
     * @param mayBeGone it deletes from a table in which a cascade has deleted rows, in the same transaction
     */
    public record Shape(LoggedRows.Kind kind, Presence presence, Cascading cascading, boolean mayBeGone) {}

    /**
     * The answer for an event.
     *
     * @param route null if the rows are passed over, because the table's copy will have them
     * @param reusable it holds for every event of the same shape, until the catalog changes
     * @param thinned the tables from which its cascades may delete rows
     * @param reached all the tables that they may change
     */
    public record Decision(@Nullable Route route, boolean reusable, Set<Long> thinned, Set<Long> reached) {}

    /**
     * For a table that is {@link TableState#readable}. The predicate tells whether the event changes any of some
     * columns.
     */
    public Decision route(long tableId, long layout, Shape shape, Predicate<int[]> changes) {
        rowStates.sawRows(tableId);
        boolean reusable = partialImages.admit(tableId, shape, changes);
        boolean repeats = mayRepeat(catalog.get(tableId), shape);
        if (repeats) {
            requireKnownRows(catalog.get(tableId));
        }
        Set<CascadePlan.Link> links = new LinkedHashSet<>();
        Set<Long> thinned = new HashSet<>();
        Set<Long> reached = new HashSet<>();
        TableState table = catalog.get(tableId);
        for (Cascade cascade : cascades(table, shape)) {
            int[] columns = table.table().positionsOf(cascade.parentColumns(table.table()));
            RowState state = rowStates.of(tableId);
            boolean known = shape.presence().firstHas(columns)
                    || (state != null && state.hasEveryRow() && state.shape().keeps(columns));
            CascadePlan plan = new CascadePlan(catalog, rowStates, cascade, known);
            if (plan.lossless()) {
                links.addAll(plan.links);
                thinned.addAll(plan.thinned);
                reached.addAll(plan.reached);
            } else if (shape.kind().updates() && !changes.test(columns)) {
                reusable = false;
            } else {
                if (!known) {
                    rowStates.demand(tableId, RowState.Demand.ALWAYS);
                }
                plan.acceptLosses(lifecycle, lostTo(cascade));
                return route(tableId, layout, shape, changes);
            }
        }

        List<Route.Step> steps = steps(table, links);
        Route.Role role = (shape.mayBeGone() || repeats) ? Route.Role.MAYBE_GONE : Route.Role.LOGGED;
        return new Decision(
                table.inStep() || !steps.isEmpty() ? to(table, layout, role, steps) : null, reusable, thinned, reached);
    }

    /** Whether the event may have a row that a logged cascade has changed already. */
    private static boolean mayRepeat(TableState table, Shape shape) {
        return shape.cascading() == Cascading.AFTER_SERVER
                ? shape.kind() != LoggedRows.Kind.INSERT && !Cascade.into(table).isEmpty()
                : shape.cascading() == Cascading.BY_SERVER
                        && shape.kind() == LoggedRows.Kind.DELETE
                        && Cascade.deletesFromItself(table);
    }

    /** A target that goes by keys can take a change twice. For any other, only the row state can tell the second. */
    private void requireKnownRows(TableState table) {
        RowState state = rowStates.of(table.id());
        if (!table.outside()
                && (!policy.targetCompletes(table) || table.table().keyColumns().isEmpty())
                && (state == null || !state.complete())) {
            rowStates.demand(table.id(), RowState.Demand.ALWAYS);
            if (table.inStep()) {
                lifecycle.copyAgain(
                        table, "the source may have logged a row twice, for a statement and for its cascade");
            }
        }
    }

    /** For the rows that are read from the source for a table's row state. */
    public Route backfill(long tableId, long layout) {
        return new Route(layout, tableId, 0, Route.Role.UNSENT, 0, false, steps(catalog.get(tableId), Set.of()));
    }

    private Route to(TableState table, long layout, Route.Role role, List<Route.Step> steps) {
        return new Route(
                layout,
                table.id(),
                table.copy(),
                table.inStep() ? role : Route.Role.UNSENT,
                0,
                policy.ranges(table),
                steps);
    }

    private List<Route.Step> steps(TableState first, Set<CascadePlan.Link> links) {
        if (links.isEmpty() && storedRows(first.id()) == null) {
            return List.of();
        }
        List<Long> tables = Stream.concat(
                        Stream.of(first.id()),
                        links.stream().map(link -> link.cascade().child()))
                .distinct()
                .toList();
        Map<TableName, List<CascadePlan.Link>> byParent = links.stream()
                .collect(Collectors.groupingBy(
                        link -> link.cascade().reference().key().parent()));
        List<Route.Step> steps = new ArrayList<>();
        for (long id : tables) {
            TableState table = catalog.get(id);
            steps.add(new Route.Step(
                    to(table, resolvedLayouts.applyAsLong(table), Route.Role.CASCADED, List.of()),
                    storedRows(id),
                    byParent.getOrDefault(table.name(), List.of()).stream()
                            .sorted(Comparator.comparing(
                                    CascadePlan.Link::cascade, Cascade.order(catalog, table.table(), server)))
                            .map(link -> link(link, table.table(), tables))
                            .toList()));
        }
        return steps;
    }

    private static Route.Link link(CascadePlan.Link link, Table parent, List<Long> tables) {
        Cascade cascade = link.cascade();
        return new Route.Link(
                tables.indexOf(cascade.child()),
                cascade.reference().number(),
                cascade.parentColumns(parent).stream()
                        .map(parent.columns()::indexOf)
                        .toList(),
                cascade.parentDeleted(),
                link.inRowState(),
                link.inTarget());
    }

    private @Nullable Long storedRows(long table) {
        RowState state = rowStates.of(table);
        return state == null || !state.storesRows() ? null : state.id();
    }

    /** For rows that cannot be read. Whatever they may cascade into is read from the source again. */
    public void passOver(TableState table, Shape shape) {
        rowStates.lose(table.id());
        cascades(table, shape).forEach(cascade -> lifecycle.missed(cascade, lostTo(cascade)));
    }

    private static String lostTo(Cascade cascade) {
        return "a foreign key cascaded from " + cascade.reference().key().parent() + " into rows that are not known";
    }

    private List<Cascade> cascades(TableState table, Shape shape) {
        if (shape.cascading() != Cascading.UNLOGGED || shape.kind() == LoggedRows.Kind.INSERT) {
            return List.of();
        }
        if (!shape.kind().updates()) {
            return Cascade.ofDelete(catalog, table.name());
        }
        // A delete from a system-versioned table is logged as an update of the row's end.
        boolean versioned =
                table.definition() == null ? server.mariaDb() : table.table().versioning() != null;
        return versioned ? Cascade.from(catalog, table.name()) : Cascade.ofUpdate(catalog, table.name());
    }
}
