package dev.literatim.follow;

import dev.literatim.catalog.Cascade;
import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.Chunk;
import dev.literatim.catalog.RowState;
import dev.literatim.catalog.SchemaOperation;
import dev.literatim.catalog.Scope;
import dev.literatim.catalog.TableState;
import dev.literatim.mapping.HiddenDefaults;
import dev.literatim.mapping.TakenNames;
import dev.literatim.position.Position;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.helpers.NOPLogger;

/** Moves tables between their phases. It is the only place that starts, gives up or ends a copy. */
public final class TableLifecycle {

    private final CatalogEditor editor;
    private final Catalog catalog;
    private final Policy policy;
    private final HiddenColumns hiddenColumns;
    private final RowStates rowStates;
    private final OutsideTables outside;
    private final GhostTables ghosts;
    private final EndlessCopies endless = new EndlessCopies();
    /** The ids of each open copy's tables. Only format version 1 began copies of several. */
    private final Map<Long, List<Long>> copies = new LinkedHashMap<>();

    private final Set<Long> pending = new LinkedHashSet<>();
    private final TakenNames takenNames;

    private Logger log = LoggerFactory.getLogger(TableLifecycle.class);
    private List<TableState> due = List.of();
    private long dueAt = -1;
    private long reconciled = -1;

    public TableLifecycle(CatalogEditor editor, Policy policy) {
        this.editor = editor;
        this.catalog = editor.catalog();
        this.policy = policy;
        hiddenColumns = new HiddenColumns(catalog, policy.mapping());
        takenNames = new TakenNames(policy.mapping());
        ghosts = new GhostTables(catalog, policy);
        rowStates = new RowStates(editor, policy);
        outside = new OutsideTables(editor, policy, rowStates);
        for (TableState table : catalog.tables()) {
            if (table.phase() == TableState.Phase.COPYING) {
                copies.computeIfAbsent(table.copy(), unused -> new ArrayList<>())
                        .add(table.id());
            } else if (table.phase() == TableState.Phase.PENDING) {
                pending.add(table.id());
            }
        }
    }

    /** For a replay. The target has been through all of it, so there is nothing to tell the user. */
    public void silence() {
        log = NOPLogger.NOP_LOGGER;
    }

    public RowStates rowStates() {
        return rowStates;
    }

    GhostTables ghosts() {
        return ghosts;
    }

    OutsideTables outside() {
        return outside;
    }

    /** Brings the outside tables and the row states in line with the catalog. To be called between transactions. */
    public void reconcileDependencies() {
        if (reconciled != editor.revision()) {
            pending.stream().map(catalog::get).filter(ghosts::isGuest).toList().forEach(this::drop);
            reconciled = editor.revision();
        }
        outside.reconcile();
        rowStates.reconcile();
    }

    /** Brings the catalog in line with options that differ from the last run's. */
    public void reconcile() {
        outside.all().stream()
                .filter(table -> policy.filter().includes(table.name()))
                .forEach(editor::remove);
        hiddenColumns.requireHiddenInOldRows();
        hiddenColumns.earlierNames().reconcile(editor);
        new SetAsideTables(editor, this, policy).leaveOut();
        for (TableState listed : catalog.tables()) {
            TableState table = catalog.get(listed.id());
            if (ghosts.wasGuest(table) && !ghosts.mayBeGuest(table.name())) {
                drop(table);
                continue;
            } else if (ghosts.isGuest(table) && !ghosts.wasGuest(table)) {
                log.info(
                        "{} is no longer included. Its copy stays in the target, and is not kept in step.",
                        table.name());
                forget(table);
                if (table.readable()) {
                    outside.takeOver(table.table());
                }
                continue;
            }
            hiddenColumns.requireRulesKept(table);
            requireMappable(table);
            if (policy.retypes(table)) {
                copyAgain(table, "the options that choose its types, masks or rows have changed");
            } else if (policy.outdates(table)) {
                copyAgain(table, "an earlier version began its copy");
            } else if (table.definition() != null && HiddenDefaults.showsAny(table.table(), policy.mapping())) {
                put(table);
            }
        }
        if (policy.mapping().hidesAnything() && !policy.mapping().shapingRules().isEmpty()) {
            // The target takes hidden columns from the rows that dropped tables have left at a run's first change.
            editor.forceChange();
        }
        if (!policy.filter().whole().equals(catalog.scope().filter())) {
            editor.setScope(Scope.UNKNOWN);
        }
    }

