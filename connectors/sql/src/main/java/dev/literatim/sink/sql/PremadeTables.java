package dev.literatim.sink.sql;

import static java.util.Objects.requireNonNull;

import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.CatalogChange;
import dev.literatim.catalog.SchemaOperation;
import dev.literatim.catalog.StateJson;
import dev.literatim.catalog.TableState;
import dev.literatim.compare.SourceSession;
import dev.literatim.connector.ControlRecord;
import dev.literatim.connector.Lease;
import dev.literatim.encode.PremadeColumn;
import dev.literatim.encode.PremadeTable;
import dev.literatim.follow.Policy;
import dev.literatim.mapping.Mapping;
import dev.literatim.mapping.Naming;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.RetriableException;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Keeps the note of the tables that were made before the pipeline. Every part of an attempt reads it once, and must
 * spell rows alike, so it changes only at a takeover, or just before the attempt starts over. All tables have been
 * mapped.
 */
final class PremadeTables {
    private static final String NOTE = "premade";

    private final Control control;
    private final SqlSession session;
    private boolean moved;

    private record Note(List<PremadeTable> tables) {}

    /** Tables that are about to be taken are not as the note has them. */
    static final class Outdated extends RuntimeException {
        private static final long serialVersionUID = 1;
        private final transient Map<TableName, PremadeTable> surveyed;

        private Outdated(Map<TableName, PremadeTable> surveyed) {
            this.surveyed = surveyed;
        }
    }

    PremadeTables(Control control) {
        this.control = control;
        session = control.session();
    }

    private boolean supported() {
        return session.dialect().convertsForPremade();
    }

    /** A new map. The control tables must exist. */
    Map<TableName, PremadeTable> recorded() {
        Map<TableName, PremadeTable> tables = new LinkedHashMap<>();
        if (supported()) {
            new ControlRecords(control)
                    .read(NOTE, Note.class)
                    .ifPresent(note -> note.tables().forEach(table -> tables.put(table.name(), table)));
        }
        return tables;
    }

    private void record(Map<TableName, PremadeTable> tables) {
        new ControlRecords(control).write(NOTE, new Note(List.copyOf(tables.values())));
    }

    /** At a takeover. The source is asked only if there may be tables that the pipeline has yet to take. */
    void survey(Lease.Takeover takeover, Policy policy, Supplier<SourceSession> sources, boolean overwrite) {
        if (!supported()) {
            return;
        }
        Map<TableName, PremadeTable> before = recorded();
        Catalog catalog = control.mapped().of(takeover.state());
        Map<TableName, PremadeTable> tables = refreshed(before, catalog);
        if (!policy.filter().equals(catalog.scope().filter())
                || !catalog.tables().stream().allMatch(TableState::owned)) {
            try (SourceSession source = sources.get()) {
                Map<TableName, TableName> names = new HashMap<>();
                source.tables()
                        .forEach(name -> names.put(policy.mapping().naming().table(name), name));
                names.keySet().removeIf(name -> tables.containsKey(name) || owns(catalog, name));
                tables.putAll(surveyed(
                        inspector().origins(names.keySet()).keySet().stream()
                                .flatMap(name -> definition(source, requireNonNull(names.get(name)), policy.mapping()))
                                .toList(),
                        overwrite));
            }
        }
        if (!tables.equals(before)) {
            control.holdEpoch(takeover.epoch());
            record(tables);
        }
    }

    private static Stream<Table> definition(SourceSession source, TableName name, Mapping mapping) {
        try {
            return source.definition(name).map(mapping::table).stream();
        } catch (Refusal again) {
            // The log's follower refuses it in its turn, if it is still so by then.
            return Stream.empty();
        }
    }

    /** What {@link #survey} would record for the source's present tables. */
    Collection<PremadeTable> foreseen(List<Table> all, boolean overwrite) {
        if (!supported()) {
            return List.of();
        }
        boolean began = control.schema().exists();
        Catalog catalog = control.mapped().of(began ? control.state() : null);
        Map<TableName, PremadeTable> tables = refreshed(began ? recorded() : Map.of(), catalog);
        tables.putAll(surveyed(
                all.stream().filter(table -> !owns(catalog, table.name())).toList(), overwrite));
        return tables.values();
    }

