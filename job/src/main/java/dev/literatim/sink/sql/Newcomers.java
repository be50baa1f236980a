package dev.literatim.sink.sql;

import static java.util.stream.Collectors.joining;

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
        Misfit.refuse(
                misfits(places, found, control.guard()::pipeline).stream()
                        .filter(misfit -> misfit.stops(Misfit.Stops.WRITES))
                        .toList(),
                Misfit::remedyBeforehand);
        if (overwrite) {
            dropKeysOfCutOver(found);
        }
        requireNoOrphans(change);
    }

    private static boolean owned(@Nullable TableState table) {
        return table != null && table.owned();
    }

    /** For {@code check}. */
    List<Misfit> misfits(List<Table> tables, Set<TableName> pipeline) {
        List<Place> places = places(tables);
        return misfits(places, control.guard().read(places), () -> pipeline);
    }

    private static List<Place> places(List<Table> tables) {
        return tables.stream().map(table -> new Place(table.name(), table)).toList();
    }

    private List<Misfit> misfits(
            List<Place> places, Map<TableName, TargetTable> found, Supplier<Set<TableName>> pipeline) {
        if (overwrite) {
            return beyondOverwriting(found);
        }
        return places.stream()
                .filter(place -> found.containsKey(place.name()))
                .flatMap(place -> withRows(place, control.guard().misfits(place, found, pipeline)))
                .toList();
    }

    /** The remedy for a misfit is to drop the table, so the user must hear that it has rows. */
    private Stream<Misfit> withRows(Place place, List<Misfit> misfits) {
        if (misfits.stream().noneMatch(Misfit::inDefinition)
                || !control.tables().hasRows(place.name())) {
            return misfits.stream();
        }
        return Stream.concat(
                Stream.of(Misfit.attached(
                        place.name(),
                        "has rows that this pipeline did not write",
                        "Save those that you need. --overwrite replaces the table.",
                        Misfit.Stops.EVERYTHING)),
                misfits.stream());
    }

    /** To overwrite a table is to drop it, and with it things that the job cannot make again. */
    private List<Misfit> beyondOverwriting(Map<TableName, TargetTable> found) {
        if (found.isEmpty()) {
            return List.of();
        }
        Set<TableName> cutOver = cutOver();
        List<TargetTable.Link> unenforced = inspector.unenforcedKeysTo(found.keySet());
        List<Misfit> misfits = new ArrayList<>();
        found.forEach((name, table) -> {
            TableName canonical = inspector.canonical(name);
            boolean finished = cutOver.contains(canonical);
            Stream<String> keys = Stream.concat(
                            table.foreignKeys().stream(),
                            unenforced.stream().filter(link -> link.parent().equals(canonical)))
                    .filter(link -> !finished || !cutOver.contains(link.child()))
                    .map(link -> "the foreign key " + link.name() + " of " + link.child());
            Stream<String> others = finished
                    ? Stream.empty()
                    : Stream.concat(
                            table.triggers().stream().map(TargetTable.Trigger::title),
                            table.partitions().stream().limit(1).map(one -> "its partitions"));
            String lost = Stream.concat(keys, others).distinct().collect(joining(", "));
            if (!lost.isEmpty()) {
                misfits.add(Misfit.attached(
                        name,
                        "cannot be replaced by --overwrite without harm to " + lost,
                        "Empty the table and run without --overwrite, or drop it yourself.",
                        Misfit.Stops.EVERYTHING));
            }
        });
        return misfits;
    }

    /** A cut-over has added these, and they would keep their parents from being dropped. */
    private void dropKeysOfCutOver(Map<TableName, TargetTable> found) {
        Dialect dialect = control.session().dialect();
        found.values().stream()
                .flatMap(table -> table.foreignKeys().stream())
                .distinct()
                .forEach(link -> control.session()
                        .execute("ALTER TABLE " + dialect.quote(link.child()) + " DROP CONSTRAINT IF EXISTS "
                                + dialect.quote(link.name())));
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
                .filter(step -> !(step instanceof Step.BeginCopy))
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
