package dev.literatim.sink.sql;

import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.CatalogChange;
import dev.literatim.catalog.SchemaOperation;
import dev.literatim.catalog.TableState;
import dev.literatim.compare.SourceSession;
import dev.literatim.connector.Lease;
import dev.literatim.encode.PremadeTable;
import dev.literatim.follow.Policy;
import dev.literatim.schema.RetriableException;
import dev.literatim.schema.ShapedColumns;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Keeps the note of the tables that were made before the pipeline. Every part of an attempt reads it once, and must
 * spell rows alike, so it changes only at a takeover, or just before the attempt starts over. All tables have been
 * mapped.
 */
final class PremadeTables {
    static final String NOTE = "premade";

    private final Control control;
    private final SqlSession session;
    private final PremadeSurvey survey;
    private boolean moved;

    record Note(List<PremadeTable> tables) {}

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
        survey = new PremadeSurvey(control, session);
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
        Map<TableName, PremadeTable> tables = survey.refreshed(before, catalog);
        if (!policy.filter().equals(catalog.scope().filter())
                || !catalog.tables().stream().allMatch(TableState::owned)) {
            try (SourceSession source = sources.get()) {
                if (takeover.state() == null) {
                    survey.requireNoIdleRule(source, policy.mapping());
                }
                tables.putAll(survey.of(
                        source,
                        policy.mapping(),
                        name -> !tables.containsKey(name) && !owns(catalog, name),
                        overwrite));
            }
        }
        if (!tables.equals(before)) {
            control.holdEpoch(takeover.epoch());
            record(tables);
        }
    }

    /** What {@link #survey} would record for the source's present tables. */
    Collection<PremadeTable> foreseen(List<Table> all, boolean overwrite) {
        if (!supported()) {
            return List.of();
        }
        boolean began = control.schema().exists();
        Catalog catalog = control.mapped().of(began ? control.state() : null);
        Map<TableName, PremadeTable> tables = survey.refreshed(began ? recorded() : Map.of(), catalog);
        tables.putAll(survey.of(
                all.stream()
                        .filter(table -> !owns(catalog, table.name())
                                && ShapedColumns.shardOf(table).isEmpty())
                        .toList(),
                overwrite));
        return tables.values();
    }

    private static boolean owns(Catalog catalog, TableName name) {
        TableState table = catalog.find(name);
        return table != null && table.owned();
    }

    /** For tables that are about to be taken. They may have been made since the takeover, on either side. */
    void requireSurveyed(List<Table> tables, boolean overwrite) {
        if (supported() && !tables.isEmpty()) {
            Map<TableName, PremadeTable> surveyed = survey.of(tables, overwrite);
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
