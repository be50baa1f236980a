package dev.literatim.ddl;

import dev.literatim.schema.Index;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An index as it was declared.
 *
 * @param name null if the server is to choose one
 * @param implicit a foreign key asks for it, unless another index will do
 */
record IndexSpec(
        @Nullable String name,
        Index.Kind kind,
        List<Part> parts,
        boolean usingHash,
        boolean implicit,
        boolean ifNotExists) {
    /** The column is null for an expression. */
    record Part(@Nullable String column, int prefix, boolean descending) {}

    static IndexSpec on(Index.Kind kind, String column) {
        return new IndexSpec(null, kind, List.of(new Part(column, 0, false)), false, false, false);
    }
}
