package dev.literatim.change;

import java.util.List;

/**
 * Where one table's logged rows go.
 *
 * @param copy the copy whose spool takes them, or 0 if the table is live
 * @param mayBeGone these are deletes, of rows that a cascade may already have removed
 */
public record Route(long layout, long table, long copy, List<Onward> cascades, boolean mayBeGone) {
    public Route(long layout, long table, long copy, List<Onward> cascades) {
        this(layout, table, copy, cascades, false);
    }

    /**
     * A foreign key whose table changes with these rows, although the log does not show it.
     *
     * @param columns the positions of the columns that the key refers to
     * @param onDelete it follows the deletes, and otherwise the changes to those columns
     */
    public record Onward(long table, long copy, int foreignKey, int[] columns, boolean onDelete) {}
}
