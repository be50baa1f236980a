package dev.literatim.history;

import dev.literatim.catalog.CatalogChange;
import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.SchemaOperation;
import dev.literatim.catalog.TableState;
import dev.literatim.mapping.Mapping;
import dev.literatim.mapping.Shaping;
import dev.literatim.mapping.Share;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps each history in line with its table's place in the catalog. While the table is live, each of its rows has one
 * open version. When it stops being live they all end, and when it is live again they begin anew from the target's own
 * rows. Unless the source has emptied the table, the time between is a gap.
 *
 * @param tables the source's names of those that have open versions, by their ids
 */
public record OpenHistories(Map<Long, TableName> tables) {
    /** What a target does to one table's history. Nothing has been mapped. */
    public interface Steps {
        /** Returns false if the open versions cannot go on through it. */
        boolean alter(SchemaOperation.Alter alter);

        void end(TableName table, boolean gap);

        /** If the rows come from a copy, the time before it is not known. */
        void begin(TableState table, boolean copied);
    }

    public static OpenHistories of(@Nullable PipelineState state) {
        return new OpenHistories(Stream.ofNullable(state)
                .flatMap(known -> known.tables().stream())
                .filter(OpenHistories::hasOpenVersions)
                .collect(Collectors.toMap(TableState::id, TableState::name)));
    }

    private static boolean hasOpenVersions(TableState table) {
        return table.phase() == TableState.Phase.LIVE && Shaping.hadHistory(table.choices());
    }

    /** Takes a change once its operations have been taken. */
    public void take(CatalogChange change, Mapping mapping, Steps steps) {
        Map<TableName, List<SchemaOperation>> operations = change.operations().stream()
                .filter(operation -> !operation.subjects().isEmpty())
                .collect(Collectors.groupingBy(SchemaOperation::subject));
        Function<TableName, List<SchemaOperation>> on = name -> operations.getOrDefault(name, List.of());
        Set<TableName> kept = change.changed().stream()
                .filter(table -> table.phase() == TableState.Phase.KEPT)
                .map(TableState::name)
                .collect(Collectors.toSet());
        for (long id : change.removed()) {
            TableName name = tables.get(id);
            if (name != null) {
                steps.end(
                        name,
                        !kept.contains(name)
                                && on.apply(name).stream().noneMatch(SchemaOperation.Drop.class::isInstance));
            }
        }
        List<TableState> beginning = new ArrayList<>();
        for (TableState table : change.changed()) {
            TableName was = tables.get(table.id());
            boolean goesOn = table.name().equals(was) && hasOpenVersions(table);
            if (goesOn && alter(on.apply(table.name()), mapping, steps)) {
                continue;
            }
            if (was != null) {
                steps.end(was, table.name().equals(was) && !goesOn);
            }
            if (hasOpenVersions(table)) {
                beginning.add(table);
            }
        }
        beginning.forEach(table -> steps.begin(
                table, on.apply(table.name()).stream().anyMatch(SchemaOperation.FinishCopy.class::isInstance)));
    }

    private static boolean alter(List<SchemaOperation> operations, Mapping mapping, Steps steps) {
        if (operations.isEmpty()) {
            return true;
        }
        if (operations.size() > 1 || !(operations.get(0) instanceof SchemaOperation.Alter alter)) {
            return false;
        }
        Table after = mapping.table(alter.after());
        // Other shards keep a dropped column under its name, and this one might add it again with other values.
        return (Share.of(after).isWhole()
                        || mapping.table(alter.before()).columns().stream()
                                .allMatch(
                                        column -> after.findColumn(column.id()).isPresent()))
                && steps.alter(alter);
    }

    /** Once a change has been taken for good. */
    public OpenHistories after(CatalogChange change) {
        Map<Long, TableName> open = new TreeMap<>(tables);
        change.removed().forEach(open::remove);
        change.changed()
                .forEach(table ->
                        open.compute(table.id(), (id, former) -> hasOpenVersions(table) ? table.name() : null));
        return new OpenHistories(open);
    }
}
