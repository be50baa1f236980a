package dev.literatim.follow;

import dev.literatim.catalog.Cascade;
import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.Progress;
import dev.literatim.catalog.RowShape;
import dev.literatim.catalog.Scope;
import dev.literatim.catalog.TableState;
import dev.literatim.position.Position;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * Says which of some tables a job would keep row state for, once they are all live.
 *
 * @param obstacles for each cascade that calls for a new copy whenever it acts, the cause, and on a second line the
 *     remedy
 */
public record RowStateForecast(List<Kept> kept, List<String> obstacles) {
    /** A table, and what is kept of its rows. */
    public record Kept(Table table, RowShape shape) {}

    /** The last gives the definition of a parent that is not among the tables, if there is one. */
    public static RowStateForecast of(
            List<Table> tables, Policy policy, Omissions omissions, Function<TableName, Optional<Table>> parents) {
        CatalogEditor editor = new CatalogEditor(
                new PipelineState(new Progress(Position.EMPTY, 0, 0, 0, Map.of(), null), Scope.UNKNOWN, List.of()),
                null);
        tables.forEach(table -> editor.put(TableState.unknown(editor.nextId(), table.name(), TableState.Phase.LIVE)
                .live(table, "", List.of())));
        RowStates rowStates = new RowStates(editor, policy);
        rowStates.expect(omissions);
        OutsideTables outside = new OutsideTables(editor, policy, rowStates);
        for (outside.reconcile(); outside.unknown().findAny().isPresent(); outside.reconcile()) {
            outside.unknown()
                    .toList()
                    .forEach(table ->
                            outside.define(table, parents.apply(table.name()).orElse(null)));
        }
        rowStates.reconcile();
        Reproducibility reproducibility = rowStates.reproducibility();
        return new RowStateForecast(
                rowStates.all().stream()
                        .map(state ->
                                new Kept(editor.catalog().get(state.table()).table(), state.shape()))
                        .toList(),
                editor.catalog().children().stream()
                        .flatMap(child -> Cascade.into(child).stream())
                        .filter(cascade -> omissions.cascades() && reproducibility.known(cascade))
                        .flatMap(cascade -> reproducibility.obstacle(cascade).stream())
                        .distinct()
                        .toList());
    }

    /** Whether a job may have row state for a live table, whatever its source's settings and sessions are. */
    public static boolean mayKeep(PipelineState state, TableState table, Policy policy) {
        Catalog catalog = Catalog.withOutsideTables(state);
        Set<Long> fromHere = new CascadeGraph(catalog).below(table.id());
        fromHere.add(table.id());
        return policy.format().needsWholeRows(table.name())
                || fromHere.stream()
                        .map(catalog::get)
                        .anyMatch(child -> !Cascade.into(child).stream()
                                .allMatch(cascade -> policy.targetFollows(cascade, child) && !child.outside()))
                || Cascade.from(catalog, table.name()).stream()
                        .anyMatch(cascade ->
                                !table.table().keyColumns().containsAll(cascade.parentColumns(table.table())));
    }
}
