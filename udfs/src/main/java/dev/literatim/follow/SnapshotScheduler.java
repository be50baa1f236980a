package dev.literatim.follow;

import static java.util.Objects.requireNonNull;

import dev.literatim.catalog.Cascade;
import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.GhostNames;
import dev.literatim.catalog.Scope;
import dev.literatim.catalog.TableState;
import dev.literatim.position.Position;
import dev.literatim.schema.Collation;
import dev.literatim.schema.ForeignKey;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gets definitions for pending tables and starts their copies. The source describes the present while the log is in the
 * past, so an answer is used only once the log has caught up with it, and only if no DDL named the table meanwhile.
 */
public final class SnapshotScheduler {
    private static final Logger LOG = LoggerFactory.getLogger(SnapshotScheduler.class);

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

    /** Drops the lookup that is waiting for the log, when any table may have changed since. */
    public void discardLookup() {
        lookup = null;
    }

    /** To be called between transactions. It runs {@code send} whenever the editor has grown large. */
    public void advance(Predicate<Position> hasRead, Runnable send) {
        if (lookup == null && lifecycle.needsLookup()) {
            touched.clear();
            touchedDatabases.clear();
            Set<TableName> names = lifecycle.pendingTables().stream()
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

    private void schedule(SchemaLookup answered, Runnable send) {
        List<TableState> together = new ArrayList<>();
        for (var finding : inOrder(answered)) {
            TableName name = finding.getKey();
            TableState table = lifecycle.find(name);
            if (table == null) {
                table = lifecycle.enter(name, TableState.Phase.PENDING);
            }
            if (table.phase() == TableState.Phase.PENDING
                    && !touched.contains(name)
                    && !touchedDatabases.contains(name.database())) {
                schedule(table, finding.getValue(), together);
            }
            if (editor.operations() >= OPERATIONS_AT_ONCE) {
                send.run();
            }
        }
        if (!together.isEmpty()) {
            lifecycle.begin(together, true);
        }
        if (answered.databases() != null) {
            listed(answered.databases());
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
        editor.setScope(new Scope(policy.filter(), databases));
        MissedCascades.describe(editor.catalog(), policy).forEach(LOG::warn);
    }

    /**
     * Takes in every table that is not known yet as live, without a copy.
     *
     * @param check refuses answers that may not describe the tables as they were at the log's position
     */
    public void adopt(Consumer<SchemaLookup> check, Runnable send) {
        SchemaLookup answered = source.lookup(Set.of(), policy.filter(), name -> lifecycle.find(name) != null);
        check.accept(answered);
        inOrder(answered).forEach(finding -> {
            if (finding.getValue() instanceof SchemaLookup.Found found) {
                lifecycle.create(found.table());
            } else if (finding.getValue() instanceof SchemaLookup.Sequence) {
                lifecycle.enter(finding.getKey(), TableState.Phase.SEQUENCE);
            }
            if (editor.operations() >= OPERATIONS_AT_ONCE) {
                send.run();
            }
        });
        listed(requireNonNull(answered.databases()));
    }

    private void schedule(TableState table, SchemaLookup.Finding finding, List<TableState> together) {
        if (finding instanceof SchemaLookup.Found found) {
            lifecycle.requireSafe(found.table());
            TableState known = table.with(table.name(), found.table());
            if (table.definition() == null && editor.isListed()) {
                restartDependants(known);
            }
            if (inlineCopy != null) {
                inlineCopy.accept(known);
            } else if (table.exact()) {
                together.add(known);
            } else {
                // The bounds of chunks are keys, and are stored in the target.
                lifecycle.begin(
                        List.of(known),
                        !found.table().pagesByKey() || policy.mapping().hidesKeyOf(found.table()));
            }
        } else {
            lifecycle.drop(table);
            if (finding instanceof SchemaLookup.Sequence) {
                lifecycle.enter(table.name(), TableState.Phase.SEQUENCE);
            }
        }
    }

    // While the table's own foreign keys were unknown, cascades may have passed through it unseen.
    private void restartDependants(TableState table) {
        if (policy.format().holdsTables()
                && table.table().foreignKeys().stream().anyMatch(ForeignKey::cascades)) {
            Catalog catalog = editor.catalog();
            Stream.concat(
                            Cascade.ofDelete(catalog, table.name()).stream(),
                            Cascade.ofUpdate(catalog, table.name()).stream())
                    .flatMap(cascade -> cascade.closure(catalog).stream())
                    .map(cascade -> catalog.get(cascade.reference().child()))
                    .filter(child -> child.phase() == TableState.Phase.LIVE)
                    .toList()
                    .forEach(child ->
                            lifecycle.copyAgain(child, "cascades through " + table.name() + " may have been missed"));
        }
    }
}
