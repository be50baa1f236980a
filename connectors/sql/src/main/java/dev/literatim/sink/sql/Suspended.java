package dev.literatim.sink.sql;

import dev.literatim.schema.TableName;
import java.util.List;
import java.util.Locale;

/**
 * Something of an application's schema that is out of force while the job writes. It is stored with the pipeline.
 *
 * @param table the one that it belongs to
 * @param parent the one that a foreign key refers to; for anything else the same
 * @param restoration the first makes it
 * @param existence a query that has a row if it is back
 */
public record Suspended(
        Kind kind,
        TableName table,
        TableName parent,
        String name,
        String removal,
        List<String> restoration,
        String existence) {
    public enum Kind {
        FOREIGN_KEY,
        TRIGGER,
        UNIQUE_INDEX
    }

    public String description() {
        return kind.name().toLowerCase(Locale.ROOT).replace('_', ' ') + " " + name + " of " + table;
    }
}
