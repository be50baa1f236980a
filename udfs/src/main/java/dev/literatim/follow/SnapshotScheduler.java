package dev.literatim.follow;

import static java.util.Objects.requireNonNull;

import dev.literatim.catalog.Cascade;
import dev.literatim.catalog.GhostNames;
import dev.literatim.catalog.Scope;
import dev.literatim.catalog.TableState;
import dev.literatim.position.Position;
import dev.literatim.schema.Collation;
import dev.literatim.schema.ForeignKey;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Gets definitions for pending tables and starts their copies. The source describes the present while the log is in the
 * past, so an answer is used only once the log has caught up with it, and only if no DDL named the table meanwhile.
 */
public final class SnapshotScheduler {

    /** A target runs a batch's operations in one transaction, which can hold only so many locks. */
    public static final int OPERATIONS_AT_ONCE = 50;

    private final CatalogEditor editor;
    private final TableLifecycle lifecycle;
    private final Policy policy;
    private final SchemaLookup.Source source;
    private final @Nullable Consumer<TableState> inlineCopy;
    private final Set<TableName> touched = new HashSet<>();
    private final Set<String> touchedDatabases = new HashSet<>();
    private @Nullable SchemaLookup lookup;
    private boolean everyCopyExact;

    /**
     * @param inlineCopy starts a table's copy in a source that sends copies with its log; null if chunk readers copy
     */
    public SnapshotScheduler(
            CatalogEditor editor,
            TableLifecycle lifecycle,
            Policy policy,
            SchemaLookup.Source source,
            @Nullable Consumer<TableState> inlineCopy) {
        this.inlineCopy = inlineCopy;
        this.editor = editor;
        this.lifecycle = lifecycle;
        this.policy = policy;
        this.source = source;
    }

    /** Has the table's definition and rows read from the source again, ignoring any lookup that is under way. */
    public void readAfresh(TableName name, String reason) {
        touch(name);
        lifecycle.readAfresh(name, reason);
    }

    /** A source that sends copies with its log is asked only for the included tables. */
    boolean logHasEveryTable() {
        return inlineCopy == null;
    }

    void touch(TableName name) {
        if (lookup != null) {
            touched.add(name);
        }
    }

    void touchDatabase(String name) {
        if (lookup != null) {
            touchedDatabases.add(name);
        }
    }

    /** The table as the source has it now, which may be later than the log's position. */
    Optional<Table> describe(TableName name) {
        return source.lookup(Set.of(name), null, unused -> false).findings().get(name)
                        instanceof SchemaLookup.Found found
                ? Optional.of(found.table())
                : Optional.empty();
    }

    /** Has each table read from one snapshot, for a source without a log that could reconcile its chunks. */
    public void copyExactly() {
        everyCopyExact = true;
    }

    /** Drops the lookup that is waiting for the log, when any table may have changed since. */
    public void discardLookup() {
        lookup = null;
    }

    /** To be called between transactions. It runs {@code send} whenever the editor has grown large. */
    public void advance(Predicate<Position> hasRead, Runnable send) {
        lifecycle.reconcileDependencies();
        if (lookup == null && lifecycle.needsLookup()) {
            touched.clear();
            touchedDatabases.clear();
            Set<TableName> names = lifecycle.dueForLookup().stream()
                    .map(TableState::name)
                    .collect(Collectors.toCollection(LinkedHashSet::new));
            lookup = source.lookup(
                    names, editor.isListed() ? null : policy.filter(), name -> lifecycle.find(name) != null);
        }
        if (lookup != null && hasRead.test(lookup.asOf())) {
            SchemaLookup answered = lookup;
            lookup = null;
            schedule(answered, send);
        }
    }

    /** Every definition is taken first, since whether a copy can begin depends on the tables around it. */
    private void schedule(SchemaLookup answered, Runnable send) {
        List<Long> defined = new ArrayList<>();
        for (var finding : inOrder(answered)) {
            TableName name = finding.getKey();
            TableState table = lifecycle.find(name);
            if (table == null && policy.filter().includes(name)) {
                table = lifecycle.enter(name, TableState.Phase.PENDING);
            }
            if (touched.contains(name) || touchedDatabases.contains(name.database())) {
                continue;
            }
            if (table == null) {
                defineOutside(name, finding.getValue());
            } else if (table.phase() == TableState.Phase.PENDING && define(table, finding.getValue())) {
                defined.add(table.id());
            }
            sendIfLarge(send);
        }
        lifecycle.reconcileDependencies();
        List<TableState> ready = defined.stream()
                .map(editor.catalog()::get)
                .filter(table -> !lifecycle.heldUp(table))
                .toList();
        for (TableState table : ready) {
            begin(table);
            sendIfLarge(send);
        }
        if (answered.databases() != null) {
            listed(answered.databases());
        }
        lifecycle.reconcileDependencies();
    }

