package dev.literatim.flink.source;

import dev.literatim.catalog.Cascade;
import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.GhostNames;
import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.TableFilter;
import dev.literatim.catalog.TableState;
import dev.literatim.connector.ControlRecord.SetAside;
import dev.literatim.mapping.Naming;
import dev.literatim.schema.Blame;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.TableName;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Works out which tables one refusal costs. Each refusal adds to them or stops the job, so restarts come to an end. */
final class SetAsidePlan {
    private final Map<TableName, SetAside.Entry> entries = new LinkedHashMap<>();
    private final Catalog catalog;
    private final TableFilter filter;
    private final Naming naming;
    private final Function<TableName, List<TableName>> holders;
    private final Supplier<List<TableName>> sourceTables;

    /**
     * @param holders see {@link dev.literatim.connector.Target#holdersOf}
     * @param sourceTables asked only for a table that the catalog does not have yet
     */
    SetAsidePlan(
            SetAside recorded,
            @Nullable PipelineState state,
            TableFilter filter,
            Naming naming,
            Function<TableName, List<TableName>> holders,
            Supplier<List<TableName>> sourceTables) {
        recorded.tables().forEach(entry -> entries.put(entry.table(), entry));
        catalog = state == null ? Catalog.of(null) : Catalog.withOutsideTables(state);
        this.filter = filter;
        this.naming = naming;
        this.holders = holders;
        this.sourceTables = sourceTables;
    }

    SetAside after(Refusal refusal, long epochMillis) {
        Blame blame = refusal.blame();
        String reason = String.valueOf(refusal.getMessage());
        List<TableName> blamed = Stream.concat(
                        blame.inSource().stream(),
                        blame.inTarget().stream().flatMap(name -> inSource(name, blame.arriving())))
                .map(this::original)
                .distinct()
                .toList();
        List<TableName> followed = blamed.stream()
                .filter(table -> filter.includes(table)
                        && !(entries.containsKey(table) && entries.get(table).inForce()))
                .toList();
        followed.forEach(table -> add(new SetAside.Entry(table, epochMillis, reason, null, false)));
        if (followed.isEmpty()) {
            // A table that is left out is read only for the sake of those into which it cascades.
            blamed.forEach(parent -> below(parent)
                    .forEach(child -> add(new SetAside.Entry(
                            child,
                            epochMillis,
                            "Foreign keys cascade into it from " + parent + ", whose changes cannot be followed. "
                                    + reason,
                            entries.containsKey(parent) ? root(parent) : null,
                            false))));
        }
        return new SetAside(List.copyOf(entries.values()));
    }

    private void add(SetAside.Entry entry) {
        if (entries.putIfAbsent(entry.table(), entry) == null) {
            holders.apply(naming.table(entry.table())).stream()
                    .flatMap(holder -> inSource(holder, List.of()))
                    .filter(filter::includes)
                    .forEach(holder -> add(new SetAside.Entry(
                            holder,
                            entry.atMillis(),
                            "Its documents hold rows of " + entry.table() + ", which is set aside.",
                            root(entry.table()),
                            false)));
        }
    }

    private TableName root(TableName table) {
        SetAside.Entry entry = entries.get(table);
        return entry == null || entry.follows() == null ? table : entry.follows();
    }

    /** The ghost of an online schema change is followed only for its original's sake, unless it is included itself. */
    private TableName original(TableName table) {
        return filter.includes(table)
                ? table
                : GhostNames.originals(table).stream()
                        .filter(filter::includes)
                        .findFirst()
                        .orElse(table);
    }

    private Stream<TableName> inSource(TableName inTarget, List<TableName> arriving) {
        List<TableName> known = Stream.concat(catalog.tables().stream().map(TableState::name), arriving.stream())
                .filter(name -> naming.table(name).equals(inTarget))
                .toList();
        return known.isEmpty()
                ? sourceTables.get().stream().filter(name -> naming.table(name).equals(inTarget))
                : known.stream();
    }

    private List<TableName> below(TableName parent) {
        List<TableName> reached = new ArrayList<>(List.of(parent));
        for (int i = 0; i < reached.size(); i++) {
            Cascade.from(catalog, reached.get(i)).stream()
                    .map(cascade -> catalog.get(cascade.child()).name())
                    .filter(child -> !reached.contains(child))
                    .forEach(reached::add);
        }
        return reached.stream().skip(1).filter(filter::includes).toList();
    }
}
