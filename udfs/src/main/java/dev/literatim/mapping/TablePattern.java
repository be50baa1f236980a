package dev.literatim.mapping;

import dev.literatim.catalog.GhostNames;
import dev.literatim.catalog.TableFilter;
import dev.literatim.schema.TableName;
import java.io.Serializable;
import java.util.List;

/** Some tables, as {@code db.table} with wildcards. */
public record TablePattern(String glob) implements Serializable {
    /**
     * Without a database, the given one is meant. Throws {@link IllegalArgumentException} with a message for the user.
     */
    public static TablePattern parse(String text, String database) {
        List<String> parts = ColumnPattern.split(text.strip());
        if (parts.contains("") || !(parts.size() == 2 || (parts.size() == 1 && !database.isEmpty()))) {
            throw new IllegalArgumentException("name the tables as DB.TABLE, with * and ? as wildcards");
        }
        return new TablePattern(parts.size() == 2 ? text.strip() : TableFilter.inDatabase(database, parts.get(0)));
    }

    public boolean matches(TableName table) {
        return new TableFilter(List.of(glob), List.of()).includes(table);
    }

    /** As {@link #matches}, but no wildcard takes the short-lived tables of an online schema change. */
    boolean matchesLasting(TableName table) {
        return matches(table)
                && (GhostNames.originals(table).isEmpty() || glob.endsWith("." + TableFilter.literal(table.table())));
    }

    @Override
    public String toString() {
        return glob;
    }
}
