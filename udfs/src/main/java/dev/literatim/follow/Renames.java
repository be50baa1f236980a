package dev.literatim.follow;

import static java.util.Objects.requireNonNull;

import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.GhostNames;
import dev.literatim.catalog.SchemaOperation;
import dev.literatim.catalog.TableState;
import dev.literatim.ddl.Ddl;
import dev.literatim.ddl.Statement;
import dev.literatim.schema.Column;
import dev.literatim.schema.ForeignKey;
import dev.literatim.schema.TableName;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Follows a RENAME by its net effect, so that a table may pass through a name outside the pipeline. */
final class Renames {
    private final CatalogEditor editor;
    private final TableLifecycle lifecycle;
    private final Policy policy;

    Renames(CatalogEditor editor, TableLifecycle lifecycle, Policy policy) {
        this.editor = editor;
        this.lifecycle = lifecycle;
        this.policy = policy;
    }

    void apply(List<Statement.RenameTables.Move> moves) {
        Map<TableName, TableName> origins = new LinkedHashMap<>();
        for (Statement.RenameTables.Move move : moves) {
            TableName origin = origins.remove(move.from());
            origins.put(move.to(), origin == null ? move.from() : origin);
        }
        Map<TableName, TableName> destinations = new LinkedHashMap<>();
        origins.forEach((to, from) -> destinations.put(from, to));
        destinations.entrySet().removeIf(move -> move.getKey().equals(move.getValue()));
        destinations.forEach(new SetAsideTables(editor, lifecycle, policy)::requireSameRules);
        redirectForeignKeys(destinations);

        Set<TableName> watched = moveOutsideTables(destinations);
        Set<TableName> arrivals = new LinkedHashSet<>();
        Map<Long, TableName> staying = new LinkedHashMap<>();
        List<TableState> leaving = new ArrayList<>();
        List<TableState> recopied = new ArrayList<>();
        destinations.forEach((from, to) -> {
            TableState table = lifecycle.find(from);
            if (GhostNames.originals(to).isEmpty()) {
                lifecycle.renaming(from, to);
            }
            if (table == null) {
                arrivals.add(to);
            } else if (policy.filter().includes(to)
                    && (policy.mapping().sharesTable(from) || policy.mapping().sharesTable(to))) {
                if (table.definition() != null) {
                    policy.mapping().requireStillHidden(table.table(), Ddl.renamed(table.table(), to));
                }
                policy.rowFilters().requireStillFiltered(from, to);
                recopied.add(table);
                arrivals.add(to);
            } else if (policy.filter().includes(to)) {
                staying.put(table.id(), to);
            } else {
                leaving.add(table);
            }
        });

        leaving.stream()
                .filter(TableState::readable)
                .forEach(table -> lifecycle
                        .outside()
                        .takeOver(Ddl.renamed(table.table(), requireNonNull(destinations.get(table.name())))));
        // If an unknown table takes the name of one that leaves, the old rows stay until its copy replaces them.
        for (TableState table : leaving) {
            if (staying.entrySet().stream()
                    .anyMatch(move -> move.getValue().equals(table.name())
                            && lifecycle.ghosts().isGuest(editor.catalog().get(move.getKey())))) {
                lifecycle.supersede(table);
            } else if (!arrivals.contains(table.name())) {
                lifecycle.drop(table);
            }
        }
        recopied.stream().filter(table -> !arrivals.contains(table.name())).forEach(lifecycle::supersede);
        move(staying);
        arrivals.stream()
                .filter(name -> !watched.contains(name))
                .forEach(name -> lifecycle.readAfresh(name, "another table was renamed to it"));
    }

    /** Returns the new names of those that stay outside. One that is included from now on is copied like any other. */
    private Set<TableName> moveOutsideTables(Map<TableName, TableName> destinations) {
        Map<TableName, TableState> moved = new LinkedHashMap<>();
        for (TableState table : lifecycle.outside().all()) {
            TableName name = destinations.get(table.name());
            if (name != null && table.readable() && !policy.filter().includes(name)) {
                moved.put(name, table);
            } else if (name != null || destinations.containsValue(table.name())) {
                editor.remove(table);
            }
        }
        moved.forEach((name, table) -> lifecycle.outside().define(table, Ddl.renamed(table.table(), name)));
        return moved.keySet();
    }

    private void move(Map<Long, TableName> names) {
        List<SchemaOperation.Rename.Move> moves = new ArrayList<>();
        List<TableState> moved = new ArrayList<>();
        List<Long> reshaped = new ArrayList<>();
        for (long id : names.keySet()) {
            TableState table = editor.catalog().get(id);
            if (table.phase() == TableState.Phase.COPYING) {
                lifecycle.copyAgain(table, "it was renamed during its copy");
            }
        }
        names.forEach((id, name) -> {
            TableState table = editor.catalog().get(id);
            policy.rowFilters().requireStillFiltered(table.name(), name);
            lifecycle.makeRoomFor(name);
            if (table.owned()) {
                moves.add(new SchemaOperation.Rename.Move(table.name(), name));
            }
            TableState renamed = table.with(name, table.definition() == null ? null : Ddl.renamed(table.table(), name));
            if (table.definition() != null) {
                policy.mapping().requireStillHidden(table.table(), renamed.table());
            }
            if (table.phase() == TableState.Phase.LIVE
                    && (policy.retypes(renamed)
                            || !policy.format().followsRenames()
                            || !columnNames(table).equals(columnNames(renamed)))) {
                reshaped.add(id);
            }
            moved.add(renamed);
        });
        if (!moves.isEmpty()) {
            editor.add(new SchemaOperation.Rename(moves));
        }
        moved.forEach(lifecycle::put);
        reshaped.forEach(id -> lifecycle.copyAgain(
                editor.catalog().get(id),
                policy.format().followsRenames()
                        ? "other options apply to it under its new name"
                        : "it has a new name"));
    }

    private List<String> columnNames(TableState table) {
        return policy.mapping().table(table.table()).columns().stream()
                .map(Column::name)
                .toList();
    }

    private void redirectForeignKeys(Map<TableName, TableName> destinations) {
        Catalog catalog = editor.catalog();
        List<Long> children = destinations.keySet().stream()
                .flatMap(parent -> catalog.referencesTo(parent).stream())
                .map(Catalog.Reference::child)
                .distinct()
                .toList();
        for (long id : children) {
            TableState child = catalog.get(id);
            List<ForeignKey> keys = child.table().foreignKeys().stream()
                    .map(key ->
                            key.referringTo(destinations.getOrDefault(key.parent(), key.parent()), key.parentColumns()))
                    .toList();
            lifecycle.put(child.with(child.name(), child.table().withForeignKeys(keys)));
        }
    }
}
