package dev.literatim.follow;

import static java.util.Objects.requireNonNull;

import dev.literatim.catalog.Cascade;
import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.RowState;
import dev.literatim.catalog.TableState;
import dev.literatim.ddl.Altered;
import dev.literatim.position.Position;
import dev.literatim.schema.Table;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides which tables have a {@link RowState}, and moves each between its phases. A row state follows the source, and
 * knows nothing of the target: it outlasts a new copy, and losing it costs one only if a change then needs it.
 */
public final class RowStates {
    private final CatalogEditor editor;
    private final Catalog catalog;
    private final Policy policy;
    private final RowShapes shapes;

    /** The tables that this run has seen created or truncated, and has seen no row for since. */
    private final Set<Long> empty = new HashSet<>();

    private Omissions expected = Omissions.NONE;
    private boolean adopted;
    private long reconciled = -1;
    private @Nullable CascadeGraph graph;
    private long graphed = -1;
    private long searchedForUnknown = -1;

    RowStates(CatalogEditor editor, Policy policy) {
        this.editor = editor;
        this.catalog = editor.catalog();
        this.policy = policy;
        shapes = new RowShapes(catalog, policy);
        // The rows of a table without a key are counted, so none may be read twice.
        all().stream()
                .filter(state -> state.phase() == RowState.Phase.LOADING
                        && state.shape().key().isEmpty())
                .forEach(state -> lose(state.table()));
    }

    public void expect(Omissions omissions) {
        expected = omissions;
    }

    Reproducibility reproducibility() {
        return new Reproducibility(catalog, policy.mapping(), expected);
    }

    /** Says that the tables were never copied, so that the target may lack the rows through which a cascade passes. */
    public void targetMayLackRows() {
        adopted = true;
    }

    Omissions expected() {
        return expected;
    }

    public @Nullable RowState of(long table) {
        return editor.rowStates().get(table);
    }

    public List<RowState> all() {
        return List.copyOf(editor.rowStates().values());
    }

    CascadeGraph graph() {
        if (graph == null || graphed != editor.revision()) {
            graph = new CascadeGraph(catalog);
            graphed = editor.revision();
        }
        return graph;
    }

    /** Gives row state to just the tables that need it. To be called between transactions. */
    void reconcile() {
        if (reconciled == editor.revision()) {
            return;
        }
        Set<Long> wanted = wanted();
        all().stream()
                .map(RowState::table)
                .filter(table -> !wanted.contains(table))
                .forEach(editor::removeRowState);
        for (long id : wanted) {
            RowState state = of(id);
            if (state == null
                    || !shapes.serves(state.shape(), catalog.get(id))
                    || (empty.contains(id) && !state.complete())) {
                RowState fresh = waiting(id, RowState.Backfill.NONE);
                editor.put(empty.contains(id) ? fresh.at(RowState.Phase.COMPLETE, RowState.Backfill.NONE) : fresh);
            }
        }
        reconciled = editor.revision();
    }

    private Set<Long> wanted() {
        Set<Long> own = new LinkedHashSet<>();
        all().stream().filter(this::demanded).map(RowState::table).forEach(own::add);
        if (expected.cascades()) {
            catalog.children().stream()
                    .filter(this::neededByCascades)
                    .map(TableState::id)
                    .forEach(own::add);
        }
        if (expected.repeats()) {
            catalog.children().stream()
                    .filter(table -> !policy.targetCompletes(table) && Cascade.deletesFromItself(table))
                    .map(TableState::id)
                    .forEach(own::add);
        }
        if (expected.images() != Omissions.Images.FULL) {
            catalog.tables().stream()
                    .filter(table ->
                            table.readable() && !policy.targetCompletes(table) && expected.columnsOf(table.table()))
                    .map(TableState::id)
                    .forEach(own::add);
        }
        Set<Long> wanted = new LinkedHashSet<>();
        for (long table : own) {
            wanted.add(table);
            wanted.addAll((expected.cascades() || of(table) != null) ? graph().above(table) : Set.of());
        }
        wanted.removeIf(id -> catalog.withId(id).filter(TableState::readable).isEmpty());
        return wanted;
    }

