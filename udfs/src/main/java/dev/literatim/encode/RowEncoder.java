package dev.literatim.encode;

import dev.literatim.bytes.Bytes;
import org.jspecify.annotations.Nullable;

/** Appends changes to one version of one table, as its target's writer takes them. */
public interface RowEncoder {
    /**
     * Says where the rows that follow come from. The GTID is empty for rows of a copy. What is appended between two
     * calls reaches the writer in one piece.
     */
    void from(String gtid, long epochMillis, boolean cascaded);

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
     * Appends the values by which a format that {@link Format#followsCascades} finds the children of a changed parent.
     *
     * @param foreignKey its position among this table's foreign keys
     * @param columns its columns, which the rows hold the parent's values in
     * @param after null if the parent was deleted
     */
    default void parentChanged(int foreignKey, int[] columns, Row before, @Nullable Row after, Bytes out) {
        throw new IllegalStateException("Cascades are resolved before they reach this format");
    }
}
