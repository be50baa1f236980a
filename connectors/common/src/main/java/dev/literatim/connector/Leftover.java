package dev.literatim.connector;

import dev.literatim.query.SourceSql;
import dev.literatim.schema.TableName;

/**
 * Something that stays behind on the source.
 *
 * @param what such as "the view shop.sales"
 * @param definition a statement in the source's SQL; empty if the user may not see it
 */
public record Leftover(String what, String definition) {
    /** For a column, an index or a constraint of a table. */
    public static Leftover in(TableName table, String what, String verb, String clause) {
        return new Leftover(what, "ALTER TABLE " + SourceSql.name(table) + " " + verb + " " + clause);
    }
}
