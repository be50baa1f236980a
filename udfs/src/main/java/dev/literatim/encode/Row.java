package dev.literatim.encode;

import dev.literatim.bytes.Bytes;
import dev.literatim.text.JsonEdit;
import java.util.List;

/** One row's cells, by the column's position in its table. It is valid only during the call that it is passed to. */
public interface Row {
    enum Content {
        VALUE,
        NULL,
        /** The log left the column out. After an update that means unchanged. */
        ABSENT,
        /** The log has edits to a JSON document, but not the document. */
        EDITS
    }

    Content content(int column);

    /** Whether every column is a value or null. */
    boolean complete();

    /** Whether a JSON column holds the document {@code null}. */
    boolean holdsJsonNull(int column);

    /** The typed value of a column whose content is {@link Content#VALUE}. */
    Cell cell(int column);

    /** As {@link Cell#write}, and a value that is {@link Unfit} is refused with its column and its row's key. */
    void write(int column, CellEncoder encoder, Bytes out);

    List<JsonEdit> edits(int column);

    /** For the row after an update: whether the column has other bytes than before. */
    boolean changed(int column);

    default boolean changed(int[] columns) {
        for (int column : columns) {
            if (changed(column)) {
                return true;
            }
        }
        return false;
    }
}
