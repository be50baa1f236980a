package dev.literatim.sink.sql;

import dev.literatim.schema.TableName;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Something of an application's schema that is out of force while the job writes. It is stored with the pipeline.
 *
 * @param table the one that it belongs to
 * @param parent the one that a foreign key refers to; for anything else the same
 * @param restoration the first makes it
 * @param existence a query that has a row if it is back
 * @param footing a query that has a row if its columns, or the trigger itself, are still there; null if that is not
 *     known
 */
public record Suspended(
        Kind kind,
        TableName table,
        TableName parent,
        String name,
        String removal,
        List<String> restoration,
        String existence,
        @Nullable String footing) {
    public enum Kind {
        FOREIGN_KEY,
        TRIGGER,
        UNIQUE_INDEX,
        /** That of an identity column, under which no UPDATE may assign it. */
        GENERATED_ALWAYS
    }

    public String description() {
        return kind == Kind.GENERATED_ALWAYS
                ? "GENERATED ALWAYS of " + table + "." + name
                : kind.name().toLowerCase(Locale.ROOT).replace('_', ' ') + " " + name + " of " + table;
    }
}
