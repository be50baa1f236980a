package dev.literatim.sink.sql;

import dev.literatim.catalog.StateJson;
import dev.literatim.position.Position;
import java.util.List;
import java.util.Set;

/**
 * What one lane's last commit held: its share of some tables, up to a position. The pipeline's own position moves once
 * every lane has committed, so a lane is never more than this one commit ahead of it.
 *
 * @param whole the tables whose every change it took
 * @param byKey the tables whose changes it took if {@link Spread#laneOfKey} gave it them
 */
record LaneMark(int lane, int lanes, String position, Set<Long> whole, Set<Long> byKey) {
    private static final String NOTE = "lane ";

    /** The marks that hold transactions which this position lacks. */
    static List<LaneMark> beyond(Control control, Position position) {
        return control
                .session()
                .query(
                        "SELECT state FROM " + control.own(ControlTable.NOTES) + " AND note LIKE ?",
                        row -> StateJson.read(row.getString(1), LaneMark.class),
                        control.pipeline(),
                        NOTE + "%")
                .stream()
                .filter(mark -> !position.contains(Position.parse(mark.position())))
                .toList();
    }

    static void eraseAll(Control control) {
        control.session()
                .update(
                        "DELETE FROM " + control.own(ControlTable.NOTES) + " AND note LIKE ?",
                        control.pipeline(),
                        NOTE + "%");
    }

    void write(Control control) {
        new Notes(control).write(NOTE + lane, this);
    }
}
