package dev.literatim.sink.sql;

import static java.util.Objects.requireNonNull;

import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.StateJson;
import dev.literatim.catalog.TableState;
import dev.literatim.compare.SourceSession;
import dev.literatim.connector.ControlRecord;
import dev.literatim.connector.Finding;
import dev.literatim.encode.PremadeColumn;
import dev.literatim.encode.PremadeTable;
import dev.literatim.mapping.Mapping;
import dev.literatim.mapping.Naming;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Compares the tables that were made before the pipeline with the source's. All tables have been mapped. */
record PremadeSurvey(Control control, SqlSession session) {
    private static final Logger LOG = LoggerFactory.getLogger(PremadeSurvey.class);

    /**
     * Of the source's tables that are wanted, by their names in the target. It reads only those that the target has.
     */
    Map<TableName, PremadeTable> of(
            SourceSession source, Mapping mapping, Predicate<TableName> wanted, boolean overwrite) {
        Map<TableName, TableName> names = new HashMap<>();
        source.tables().stream()
                .filter(name -> mapping.naming().shard(name) == null)
                .forEach(name -> names.put(mapping.naming().table(name), name));
        names.keySet().removeIf(wanted.negate());
        return of(
                inspector().origins(names.keySet()).keySet().stream()
                        .flatMap(name -> definition(source, requireNonNull(names.get(name)), mapping))
                        .toList(),
                overwrite);
    }

    /** For a pipeline's first run. Later, a rule may name what the source has dropped or is about to make. */
    void requireNoIdleRule(SourceSession source, Mapping mapping) {
        for (Finding idle : session.dialect()
                .idleRules(() -> source.tables().stream()
                        .flatMap(name -> definition(source, name, mapping))
                        .toList())) {
            if (idle.level() == Finding.Level.PROBLEM) {
                throw new Refusal(idle.text() + "\n" + idle.fix());
            }
            LOG.warn("{} {}", idle.text(), idle.fix());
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

    private PremadeInspector inspector() {
        return session.dialect().premade(session).orElseThrow();
    }

    /**
     * The user may have changed types since, as a refusal advises. A table whose conversions change is copied again.
     */
    Map<TableName, PremadeTable> refreshed(Map<TableName, PremadeTable> known, Catalog catalog) {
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
    Map<TableName, PremadeTable> of(List<Table> tables, boolean overwrite) {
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
        notes(PremadeTables.NOTE, PremadeTables.Note.class).stream()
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
}