    /** The source's table of this name, as far as the pipeline knows one. */
    public @Nullable TableState find(TableName name) {
        TableState table = catalog.find(name);
        return table == null || table.phase() == TableState.Phase.KEPT ? null : table;
    }

    /** As {@link #find}, or else the outside table of this name. */
    public @Nullable TableState findAnywhere(TableName name) {
        TableState table = find(name);
        return table == null ? catalog.findOutside(name) : table;
    }

    /** Enters a name that the catalog does not have. */
    TableState enter(TableName name, TableState.Phase phase) {
        TableState left = catalog.find(name);
        TableState table = TableState.unknown(editor.nextId(), name, phase);
        if (left != null
                && left.phase() == TableState.Phase.KEPT
                && policy.mapping().shaping().softDeletes(name)) {
            // It goes on with the rows that were deleted under its name.
            editor.remove(left);
            table = phase == TableState.Phase.PENDING ? table.leftBehind().pending(null, false) : table;
        }
        makeRoomFor(name);
        put(table);
        return table;
    }

    void makeRoomFor(TableName name) {
        TableState kept = catalog.find(name);
        if (kept != null && kept.phase() == TableState.Phase.KEPT) {
            editor.setAside(name);
            editor.remove(kept);
        }
    }

    void create(Table table) {
        hiddenColumns.requireSafe(table);
        TableState entered = enter(table.name(), TableState.Phase.PENDING);
        if (HiddenDefaults.lacksAny(table, policy.mapping())
                || !policy.rowFilters().fit(table)) {
            return;
        }
        editor.add(new SchemaOperation.Create(table));
        Refusal.within(
                table.name(), () -> put(entered.live(table, policy.format().choicesFor(table), List.of())));
    }

    /** Takes in a ghost table that is not included, unless that would be refused. */
    void createGuest(Table ghost) {
        try {
            hiddenColumns.requireSafe(ghost);
            policy.format().requireFit(ghost);
        } catch (Refusal e) {
            log.debug("{} is not followed", ghost.name(), e);
            return;
        }
        create(ghost);
    }

    /** Refuses the rows of a CREATE TABLE … SELECT that may hold hidden values. */
    public void filledByQuery(TableName name) {
        requireNotSelected(() -> Optional.ofNullable(find(name)).map(TableState::definition));
    }

    /** Asks for the definition only if the pipeline hides something. */
    void requireNotSelected(Supplier<Optional<Table>> filled) {
        hiddenColumns.requireNotSelected(filled);
    }

    /** Refuses a definition that was read from the source, if it may show hidden values. */
    void requireSafe(Table table) {
        hiddenColumns.requireSafe(table);
        // Only here, of a table as it is now. One that the log shows on its way there just waits for this lookup.
        policy.rowFilters().requireFit(table);
    }

    /** Makes a table live and empty in the target, under the definition that it has here. */
    public void replace(TableState table) {
        if (table.owned()) {
            editor.add(new SchemaOperation.Drop(table.name()));
        }
        editor.add(new SchemaOperation.Create(table.table()));
        put(table.live(table.table(), policy.format().choicesFor(table.table()), List.of()));
    }

    /**
     * Forgets the table's definition, so that it and the rows are read from the source again. A name that is not
     * included is ignored.
     */
    public void readAfresh(TableName name, String reason) {
        TableState table = find(name);
        TableState watched = catalog.findOutside(name);
        if (table != null) {
            restart(table, null, table.exact(), reason);
            rowStates.lose(table.id());
        } else if (watched != null) {
            outside.doubt(watched);
        } else if (policy.filter().includes(name)) {
            enter(name, TableState.Phase.PENDING);
        }
    }

    public void copyAgain(TableState table, String reason) {
        restart(table, table.definition(), table.exact(), reason);
    }

    void copyAgainExactly(TableState table, String reason) {
        restart(table, table.definition(), true, reason);
    }