    private boolean demanded(RowState state) {
        return state.demand() == RowState.Demand.ALWAYS
                || (state.demand() == RowState.Demand.UNTIL_COPIED
                        && Stream.concat(Stream.of(state.table()), graph().below(state.table()).stream())
                                .flatMap(id -> catalog.withId(id).stream())
                                .anyMatch(table -> table.phase() == TableState.Phase.PENDING
                                        || table.phase() == TableState.Phase.COPYING));
    }

    private boolean neededByCascades(TableState table) {
        if (table.outside()) {
            return !graph().below(table.id()).isEmpty();
        }
        // While the target's table is being copied again, it cannot pass a cascade on to the tables that stay live.
        return !Cascade.into(table).stream().allMatch(this::targetFollows)
                || ((adopted || table.restartCount() > 0)
                        && graph().below(table.id()).stream()
                                .anyMatch(id -> catalog.get(id).phase() == TableState.Phase.LIVE));
    }

    boolean targetFollows(Cascade cascade) {
        return policy.targetFollows(cascade, catalog.get(cascade.child()));
    }

    private RowState waiting(long table, RowState.Backfill backfill) {
        RowState former = of(table);
        return RowState.waiting(
                table,
                former == null ? RowState.Demand.NONE : former.demand(),
                shapes.of(catalog.get(table)),
                backfill);
    }

    /** Whether the table's copy should wait, because a change could not be resolved for it yet. */
    boolean holdsUp(TableState table) {
        RowState own = of(table.id());
        return !editor.rowStates().isEmpty()
                && ((own != null && !own.complete())
                        || graph().above(table.id()).stream()
                                .map(this::of)
                                .anyMatch(state -> state != null && !state.hasEveryRow()));
    }

    public boolean noneStoresRows() {
        return editor.rowStates().values().stream().noneMatch(RowState::storesRows);
    }

    boolean settled() {
        return editor.rowStates().values().stream().allMatch(RowState::complete);
    }

    void demand(long table, RowState.Demand demand) {
        RowState state = of(table);
        if (catalog.get(table).readable()
                && (state == null || (state.demand() != demand && state.demand() != RowState.Demand.ALWAYS))) {
            editor.put((state == null ? waiting(table, RowState.Backfill.NONE) : state).with(demand));
        }
    }

    /** The table's rows have changed in a way that the log does not show. */
    public void lose(long table) {
        empty.remove(table);
        discard(table, RowState.Backfill.NONE);
    }

    /** A cascade has passed through rows that are not stored. Pages could then never complete a cycle of tables. */
    void loseToCascade(long table) {
        Set<Long> cycle = graph().cycle(table);
        lose(table);
        cycle.forEach(member -> discard(member, RowState.Backfill.AT_ONCE));
    }

    private void discard(long table, RowState.Backfill backfill) {
        RowState state = of(table);
        if (state != null && !catalog.withId(table).map(TableState::readable).orElse(false)) {
            editor.removeRowState(table);
        } else if (state != null
                && (state.storesRows()
                        || (backfill.atOnce() && !state.backfill().atOnce()))) {
            editor.put(waiting(table, backfill));
        }
    }

    /** A row that is not all known may have moved to a key that the pages have passed. */
    void readAtOnce(long table) {
        RowState state = requireNonNull(of(table));
        editor.put(state.at(state.phase(), RowState.Backfill.AT_ONCE));
    }

    void emptied(long table) {
        lose(table);
        empty.add(table);
        // Whatever is remembered about routes would keep the table's next rows from being noticed.
        editor.touch();
    }

    boolean isEmpty(long table) {
        return empty.contains(table);
    }

    public void sawRows(long table) {
        empty.remove(table);
    }

    /** The catalog has the table as the ALTER leaves it. */
    void altered(long table, Table before, Altered altered) {
        RowState state = of(table);
        if (!altered.keepsRows()) {
            empty.remove(table);
        }
        if (state == null) {
            return;
        }
        Optional<RowShapes.Carried> carried = state.storesRows()
                ? shapes.carry(state.shape(), before, altered, catalog.get(table))
                : Optional.empty();
        if (carried.isEmpty()) {
            editor.put(waiting(table, RowState.Backfill.NONE));
        } else if (carried.get().unknownSlots()) {
            editor.put(state.with(carried.get().shape())
                    .at(
                            state.hasEveryRow() ? RowState.Phase.RELOADING : state.phase(),
                            state.backfill().fromStart()));
        } else {
            editor.put(state.with(carried.get().shape()));
        }
    }