    private static boolean owns(Catalog catalog, TableName name) {
        TableState table = catalog.find(name);
        return table != null && table.owned();
    }

    private PremadeInspector inspector() {
        return session.dialect().premade(session).orElseThrow();
    }

    /**
     * The user may have changed types since, as a refusal advises. A table whose conversions change is copied again.
     */
    private Map<TableName, PremadeTable> refreshed(Map<TableName, PremadeTable> known, Catalog catalog) {
        Map<TableName, PremadeTable> tables = new LinkedHashMap<>();
        Map<TableName, TargetTable> found =
                known.isEmpty() ? Map.of() : session.inspector().read(known.keySet());
        known.forEach((name, table) -> Optional.ofNullable(found.get(name)).ifPresent(present -> {
            TableState state = catalog.find(name);
            boolean filledByIt = state != null && state.inStep() && !state.shadow();
            tables.put(
                    name,
                    table.withColumns(
                            filledByIt
                                    ? columns(requireNonNull(state).table(), present)
                                    : table.columns().stream()
                                            .map(column -> field(present, column.name())
                                                    .map(field -> inspector().again(column, field))
                                                    .orElse(column))
                                            .toList()));
        }));
        return tables;
    }

    private List<PremadeColumn> columns(Table table, TargetTable found) {
        PremadeInspector inspector = inspector();
        return table.columns().stream()
                .flatMap(column ->
                        field(found, column.name()).flatMap(field -> inspector.column(table, column, field)).stream())
                .toList();
    }

    private Optional<TargetTable.Field> field(TargetTable table, String column) {
        String name = session.dialect().adapt(column);
        return table.columns().stream()
                .filter(field -> field.name().equals(name))
                .findFirst();
    }

    /**
     * Of tables that the pipeline has yet to take. One of an application's can be as bare as the job's own, so the
     * verdict is one for its schema.
     */
    private Map<TableName, PremadeTable> surveyed(List<Table> tables, boolean overwrite) {
        Map<TableName, PremadeInspector.Origin> origins = tables.isEmpty()
                ? Map.of()
                : new HashMap<>(
                        inspector().origins(tables.stream().map(Table::name).toList()));
        if (origins.isEmpty()) {
            return Map.of();
        }
        Set<String> applications = new HashSet<>();
        if (control.schema().exists()) {
            takenByAnyPipeline(origins, applications);
        }
        origins.values().removeIf(PremadeInspector.Origin.JOB::equals);
        origins.forEach((name, origin) -> {
            if (origin == PremadeInspector.Origin.APPLICATION) {
                applications.add(name.database());
            }
        });
        Map<TableName, TargetTable> found = session.inspector().read(origins.keySet());
        Map<TableName, PremadeTable> surveyed = new LinkedHashMap<>();
        for (Table table : tables) {
            TargetTable present = found.get(table.name());
            if (present != null) {
                PremadeTable made = new PremadeTable(
                        table.name(), applications.contains(table.name().database()), columns(table, present));
                if (made.application()
                        || (!made.columns().isEmpty() && (!overwrite || holdsAll(table, made, present)))) {
                    surveyed.put(table.name(), made);
                }
            }
        }
        return surveyed;
    }

    /** Otherwise --overwrite gives it the source's columns. */
    private boolean holdsAll(Table table, PremadeTable made, TargetTable found) {
        Inspector converting = session.dialect().into(List.of(made)).inspector(session);
        return table.columns().stream()
                .allMatch(column -> field(found, column.name())
                        .filter(field -> converting.holds(table, column, Inspector.Role.of(table, column), field))
                        .isPresent());
    }

    /** Its records know better than the table shows, since a job sets things aside and a cut-over adds them. */
    private void takenByAnyPipeline(Map<TableName, PremadeInspector.Origin> origins, Set<String> applications) {
        Map<String, Naming> namings = new HashMap<>();
        notes(ControlRecord.nameOf(ControlRecord.Options.class), ControlRecord.Options.class)
                .forEach(note -> namings.put(note.getKey(), note.getValue().naming()));
        session
                .query(
                        "SELECT pipeline, state FROM " + control.table(ControlTable.TABLES) + " WHERE pipeline <> ?",
                        row -> Map.entry(
                                namings.getOrDefault(row.getString(1), Naming.SAME),
                                StateJson.read(row.getString(2), TableState.class)),
                        control.pipeline())
                .stream()
                .filter(table -> table.getValue().owned())
                .forEach(table ->
                        origins.replace(table.getKey().table(table.getValue().name()), PremadeInspector.Origin.JOB));
        notes(NOTE, Note.class).stream()
                .flatMap(note -> note.getValue().tables().stream())
                .forEach(table -> {
                    origins.replace(table.name(), PremadeInspector.Origin.UNCLEAR);
                    if (table.application() && origins.containsKey(table.name())) {
                        applications.add(table.name().database());
                    }
                });
    }

