package dev.literatim.sink.sql;

import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.CatalogChange;
import dev.literatim.catalog.SchemaOperation;
import dev.literatim.catalog.StateJson;
import dev.literatim.catalog.TableState;
import dev.literatim.connector.ControlRecord;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Judges the tables that the target has under names which the pipeline is about to take. */
final class ExistingTables {
    private final Control control;
    private final Inspector inspector;
    private final boolean overwrite;

    /** By canonical name, the name of the table that last had it. */
    private final Map<TableName, TableName> takers = new HashMap<>();

    ExistingTables(Control control, boolean overwrite) {
        this.control = control;
        this.overwrite = overwrite;
        inspector = control.session().inspector();
    }

    /** To be called before the operations are taken, with the catalog as it is before them. Both have been mapped. */
    void admit(CatalogChange change, Catalog catalog) {
        requireApart(change, catalog);
        requireSameMeaning(change, catalog);
        Set<TableName> vacated = new HashSet<>();
        List<Table> tables = new ArrayList<>();
        for (SchemaOperation operation : change.operations()) {
            if (operation instanceof SchemaOperation.Rename rename) {
                rename.moves().forEach(move -> vacated.add(inspector.canonical(move.from())));
            } else if (operation instanceof SchemaOperation.Drop drop) {
                vacated.add(inspector.canonical(drop.name()));
            } else if (operation instanceof SchemaOperation.Create create) {
                tables.add(create.table());
            } else if (operation instanceof SchemaOperation.BeginCopy begin) {
                begin.tables().stream()
                        .filter(table -> !table.shadow())
                        .map(TableState::table)
                        .forEach(tables::add);
            }
        }
        tables.removeIf(
                table -> vacated.contains(inspector.canonical(table.name())) || owned(catalog.find(table.name())));
        List<PhysicalTable> places = places(tables);
        Map<TableName, TargetTable> found = control.guard().read(places);
        new PremadeTables(control)
                .requireSurveyed(
                        tables.stream()
                                .filter(table -> found.containsKey(table.name()))
                                .toList(),
                        overwrite);
        List<Suspended> suspended = strike(places, found);
        List<String> reopening = overwrite ? reopen(places, found) : List.of();
        SchemaMismatch.refuse(
                mismatches(places, found, control.guard()::pipeline).stream()
                        .filter(mismatch -> mismatch.stops(SchemaMismatch.Stops.WRITES))
                        .toList(),
                SchemaMismatch::remedyBeforehand);
        reopening.forEach(control.session()::execute);
        new Suspensions(control).suspend(suspended);
        requireNoOrphans(change);
    }

    private void requireSameMeaning(CatalogChange change, Catalog catalog) {
        for (TableState after : change.changed()) {
            if (after.definition() != null && !change.reread().contains(after.id())) {
                catalog.withId(after.id())
                        .map(TableState::definition)
                        .ifPresent(before -> control.session().dialect().requireSameMeaning(before, after.table()));
            }
        }
    }

    private static boolean owned(@Nullable TableState table) {
        return table != null && table.owned();
    }

    /** For {@code check}. */
    List<SchemaMismatch> mismatches(List<Table> tables, Set<TableName> pipeline) {
        List<PhysicalTable> places = places(tables);
        Map<TableName, TargetTable> found = control.guard().read(places);
        strike(places, found);
        if (overwrite) {
            reopen(places, found);
        }
        return mismatches(places, found, () -> pipeline);
    }

    /** For {@code check}: what the job will set aside until the cut-over. */
    List<Suspended> toSuspend(List<Table> tables) {
        List<PhysicalTable> places = places(tables);
        return strike(places, control.guard().read(places));
    }

    private List<Suspended> strike(List<PhysicalTable> places, Map<TableName, TargetTable> found) {
        return places.stream()
                .flatMap(place -> Stream.ofNullable(found.get(place.name()))
                        .flatMap(table -> new Suspensions(control).strike(place.table(), table).stream()))
                .distinct()
                .toList();
    }

    private boolean isApplications(TableName table) {
        return control.session().dialect().isApplications(table);
    }

    private static List<PhysicalTable> places(List<Table> tables) {
        return tables.stream()
                .map(table -> new PhysicalTable(table.name(), table))
                .toList();
    }

    private List<SchemaMismatch> mismatches(
            List<PhysicalTable> places, Map<TableName, TargetTable> found, Supplier<Set<TableName>> pipeline) {
        Stream<PhysicalTable> taken = places.stream().filter(place -> found.containsKey(place.name()));
        if (!overwrite) {
            return taken.flatMap(place -> withRows(place, control.guard().mismatches(place, found, pipeline)))
                    .toList();
        }
        // Unless it is an application's, the table gets the source's columns, and keeps what is attached to it.
        return Stream.concat(
                        taken.flatMap(place -> control.guard().mismatches(place, found, pipeline).stream())
                                .filter(mismatch -> mismatch.seat() == SchemaMismatch.Seat.ATTACHMENT
                                        || isApplications(mismatch.table())),
                        found.isEmpty()
                                ? Stream.empty()
                                : inspector
                                        .harmOfEmptying(
                                                found.keySet(),
                                                child -> pipeline.get().contains(child))
                                        .stream())
                .toList();
    }

