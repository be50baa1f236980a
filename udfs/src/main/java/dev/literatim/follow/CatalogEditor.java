package dev.literatim.follow;

import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.CatalogChange;
import dev.literatim.catalog.ColumnLineage;
import dev.literatim.catalog.Exposure;
import dev.literatim.catalog.KeptName;
import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.RowState;
import dev.literatim.catalog.SchemaOperation;
import dev.literatim.catalog.Scope;
import dev.literatim.catalog.TableState;
import dev.literatim.schema.Collation;
import dev.literatim.schema.TableName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Edits the catalog, and collects the edits with their operations until they are sent to the target. */
public final class CatalogEditor {

    private final Catalog catalog;
    private final List<SchemaOperation> operations = new ArrayList<>();
    private final Map<Long, TableState> changed = new LinkedHashMap<>();
    private final List<Long> removed = new ArrayList<>();
    private final Map<Long, RowState> rowStates = new LinkedHashMap<>();
    private final Set<Long> reread = new HashSet<>();
    private boolean rowStatesChanged;
    private boolean scopeChanged;
    private long lastId;
    private long revision;

    /** The row states stand at the same position. They are null if the resolver has never had any. */
    public CatalogEditor(PipelineState state, @Nullable List<RowState> restored) {
        catalog = Catalog.withOutsideTables(state);
        if (restored != null) {
            restored.forEach(this::put);
            rowStatesChanged = true;
        }
        lastId = state.progress().lastId();
    }

    public Catalog catalog() {
        return catalog;
    }

    /** Whether the source's tables have been listed, so that the catalog has all that the pipeline includes. */
    public boolean isListed() {
        return catalog.scope().filter() != null;
    }

    public long lastId() {
        return lastId;
    }

    /** Goes up with every edit to a table, so that whatever was worked out from the catalog can be dropped. */
    public long revision() {
        return revision;
    }

    long nextId() {
        return ++lastId;
    }

    void put(TableState table) {
        catalog.put(table);
        revision++;
        if (table.outside()) {
            watch(table.id(), Stream.of(table));
        } else {
            changed.put(table.id(), table);
        }
    }

    void remove(TableState table) {
        catalog.remove(table.id());
        removeRowState(table.id());
        revision++;
        if (table.outside()) {
            watch(table.id(), Stream.empty());
        } else {
            changed.remove(table.id());
            removed.add(table.id());
        }
    }

    private void watch(long id, Stream<TableState> instead) {
        replaceScope(catalog.scope()
                .watching(Stream.concat(catalog.scope().outside().stream().filter(table -> table.id() != id), instead)
                        .toList()));
    }

    /** By their tables' ids. */
    Map<Long, RowState> rowStates() {
        return rowStates;
    }

    void put(RowState state) {
        rowStates.put(state.table(), state);
        rowStatesChanged = true;
        revision++;
    }

    void removeRowState(long table) {
        if (rowStates.remove(table) != null) {
            rowStatesChanged = true;
            revision++;
        }
    }

    void noteReread(long table) {
        reread.add(table);
    }

    void touch() {
        revision++;
    }

    void add(SchemaOperation operation) {
        operations.add(operation);
    }

    void setScope(Scope scope) {
        replaceScope(scope.after(catalog.scope()));
    }

    void setRemembered(Collection<Exposure> tables) {
        replaceScope(catalog.scope().remembering(List.copyOf(tables)));
    }

    void setLineage(ColumnLineage lineage) {
        replaceScope(catalog.scope().tracing(lineage));
    }

    private void replaceScope(Scope scope) {
        scopeChanged |= !scope.equals(catalog.scope());
        catalog.setScope(scope);
    }

    void setDatabase(String name, @Nullable Collation collation) {
        Map<String, Collation> databases = new HashMap<>(catalog.scope().databases());
        databases.compute(name, (unused, former) -> collation);
        setScope(new Scope(catalog.scope().filter(), databases));
    }

    /** Moves a table that the user wants kept out of the way of a new one. */
    void setAside(TableName name) {
        add(new SchemaOperation.Rename(List.of(
                new SchemaOperation.Rename.Move(name, new TableName(name.database(), keptName(name.table()))))));
    }

    String keptName(String name) {
        return KeptName.of(name, nextId());
    }

    public int operations() {
        return operations.size();
    }

    public boolean isEmpty() {
        return catalogUnchanged() && !rowStatesChanged;
    }

    /** Makes the next drain give a change, even an empty one. The writer commits at each. */
    public void forceChange() {
        scopeChanged = true;
    }

    /** All the row states, or null if they are as they were at the last call. */
    public @Nullable List<RowState> drainRowStates() {
        List<RowState> all = rowStatesChanged ? List.copyOf(rowStates.values()) : null;
        rowStatesChanged = false;
        return all;
    }

    private boolean catalogUnchanged() {
        return operations.isEmpty() && changed.isEmpty() && removed.isEmpty() && !scopeChanged;
    }

    public @Nullable CatalogChange drain() {
        if (catalogUnchanged()) {
            return null;
        }
        CatalogChange change = new CatalogChange(
                List.copyOf(operations),
                List.copyOf(changed.values()),
                List.copyOf(removed),
                scopeChanged ? catalog.scope() : null,
                reread);
        reread.clear();
        operations.clear();
        changed.clear();
        removed.clear();
        scopeChanged = false;
        return change;
    }
}
