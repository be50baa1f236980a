package dev.literatim.sink.sql;

import dev.literatim.catalog.StateJson;
import dev.literatim.mapping.Shaping;
import dev.literatim.schema.ShapedColumns;
import dev.literatim.schema.TableName;
import dev.literatim.union.UnionTable;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;

/**
 * Keeps each {@link UnionTable} among the notes, under a name that no pipeline can have, so that several can share it.
 */
record UnionRecords(Control control) {
    private static final String SHARED = "*";

    private ControlRecords notes() {
        return new ControlRecords(control.of(SHARED));
    }

    private String note(TableName table) {
        TableName name = control.session().inspector().canonical(table);
        return "table " + UUID.nameUUIDFromBytes(StateJson.write(name));
    }

    /** Tells which tables have a record now. */
    Predicate<TableName> recorded() {
        Set<String> notes =
                Set.copyOf(control.session().strings("SELECT note FROM " + control.own(ControlTable.NOTES), SHARED));
        return table -> !notes.isEmpty() && notes.contains(note(table));
    }

    List<UnionTable> all() {
        return control
                .session()
                .strings("SELECT state FROM " + control.own(ControlTable.NOTES) + " AND state <> ''", SHARED)
                .stream()
                .map(json -> StateJson.read(json, UnionTable.class))
                .toList();
    }

    Optional<UnionTable> read(TableName table) {
        return notes().read(note(table), UnionTable.class);
    }

    /**
     * As {@link #read}, and other pipelines wait for this transaction. It must end by writing or erasing the record.
     */
    Optional<UnionTable> lock(TableName table) {
        SqlSession session = control.session();
        session.update(
                "INSERT INTO " + control.table(ControlTable.NOTES) + " VALUES (?, ?, '')"
                        + session.dialect().orUpdate(List.of("pipeline", "note"), List.of("note")),
                SHARED,
                note(table));
        return session
                .strings(
                        "SELECT state FROM " + control.own(ControlTable.NOTES) + " AND note = ? FOR UPDATE",
                        SHARED,
                        note(table))
                .stream()
                .filter(json -> !json.isEmpty())
                .map(json -> StateJson.read(json, UnionTable.class))
                .findFirst();
    }

    void write(TableName table, UnionTable union) {
        notes().write(note(table), union);
    }

    /** For a pipeline that is being removed, so that a later one of its name does not take its rows for its own. */
    void disown() {
        for (UnionTable seen : all()) {
            TableName table = nameOf(seen);
            if (!seen.shardsOf(control.pipeline()).isEmpty()) {
                lock(table)
                        .ifPresentOrElse(
                                union -> write(table, union.disowning(control.pipeline())), () -> erase(table));
            }
        }
    }

    /** A history has the name of its table in its definition. */
    static TableName nameOf(UnionTable union) {
        TableName name = union.table().name();
        return ShapedColumns.holdsVersions(union.table()) ? Shaping.historyOf(name) : name;
    }

    void erase(TableName table) {
        notes().erase(note(table));
    }
}
