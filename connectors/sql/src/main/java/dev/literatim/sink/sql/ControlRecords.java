package dev.literatim.sink.sql;

import dev.literatim.catalog.StateJson;
import dev.literatim.connector.ControlRecord;
import dev.literatim.schema.Refusal;
import java.util.List;
import java.util.Optional;

/** One pipeline's notes, read and written within a session's transaction. */
record ControlRecords(Control control) {
    <T extends ControlRecord> Optional<T> read(Class<T> kind) {
        return read(ControlRecord.nameOf(kind), kind);
    }

    <T> Optional<T> read(String name, Class<T> kind) {
        return control
                .session()
                .query(
                        "SELECT state FROM " + control.own(ControlTable.NOTES) + " AND note = ?",
                        row -> StateJson.read(row.getString(1), kind),
                        control.pipeline(),
                        name)
                .stream()
                .findFirst();
    }

    void write(ControlRecord note) {
        write(ControlRecord.nameOf(note.getClass()), note);
    }

    void write(String name, Object note) {
        control.session()
                .update(
                        "INSERT INTO " + control.table(ControlTable.NOTES) + " VALUES (?, ?, ?)"
                                + control.session().dialect().orUpdate(List.of("pipeline", "note"), List.of("state")),
                        control.pipeline(),
                        name,
                        StateJson.writeText(note));
    }

    void erase(Class<? extends ControlRecord> kind) {
        erase(ControlRecord.nameOf(kind));
    }

    void erase(String name) {
        control.session()
                .update("DELETE FROM " + control.own(ControlTable.NOTES) + " AND note = ?", control.pipeline(), name);
    }

    Optional<Refusal> closed() {
        return read(ControlRecord.CutOver.class).map(note -> note.refusal(control.pipeline()));
    }
}
