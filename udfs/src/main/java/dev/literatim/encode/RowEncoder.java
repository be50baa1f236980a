package dev.literatim.encode;

import dev.literatim.bytes.Bytes;
import org.jspecify.annotations.Nullable;

/** Appends changes to one version of one table, as its target's writer takes them. */
public interface RowEncoder {
    /** Says where the rows that follow come from. The GTID is empty for rows of a copy. */
    void from(String gtid, long epochMillis);

    void copied(Row row, Bytes out);

    /** A copied row for the log's writer. */
    default void copiedInLog(Row row, Bytes out) {
        copied(row, out);
    }

    void inserted(Row row, Bytes out);

    void updated(Row before, Row after, Bytes out);

    void deleted(Row row, Bytes out);

    /** A delete for which a missing row is no sign of drift. */
    default void deletedIfPresent(Row row, Bytes out) {
        deleted(row, out);
    }

    /**
     * Appends what a foreign key does to its own table because of a change to this one.
     *
     * @param foreignKey its position among its table's foreign keys
     * @param columns the columns of this table that it refers to
     * @param after null if the row was deleted
     */
    default void cascaded(int foreignKey, int[] columns, Row before, @Nullable Row after, Bytes out) {
        throw new IllegalStateException("A stream of events has no rows for a cascade to find");
    }
}