    /** The remedy for a misfit is to drop the table, so the user must hear that it has rows. */
    private Stream<SchemaMismatch> withRows(PhysicalTable place, List<SchemaMismatch> mismatches) {
        if (isApplications(place.name())
                || mismatches.stream()
                        .noneMatch(mismatch -> mismatch.seat() != SchemaMismatch.Seat.ATTACHMENT
                                && mismatch.stops(SchemaMismatch.Stops.WRITES))
                || !control.tables().hasRows(place.name())) {
            return mismatches.stream();
        }
        return Stream.concat(
                Stream.of(SchemaMismatch.attached(
                        place.name(),
                        "has rows that this pipeline did not write",
                        "Save those that you need. --overwrite replaces them, and gives the table the source's columns.",
                        SchemaMismatch.Stops.EVERYTHING)),
                mismatches.stream());
    }

    /**
     * Gives the statements that take back what a cut-over has added to these tables, as far as that would be in a job's
     * way. Its foreign keys are struck from what was found.
     */
    private List<String> reopen(List<PhysicalTable> places, Map<TableName, TargetTable> found) {
        Set<TableName> cutOver = found.isEmpty() ? Set.of() : cutOver();
        Dialect dialect = control.session().dialect();
        List<String> statements = new ArrayList<>();
        for (PhysicalTable place : places) {
            TargetTable table = found.get(place.name());
            if (table != null && !isApplications(place.name()) && cutOver.contains(inspector.canonical(place.name()))) {
                List<TargetTable.Link> added = table.foreignKeys().stream()
                        .filter(link -> cutOver.contains(link.child()))
                        .toList();
                table.foreignKeys().removeAll(added);
                added.forEach(link -> statements.add("ALTER TABLE " + dialect.quote(link.child())
                        + " DROP CONSTRAINT IF EXISTS " + dialect.quote(link.name())));
                statements.addAll(dialect.finishing(control.session()).undoing(place.name(), table));
            }
        }
        return statements;
    }

    /** The canonical names of the tables of pipelines that have been cut over. */
    private Set<TableName> cutOver() {
        if (!control.schema().exists()) {
            return Set.of();
        }
        return control
                .session()
                .query(
                        "SELECT t.state FROM " + control.table(ControlTable.TABLES) + " t JOIN "
                                + control.table(ControlTable.NOTES) + " n ON n.pipeline = t.pipeline AND n.note = ?",
                        row -> StateJson.read(row.getString(1), TableState.class)
                                .name(),
                        ControlRecord.nameOf(ControlRecord.CutOver.class))
                .stream()
                .map(name ->
                        inspector.canonical(control.mapped().mapping().naming().table(name)))
                .collect(Collectors.toSet());
    }

    private void requireNoOrphans(CatalogChange change) {
        List<TableName> emptied = change.operations().stream()
                .flatMap(operation -> operation instanceof SchemaOperation.Drop drop
                        ? Stream.of(drop.name())
                        : operation instanceof SchemaOperation.Truncate truncate
                                ? Stream.of(truncate.name())
                                : Stream.empty())
                .toList();
        SchemaMismatch.refuse(
                emptied.isEmpty() ? List.of() : inspector.harmOfEmptying(emptied, control.guard()::inPipeline),
                SchemaMismatch::remedyInUse);
    }

    private void requireApart(CatalogChange change, Catalog catalog) {
        if (takers.isEmpty()) {
            catalog.tables().forEach(table -> takers.put(inspector.canonical(table.name()), table.name()));
        }
        Set<Long> touched = Stream.concat(
                        change.removed().stream(), change.changed().stream().map(TableState::id))
                .collect(Collectors.toSet());
        List<TableName> names = change.changed().stream()
                .filter(TableState::owned)
                .map(TableState::name)
                .collect(Collectors.toList());
        for (TableName name : List.copyOf(names)) {
            TableState rival = Optional.ofNullable(takers.get(inspector.canonical(name)))
                    .map(catalog::find)
                    .orElse(null);
            if (rival != null && rival.owned() && !touched.contains(rival.id())) {
                names.add(rival.name());
            }
        }
        requireApart(names);
        names.forEach(name -> takers.put(inspector.canonical(name), name));
    }

    /** Refuses two names that the target takes for one. */
    void requireApart(List<TableName> names) {
        Map<TableName, TableName> seen = new HashMap<>();
        for (TableName name : names) {
            TableName other = seen.put(inspector.canonical(name), name);
            if (other != null && !other.equals(name)) {
                throw new Refusal(other + " and " + name
                        + " would be one table in the target, which ignores the case of names (lower_case_table_names).\n"
                        + "Give one of them another name with --rename, or leave it out with --exclude.");
            }
        }
    }
}