    /** For a table whose rows have changed in a way that the log does not show. */
    public void loseRows(TableState table, String reason) {
        rowStates.lose(table.id());
        if (!table.outside()) {
            copyAgain(table, reason);
        }
    }

    /**
     * Counts a change that not even row state could resolve, before the table or its row state is read again for it.
     */
    public void spoiledBy(long id, String cause) {
        TableState table = catalog.get(id);
        RowState state = rowStates.of(id);
        if (!table.inStep() && (state == null || !state.storesRows())) {
            return;
        }
        if (!table.outside()) {
            endless.spoiled(table, cause, System.currentTimeMillis());
        }
        if (table.phase() == TableState.Phase.PENDING) {
            put(table.restartedAt(System.currentTimeMillis()));
        }
    }

    /** Has all that a cascade may have changed read again, since its parent's rows are not known. */
    public void missed(Cascade cascade, String reason) {
        new CascadePlan(catalog, rowStates, cascade, false).acceptLosses(this, reason);
    }

    /** After a stretch of the log that may have held anything. */
    public void copyEverythingAgain(String reason) {
        for (TableState table : catalog.tables()) {
            if (table.inStep()) {
                copyAgain(table, reason);
            }
        }
        for (TableState table : catalog.tables()) {
            if (table.tracked()) {
                put(table.tracking(false));
            }
            rowStates.lose(table.id());
        }
        outside.all().forEach(outside::doubt);
    }

    /**
     * For a RENAME or a TRUNCATE. A query sees the table that has a name now, even in an earlier snapshot, so rows that
     * were read shortly before such a statement may be another table's.
     */
    void nameMoves(TableName name) {
        TableState table = catalog.findAnywhere(name);
        RowState state = table == null ? null : rowStates.of(table.id());
        if (table == null
                || state == null
                || (state.complete() && state.backfill().provisionalUntil() == null)) {
            return;
        }
        rowStates.lose(table.id());
        if (state.backfill().provisionalUntil() != null) {
            String reason = "the rows of " + name + " were read just as it was renamed or truncated";
            if (table.inStep()) {
                copyAgain(table, reason);
            }
            Cascade.from(catalog, name).forEach(cascade -> missed(cascade, reason));
        }
    }

    /** Copies every table again and looks for new ones, as after a gap in the log. */
    public void startOver(String reason) {
        copyEverythingAgain(reason);
        listAgain();
    }

    /** Has the source's tables listed again, since there may be new ones. */
    public void listAgain() {
        editor.setScope(Scope.UNKNOWN);
    }

    TableState restart(TableState table, @Nullable Table definition, boolean exact, String reason) {
        TableState current = catalog.get(table.id());
        if (current.inStep() && !ghosts.isGuest(current)) {
            log.info("Copying {} again: {}.", table.name(), reason);
        }
        abandon(current.copy());
        TableState restarted = (current.inStep() ? current.restartedAt(System.currentTimeMillis(), reason) : current)
                .pending(definition, exact);
        if (!restarted.equals(catalog.get(table.id()))) {
            put(restarted);
        }
        return restarted;
    }

    /** Leaves a table pending in the target's catalog, and takes it out of this one. */
    void suspend(TableState table) {
        if (table.definition() != null) {
            abandon(table.copy());
            put((table.inStep() ? table.restartedAt(System.currentTimeMillis()) : table).pending(null, table.exact()));
        }
        pending.remove(table.id());
        editor.removeRowState(table.id());
        catalog.remove(table.id());
        editor.touch();
    }

    private void abandon(long copy) {
        List<TableState> tables = tablesOf(copy);
        if (copies.remove(copy) != null) {
            editor.add(new SchemaOperation.AbandonCopy(copy, tables));
            tables.forEach(table ->
                    put(table.restartedAt(System.currentTimeMillis()).pending(table.definition(), table.exact())));
        }
    }

    /**
     * For a table whose place a ghost takes, or whose rows are copied again under another name. That is no drop,
     * whatever the user has said about those.
     */
    void supersede(TableState table) {
        forget(table);
        if (table.owned()) {
            editor.add(new SchemaOperation.Drop(table.name()));
            if (policy.mapping().shaping().softDeletes(table.name())) {
                leaveBehind(table.name());
            }
        }
    }