    /** The catalog has a definition from the source in the place of this one. */
    void redefined(long table, @Nullable Table former) {
        if (former == null || !RowShapes.alike(former, catalog.get(table).table())) {
            lose(table);
            if (of(table) != null) {
                editor.put(waiting(table, RowState.Backfill.NONE));
            }
        }
    }

    /**
     * The row states that can be read from the source in this order. A cascade must be able to pass through the tables
     * above one before it stores any row.
     */
    public List<RowState> due() {
        List<RowState> open = new ArrayList<>(all());
        open.removeIf(RowState::complete);
        // A table that is above another has fewer above it, unless the two are in a cycle.
        Map<Long, Integer> depths = new HashMap<>();
        for (RowState state : open) {
            Set<Long> above = graph().above(state.table());
            above.add(state.table());
            depths.put(state.table(), above.size());
        }
        open.removeIf(state -> graph().above(state.table()).stream()
                .anyMatch(id -> !catalog.get(id).readable()));
        open.sort(Comparator.comparing((RowState state) -> depths.getOrDefault(state.table(), 0))
                .thenComparing(state -> state.backfill().atOnce()));
        return open;
    }

    /** Records how far a table has been read. The key is null before the first page, or if it must not be stored. */
    public void loading(long table, @Nullable List<String> after) {
        RowState state = requireNonNull(of(table));
        editor.put(state.at(
                state.storesRows() ? state.phase() : RowState.Phase.LOADING,
                new RowState.Backfill(
                        after, state.backfill().atOnce(), state.backfill().provisionalUntil())));
    }

    /** Records that every row has been read, before the source had logged more than this. */
    public void loaded(long table, Position high) {
        editor.put(requireNonNull(of(table)).at(RowState.Phase.COMPLETE, new RowState.Backfill(null, false, high)));
    }

    /** Makes final the row states whose reading the log has passed. */
    public void confirm(Predicate<Position> hasRead) {
        for (RowState state : all()) {
            Position until = state.backfill().provisionalUntil();
            if (until != null && hasRead.test(until)) {
                editor.put(state.at(
                        state.phase(),
                        new RowState.Backfill(
                                state.backfill().after(), state.backfill().atOnce(), null)));
            }
        }
    }

    /** For a replay, which asks the source for no definition, and so never learns what it has missed. */
    public void loseBelowUnknown() {
        if (searchedForUnknown != editor.revision()) {
            belowUnknown(catalog).forEach(this::lose);
            searchedForUnknown = editor.revision();
        }
    }

    /** The tables that a cascade may reach unseen, through one whose own foreign keys are not known. */
    private static Set<Long> belowUnknown(Catalog catalog) {
        Set<Long> reached = new HashSet<>();
        for (TableState child : catalog.children()) {
            for (Cascade cascade : Cascade.into(child)) {
                TableState parent =
                        catalog.findAnywhere(cascade.reference().key().parent());
                if (parent != null
                        && (parent.outside()
                                ? !parent.tracked()
                                : parent.phase() == TableState.Phase.PENDING && !parent.readable())) {
                    cascade.closure(catalog).forEach(onward -> reached.add(onward.child()));
                }
            }
        }
        return reached;
    }

    /**
     * The row states of one catalog, for the tables that another has under the same names and with the same columns.
     * Both must stand at one position.
     */
    public static List<RowState> transfer(List<RowState> states, Catalog from, Catalog to) {
        List<RowState> kept = new ArrayList<>();
        Set<Long> unsure = belowUnknown(from);
        for (RowState state : states) {
            TableState was = from.get(state.table());
            TableState now = to.findAnywhere(was.name());
            if (now != null
                    && now.readable()
                    && was.readable()
                    && !unsure.contains(was.id())
                    && RowShapes.alike(was.table(), now.table())) {
                kept.add(state.ofTable(now.id()));
            }
        }
        return kept;
    }
}
