package dev.literatim.sink.sql;

import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.CatalogChange;
import dev.literatim.catalog.StateJson;
import dev.literatim.catalog.Step;
import dev.literatim.catalog.TableState;
import dev.literatim.delivery.Note;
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
final class Newcomers {
    private final Control control;
    private final Inspector inspector;
    private final boolean overwrite;

    /** By canonical name, the name of the table that last had it. */
    private final Map<TableName, TableName> takers = new HashMap<>();

    Newcomers(Control control, boolean overwrite) {
        this.control = control;
        this.overwrite = overwrite;
        inspector = control.session().inspector();
    }

    /** To be called before the steps are taken, with the catalog as it is before them. Both have been mapped. */
    void admit(CatalogChange change, Catalog catalog) {
        requireApart(change, catalog);
        Set<TableName> vacated = new HashSet<>();
        List<Table> tables = new ArrayList<>();
        for (Step step : change.steps()) {
            if (step instanceof Step.Rename rename) {
                rename.moves().forEach(move -> vacated.add(inspector.canonical(move.from())));
            } else if (step instanceof Step.Drop drop) {
                vacated.add(inspector.canonical(drop.name()));
            } else if (step instanceof Step.Create create) {
                tables.add(create.table());
            } else if (step instanceof Step.BeginCopy begin) {
                begin.tables().stream()
                        .filter(table -> !table.shadow())
                        .map(TableState::table)
                        .forEach(tables::add);
            }
        }
        tables.removeIf(
                table -> vacated.contains(inspector.canonical(table.name())) || owned(catalog.find(table.name())));
        List<Place> places = places(tables);
        Map<TableName, TargetTable> found = control.guard().read(places);
        List<String> reopening = overwrite ? reopen(places, found) : List.of();
        Misfit.refuse(
                misfits(places, found, control.guard()::pipeline).stream()
                        .filter(misfit -> misfit.stops(Misfit.Stops.WRITES))
                        .toList(),
                Misfit::remedyBeforehand);
        reopening.forEach(control.session()::execute);
        requireNoOrphans(change);
    }

    private static boolean owned(@Nullable TableState table) {
        return table != null && table.owned();
    }

    /** For {@code check}. */
    List<Misfit> misfits(List<Table> tables, Set<TableName> pipeline) {
        List<Place> places = places(tables);
        Map<TableName, TargetTable> found = control.guard().read(places);
        if (overwrite) {
            reopen(places, found);
        }
        return misfits(places, found, () -> pipeline);
    }

    private static List<Place> places(List<Table> tables) {
        return tables.stream().map(table -> new Place(table.name(), table)).toList();
    }

    private List<Misfit> misfits(
            List<Place> places, Map<TableName, TargetTable> found, Supplier<Set<TableName>> pipeline) {
        Stream<Place> taken = places.stream().filter(place -> found.containsKey(place.name()));
        if (!overwrite) {
            return taken.flatMap(place -> withRows(place, control.guard().misfits(place, found, pipeline)))
                    .toList();
        }
        // The table gets the source's columns and no rows, and keeps what is attached to it.
        return Stream.concat(
                        taken.flatMap(place -> control.guard().misfits(place, found, pipeline).stream())
                                .filter(misfit -> misfit.seat() == Misfit.Seat.ATTACHMENT),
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
    private Stream<Misfit> withRows(Place place, List<Misfit> misfits) {
        if (misfits.stream()
                        .noneMatch(
                                misfit -> misfit.seat() != Misfit.Seat.ATTACHMENT && misfit.stops(Misfit.Stops.WRITES))
                || !control.tables().hasRows(place.name())) {
            return misfits.stream();
        }
        return Stream.concat(
                Stream.of(Misfit.attached(
                        place.name(),
                        "has rows that this pipeline did not write",
                        "Save those that you need. --overwrite replaces them, and gives the table the source's columns.",
                        Misfit.Stops.EVERYTHING)),
                misfits.stream());
    }

    /**
     * Gives the statements that take back what a cut-over has added to these tables, as far as that would be in a job's
     * way. Its foreign keys are struck from what was found.
     */
    private List<String> reopen(List<Place> places, Map<TableName, TargetTable> found) {
        Set<TableName> cutOver = found.isEmpty() ? Set.of() : cutOver();
        Dialect dialect = control.session().dialect();
        List<String> statements = new ArrayList<>();
        for (Place place : places) {
            TargetTable table = found.get(place.name());
            if (table != null && cutOver.contains(inspector.canonical(place.name()))) {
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
                        Note.nameOf(Note.CutOver.class))
                .stream()
                .map(name ->
                        inspector.canonical(control.mapped().mapping().naming().table(name)))
                .collect(Collectors.toSet());
    }

    private void requireNoOrphans(CatalogChange change) {
        List<TableName> emptied = change.steps().stream()
                .filter(step -> step instanceof Step.Drop || step instanceof Step.Truncate)
                .flatMap(step -> step.emptied().stream())
                .toList();
        Misfit.refuse(
                emptied.isEmpty() ? List.of() : inspector.harmOfEmptying(emptied, control.guard()::inPipeline),
                Misfit::remedyInUse);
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
