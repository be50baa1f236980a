package dev.literatim.catalog;

import dev.literatim.position.Position;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A range of one table's key, and how much of it the target holds. A key is the hex of each of its cells.
 *
 * @param number the ranges of a copy are numbered in key order; in an exact copy, each table is one chunk
 * @param after where the range starts, exclusive; null at the start of the table
 * @param upTo where it ends, inclusive; null at the end of the table
 * @param reached the last key that the target holds, if the range is begun
 * @param exactAt the position of the snapshot, in an exact copy
 */
public record Chunk(
        long copy,
        int number,
        @Nullable List<String> after,
        @Nullable List<String> upTo,
        @Nullable List<String> reached,
        boolean done,
        long rows,
        @Nullable Position exactAt) {
    public static Chunk planned(long copy, int number, @Nullable List<String> after, @Nullable List<String> upTo) {
        return new Chunk(copy, number, after, upTo, null, false, 0, null);
    }

    public Chunk advanced(long moreRows, @Nullable List<String> lastKey) {
        return new Chunk(copy, number, after, upTo, lastKey, false, rows + moreRows, null);
    }

    public Chunk finished(long moreRows, @Nullable Position position) {
        return new Chunk(copy, number, after, upTo, null, true, rows + moreRows, position);
    }
}