    private void sendIfLarge(Runnable send) {
        if (editor.operations() >= OPERATIONS_AT_ONCE) {
            send.run();
        }
    }

    /**
     * Missing tables come first and the ghost tables of online schema changes last, so that the check for hidden
     * columns knows each table whose values a later one may hold.
     */
    private static List<Map.Entry<TableName, SchemaLookup.Finding>> inOrder(SchemaLookup answered) {
        return answered.findings().entrySet().stream()
                .sorted(Comparator.comparing((Map.Entry<TableName, SchemaLookup.Finding> one) ->
                                one.getValue() instanceof SchemaLookup.Found)
                        .thenComparing(
                                one -> !GhostNames.originals(one.getKey()).isEmpty()))
                .toList();
    }

    private void listed(Map<String, Collation> found) {
        Map<String, Collation> databases = new HashMap<>(found);
        databases.keySet().removeAll(touchedDatabases);
        databases.putAll(editor.catalog().scope().databases());
        editor.setScope(new Scope(policy.filter().whole(), databases));
    }

    /**
     * Takes in every table that is not known yet as live, without a copy.
     *
     * @param createdLater gives the tables that the log itself will bring
     * @param check refuses answers that may not describe the tables as they were at the log's position
     */
    public void adopt(
            Function<SchemaLookup, Set<TableName>> createdLater, Consumer<SchemaLookup> check, Runnable send) {
        SchemaLookup present = source.lookup(Set.of(), policy.filter(), name -> lifecycle.find(name) != null);
        Map<TableName, SchemaLookup.Finding> findings = new LinkedHashMap<>(present.findings());
        findings.keySet().removeAll(createdLater.apply(present));
        SchemaLookup answered = new SchemaLookup(present.asOf(), findings, present.databases());
        check.accept(answered);
        inOrder(answered).forEach(finding -> {
            if (finding.getValue() instanceof SchemaLookup.Found found) {
                lifecycle.create(found.table());
            } else if (finding.getValue() instanceof SchemaLookup.Sequence) {
                lifecycle.enter(finding.getKey(), TableState.Phase.SEQUENCE);
            }
            sendIfLarge(send);
        });
        listed(requireNonNull(answered.databases()));
        for (lifecycle.reconcileDependencies();
                lifecycle.outside().unknown().findAny().isPresent();
                lifecycle.reconcileDependencies()) {
            SchemaLookup parents = source.lookup(
                    lifecycle.outside().unknown().map(TableState::name).collect(Collectors.toSet()),
                    null,
                    name -> true);
            check.accept(parents);
            lifecycle
                    .outside()
                    .unknown()
                    .toList()
                    .forEach(table -> lifecycle
                            .outside()
                            .define(
                                    table,
                                    parents.findings().get(table.name()) instanceof SchemaLookup.Found found
                                            ? found.table()
                                            : null));
        }
    }

    /** Returns whether the table is still there. */
    private boolean define(TableState table, SchemaLookup.Finding finding) {
        if (!(finding instanceof SchemaLookup.Found found)) {
            lifecycle.drop(table);
            if (finding instanceof SchemaLookup.Sequence) {
                lifecycle.enter(table.name(), TableState.Phase.SEQUENCE);
            }
            return false;
        }
        lifecycle.requireSafe(found.table());
        Refusal.within(
                table.name(),
                () -> lifecycle.put(table.defined(found.table(), policy.format().choicesFor(found.table()))));
        editor.noteReread(table.id());
        redefined(table, found.table());
        return true;
    }

    private void defineOutside(TableName name, SchemaLookup.Finding finding) {
        TableState table = editor.catalog().findOutside(name);
        if (table != null && !table.tracked()) {
            Table definition = finding instanceof SchemaLookup.Found found ? found.table() : null;
            lifecycle.outside().define(table, definition);
            if (definition != null) {
                redefined(table, definition);
            }
        }
    }

    private void redefined(TableState former, Table definition) {
        lifecycle.rowStates().redefined(former.id(), former.readable() ? former.definition() : null);
        // While the table's own foreign keys were unknown, cascades may have passed through it unseen.
        if (!former.readable()
                && inlineCopy == null
                && definition.foreignKeys().stream().anyMatch(ForeignKey::cascades)) {
            Cascade.from(editor.catalog(), former.name())
                    .forEach(cascade ->
                            lifecycle.missed(cascade, "cascades through " + former.name() + " may have been missed"));
        }
    }

    private void begin(TableState table) {
        if (inlineCopy != null) {
            inlineCopy.accept(table);
        } else {
            // The bounds of chunks are keys, and are stored in the target.
            lifecycle.begin(
                    table,
                    everyCopyExact
                            || table.exact()
                            || !table.table().pagesByKey()
                            || policy.mapping().hidesKeyOf(table.table()));
        }
    }
}
