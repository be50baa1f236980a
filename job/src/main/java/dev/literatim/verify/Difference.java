package dev.literatim.verify;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One way in which a table's copy is wrong.
 *
 * @param key the row's key, or all of it in a table without one
 * @param count how many such rows there are
 * @param note what is wrong with the table as a whole
 */
public record Difference(
        Kind kind,
        Map<String, String> key,
        List<Value> values,
        long count,
        @Nullable String note) {
    public enum Kind {
        MISSING,
        EXTRA,
        CHANGED,
        TABLE
    }

    public record Value(String column, String source, String target) {}

    static Difference ofTable(String note) {
        return new Difference(Kind.TABLE, Map.of(), List.of(), 1, note);
    }
}
