package dev.literatim.sink.sql;

import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.CatalogChange;
import dev.literatim.catalog.TableState;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import dev.literatim.union.Contribution;
import dev.literatim.union.LeftRows;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The {@link UnionTable}s that one change to the catalog touches. The change has not been mapped. */
final class Unions {
    private final Control control;
    private final Catalog catalog;
    private final Map<TableName, Long> ids = new HashMap<>();
    private final Map<TableName, UnionEditor> editors = new LinkedHashMap<>();

    /** The catalog is as it was before the change. */
    Unions(Control control, Catalog catalog, CatalogChange change) {
        this.control = control;
        this.catalog = catalog;
        change.changed().forEach(table -> ids.put(table.name(), table.id()));
    }

    UnionEditor of(TableName inTarget) {
        return editors.computeIfAbsent(inTarget, name -> new UnionEditor(control, catalog, name));
    }

    Contribution contribution(Table source) {
        return Contribution.of(
                control.pipeline(),
                ids.getOrDefault(source.name(), 0L),
                source,
                control.mapped().mapping(),
                control.session().dialect().format()::choicesFor);
    }

    void withhold(LeftRows left, LongFunction<Optional<TableState>> entries) {
        new UnionRecords(control)
                .all().stream()
                        .filter(union -> left.showsHidden(union, entries))
                        .forEach(union -> of(UnionRecords.nameOf(union)).withhold(left, entries));
    }

    void finish() {
        editors.values().forEach(UnionEditor::finish);
    }

    /** The live tables whose places are to be looked at again. Takes the mapped change, and the catalog after it. */
    Stream<TableState> affected(CatalogChange mapped) {
        Set<TableName> reshaped = editors.values().stream()
                .filter(UnionEditor::reshaped)
                .map(UnionEditor::name)
                .collect(Collectors.toSet());
        return Stream.concat(
                        mapped.changed().stream().filter(table -> editors.containsKey(table.name())),
                        reshaped.isEmpty()
                                ? Stream.empty()
                                : catalog.tables().stream().filter(table -> reshaped.contains(table.name())))
                .filter(table -> table.phase() == TableState.Phase.LIVE);
    }
}
