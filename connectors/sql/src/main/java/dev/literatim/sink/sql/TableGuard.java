package dev.literatim.sink.sql;

import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.CatalogChange;
import dev.literatim.catalog.TableState;
import dev.literatim.mapping.Share;
import dev.literatim.schema.TableName;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a session from committing rows to a table that is not fit for them. It looks after the rows are written, since
 * the locks that they took keep the table as it is until the commit.
 */
final class TableGuard {
    private final Control control;
    private final Inspector inspector;
    private final ExtraColumns extraColumns;
    private final AmendableTables amendable;
    private final Map<Share, PhysicalTable> written = new LinkedHashMap<>();
    private final Set<TableName> updated = new HashSet<>();
    private final Set<TableName> shrunk = new HashSet<>();
    private final Set<TableName> triggered = new HashSet<>();

    /** The canonical names of the pipeline's tables, by id. They are read when they are first needed. */
    private @Nullable Map<Long, TableName> names;

    private @Nullable Set<TableName> distinctNames;

    TableGuard(Control control) {
        this.control = control;
        inspector = control.session().inspector();
        extraColumns = new ExtraColumns(control.session());
        amendable = new AmendableTables(control.session());
    }

    AmendableTables amendable() {
        return amendable;
    }

    ExtraColumns extraColumns() {
        return extraColumns;
    }

    /** A session that applies the log must know the tables' extra columns before it replaces a row. */
    void learn(Catalog catalog) {
        read(catalog.tables().stream()
                .filter(table -> table.phase() == TableState.Phase.LIVE || table.phase() == TableState.Phase.COPYING)
                .map(control::place)
                .toList());
        control.session().commit();
    }

    /** Whether the table has been seen with a trigger. */
    boolean hasHadTriggers(PhysicalTable place) {
        return triggered.contains(place.name());
    }

    /** To be called before each write. */
    void writing(PhysicalTable place) {
        if (written.put(place.share(), place) == null) {
            inspector.beforeWriting(place.name());
        }
    }

    void deleting(PhysicalTable place) {
        writing(place);
        shrunk.add(place.name());
    }

    void updating(PhysicalTable place) {
        deleting(place);
        updated.add(place.name());
    }

    /** Refuses if a table that has been written to is unfit. To be called before a commit, and before DDL. */
    void approve() {
        if (written.isEmpty()) {
            return;
        }
        List<PhysicalTable> places = List.copyOf(written.values());
        Set<TableName> byUpdate = Set.copyOf(updated);
        Set<TableName> parents = Set.copyOf(shrunk);
        written.clear();
        updated.clear();
        shrunk.clear();
        SchemaMismatch.refuse(inspector.harm(), SchemaMismatch::remedyInUse);
        if (!parents.isEmpty()) {
            SchemaMismatch.refuse(inspector.orphans(parents, this::inPipeline), SchemaMismatch::remedyInUse);
        }
        Map<TableName, TargetTable> found = read(places);
        SchemaMismatch.refuse(
                places.stream()
                        .flatMap(place -> mismatches(place, found, this::pipeline).stream()
                                .filter(mismatch -> mismatch.stops(
                                        byUpdate.contains(place.name())
                                                ? SchemaMismatch.Stops.UPDATES
                                                : SchemaMismatch.Stops.WRITES)))
                        .toList(),
                SchemaMismatch::remedyInUse);
    }

    /** Runs the UPDATE that gives a new column its values, and refuses if a trigger may have changed others. */
    void fillingColumn(TableName name, Runnable update) {
        inspector.beforeWriting(name);
        update.run();
        SchemaMismatch.refuse(inspector.harm(), SchemaMismatch::remedyInUse);
        SchemaMismatch.refuse(
                inspector.read(List.of(name)).values().stream()
                        .flatMap(table -> table.triggers().stream())
                        .filter(trigger -> trigger.events().contains(TargetTable.Event.UPDATE))
                        .flatMap(trigger ->
                                new TriggerReach(inspector, this::pipeline).mismatch(name, trigger, Set.of()).stream())
                        .toList(),
                SchemaMismatch::remedyInUse);
    }

    /** Refuses a swap after which rows outside the pipeline would lack their parents. */
    void requireNoOrphans(TableName table, PhysicalTable fresh) {
        SchemaMismatch.refuse(inspector.harmOfReplacing(table, fresh, this::inPipeline), SchemaMismatch::remedyInUse);
    }

    /** Refuses if one of these tables may not hold what the job has written to it. */
    void requireFit(List<PhysicalTable> places) {
        SchemaMismatch.refuse(
                mismatches(places, this::pipeline).stream()
                        .filter(mismatch -> mismatch.stops(SchemaMismatch.Stops.EVERYTHING))
                        .toList(),
                SchemaMismatch::remedyInUse);
    }

    List<SchemaMismatch> mismatches(List<PhysicalTable> places, Supplier<Set<TableName>> pipeline) {
        Map<TableName, TargetTable> found = read(places);
        return places.stream()
                .flatMap(place -> mismatches(place, found, pipeline).stream())
                .toList();
    }

    Map<TableName, TargetTable> read(List<PhysicalTable> places) {
        Map<TableName, TargetTable> found = places.isEmpty()
                ? Map.of()
                : inspector.read(
                        places.stream().map(PhysicalTable::name).distinct().toList());
        places.forEach(place -> Optional.ofNullable(found.get(place.name())).ifPresent(table -> {
            extraColumns.see(place, table);
            amendable.see(place, table);
            if (!table.triggers().isEmpty()) {
                triggered.add(place.name());
            }
        }));
        return found;
    }

    List<SchemaMismatch> mismatches(
            PhysicalTable place, Map<TableName, TargetTable> found, Supplier<Set<TableName>> pipeline) {
        TargetTable table = found.get(place.name());
        if (table != null && !place.name().equals(place.table().name())) {
            // A shadow's storage is the job's choice: it is unlogged where a publication would send it.
            table.peculiarities().removeIf(SchemaMismatch::inDefinition);
        }
        return table == null
                ? List.of(SchemaMismatch.defined(place.table().name(), "is missing", "Create it."))
                : new TableFit(control.session().dialect(), inspector, pipeline, place.table()).of(table);
    }

    boolean inPipeline(TableName name) {
        return pipeline().contains(inspector.canonical(name));
    }

    Set<TableName> pipeline() {
        if (names == null) {
            names = new HashMap<>();
            follow(new CatalogChange(List.of(), control.tableStates(""), List.of(), null));
        }
        if (distinctNames == null) {
            distinctNames = new HashSet<>(names.values());
        }
        return distinctNames;
    }

    /** Takes a change that has not been mapped. */
    void follow(CatalogChange change) {
        Map<Long, TableName> known = names;
        if (known != null) {
            change.removed().forEach(known::remove);
            change.changed().stream()
                    .filter(table -> table.phase() != TableState.Phase.KEPT)
                    .forEach(table -> known.put(
                            table.id(),
                            inspector.canonical(
                                    control.mapped().mapping().naming().table(table.name()))));
            distinctNames = null;
        }
    }
}