    /** To be told before a table takes another name, whether or not either is included. */
    void renaming(TableName from, TableName to) {
        TableState table = find(from);
        if (table == null) {
            hiddenColumns.earlierNames().movedOutside(from, to, editor);
        } else {
            hiddenColumns.earlierNames().leftUnder(table, to, editor);
        }
    }

    private void leaveBehind(TableName name) {
        editor.put(
                TableState.unknown(editor.nextId(), name, TableState.Phase.KEPT).leftBehind());
    }

    void drop(TableState table) {
        if (ghosts.isGuest(table)) {
            supersede(table);
            return;
        }
        if (table.owned() && policy.onDrop() == OnDrop.STOP) {
            throw stopped("dropped " + table.name()).about(table.name());
        }
        if (table.owned()
                && policy.onDrop() == OnDrop.KEEP
                && !policy.mapping().shaping().softDeletes(table.name())) {
            forget(table);
            leaveBehind(table.name());
        } else {
            supersede(table);
        }
    }

    static Refusal stopped(String what) {
        return new Refusal(
                "The source has " + what
                        + ", and --on-drop is stop. The target holds everything up to that statement.\nTo go on, run again with --on-drop follow or --on-drop keep.");
    }

    private void forget(TableState table) {
        abandon(catalog.get(table.id()).copy());
        pending.remove(table.id());
        hiddenColumns.leaving(table, editor);
        editor.remove(table);
    }

    /** Starts the copy of a pending table. */
    void begin(TableState table, boolean exact) {
        long copy = editor.nextId();
        TableState copying = table.copying(copy, exact);
        put(copying);
        copies.put(copy, List.of(copying.id()));
        editor.add(new SchemaOperation.BeginCopy(copy, List.of(copying)));
    }

    /** Ends a copy, unless it has been given up. The log must have passed all that its chunks can hold. */
    public void finish(long copy, @Nullable Position exactAt, @Nullable List<Chunk.Range> ranges) {
        List<TableState> tables = tablesOf(copy);
        if (copies.remove(copy) != null) {
            tables.stream().filter(table -> !table.kept().isEmpty()).forEach(table -> editor.setAside(table.name()));
            editor.add(new SchemaOperation.FinishCopy(copy, tables, exactAt, ranges));
            tables.forEach(table -> put(table.live(table.table(), table.choices(), List.of())));
            tables.forEach(table -> endless.ended(table.id()));
        }
    }

    private void requireMappable(TableState table) {
        if (table.definition() != null) {
            Refusal.within(table.name(), () -> {
                policy.mapping().table(table.table());
                policy.format().requireFit(table.table());
            });
        }
        takenNames.take(table.name(), other -> catalog.find(other) != null);
    }

    void put(TableState table) {
        if (table.outside()) {
            editor.put(table);
            return;
        }
        hiddenColumns.entering(table, editor);
        editor.put(
                table.definition() == null
                        ? table
                        : table.with(table.name(), HiddenDefaults.withheld(table.table(), policy.mapping())));
        requireMappable(table);
        if (table.phase() == TableState.Phase.PENDING) {
            pending.add(table.id());
        } else {
            pending.remove(table.id());
        }
    }

    /** Empty if the copy is not open. */
    public List<TableState> tablesOf(long copy) {
        return copies.getOrDefault(copy, List.of()).stream().map(catalog::get).toList();
    }

    /** The tables whose definitions are to be read now. One that is known waits until its copy can begin. */
    List<TableState> dueForLookup() {
        if (dueAt != editor.revision()) {
            due = Stream.concat(
                            pending.stream().map(catalog::get).filter(table -> !table.readable() || !heldUp(table)),
                            outside.unknown())
                    .toList();
            dueAt = editor.revision();
        }
        return due;
    }

    /** Whether a change could come that nobody would be able to resolve for the table. */
    boolean heldUp(TableState table) {
        return rowStates.holdsUp(table) || outside.holdsUp(table);
    }

    boolean needsLookup() {
        return !dueForLookup().isEmpty() || !editor.isListed();
    }

    /** Whether every table is known and live. */
    public boolean settled() {
        reconcileDependencies();
        return !needsLookup() && pending.isEmpty() && copies.isEmpty() && rowStates.settled();
    }
}