    private <T> List<Map.Entry<String, T>> notes(String name, Class<T> kind) {
        return session.query(
                "SELECT pipeline, state FROM " + control.table(ControlTable.NOTES) + " WHERE note = ?",
                row -> Map.entry(row.getString(1), StateJson.read(row.getString(2), kind)),
                name);
    }

    /** For tables that are about to be taken. They may have been made since the takeover, on either side. */
    void requireSurveyed(List<Table> tables, boolean overwrite) {
        if (supported() && !tables.isEmpty()) {
            Map<TableName, PremadeTable> surveyed = surveyed(tables, overwrite);
            if (!surveyed.isEmpty() && !recorded().entrySet().containsAll(surveyed.entrySet())) {
                throw new Outdated(surveyed);
            }
        }
    }

    /** Gives up the open transaction. */
    RetriableException catchUp(Outdated outdated, long epoch) {
        session.rollBack();
        control.holdEpoch(epoch);
        Map<TableName, PremadeTable> tables = recorded();
        tables.putAll(outdated.surveyed);
        record(tables);
        session.commit();
        return new RetriableException(
                "The target has a table "
                        + outdated.surveyed.keySet().iterator().next()
                        + " already, so the job starts over with its types.",
                null);
    }

    /** The next table of that name is the job's own. Its types must stay those that this attempt spells. */
    void dropped(TableName name) {
        if (session.dialect().isApplications(name)) {
            Map<TableName, PremadeTable> tables = recorded();
            tables.computeIfPresent(name, (unused, table) -> new PremadeTable(name, false, table.columns()));
            record(tables);
        }
    }

    void renamed(List<SchemaOperation.Rename.Move> moves) {
        Map<TableName, PremadeTable> tables = recorded();
        List<PremadeTable> moving = moves.stream()
                .flatMap(move -> Stream.ofNullable(tables.remove(move.from())).map(table -> table.withName(move.to())))
                .toList();
        if (!moving.isEmpty()) {
            moving.forEach(table -> tables.put(table.name(), table));
            record(tables);
            moved = true;
        }
    }

    /** Lets conversions follow the columns that the source has renamed. The catalog is as it was before the change. */
    void follow(CatalogChange change, Catalog catalog) {
        for (TableState after : change.changed()) {
            Table before =
                    catalog.withId(after.id()).map(TableState::definition).orElse(null);
            if (before == null || after.definition() == null || change.reread().contains(after.id())) {
                continue;
            }
            Map<String, String> names = new HashMap<>();
            before.columns()
                    .forEach(former -> after.table()
                            .findColumn(former.id())
                            .filter(column -> !column.name().equals(former.name()))
                            .ifPresent(column -> names.put(former.name(), column.name())));
            Map<TableName, PremadeTable> tables = names.isEmpty() ? Map.of() : recorded();
            PremadeTable table = tables.get(after.name());
            if (table != null
                    && table.columns().stream()
                            .anyMatch(
                                    column -> names.containsKey(column.name()) || names.containsValue(column.name()))) {
                tables.put(
                        after.name(),
                        table.withColumns(table.columns().stream()
                                .filter(column ->
                                        names.containsKey(column.name()) || !names.containsValue(column.name()))
                                .map(column -> column.withName(names.getOrDefault(column.name(), column.name())))
                                .toList()));
                record(tables);
                moved = true;
            }
        }
    }

    /** To be called after a commit. */
    void requireUnmoved() {
        if (moved) {
            throw new RetriableException(
                    "The source has renamed part of a table that was made beforehand, so the job starts over with its types under the new name.",
                    null);
        }
    }
}
