package dev.literatim.mapping;

import static java.util.stream.Collectors.joining;

import dev.literatim.catalog.GhostNames;
import dev.literatim.catalog.TableFilter;
import dev.literatim.schema.TableName;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Some columns, as {@code db.table.column} with wildcards. The column's case does not count, as in the server.
 *
 * @param typed as the user gave it, for messages. Two patterns are equal without it
 */
public record ColumnPattern(String tables, String column, String typed) implements Serializable {
    /**
     * Without a database, the given one is meant. Throws {@link IllegalArgumentException} with a message for the user.
     */
    public static ColumnPattern parse(String text, String database) {
        List<String> parts = split(text.strip());
        if (parts.contains("") || !(parts.size() == 3 || (parts.size() == 2 && !database.isEmpty()))) {
            throw new IllegalArgumentException("name the columns as DB.TABLE.COLUMN, with * and ? as wildcards");
        }
        return new ColumnPattern(
                parts.size() == 3 ? parts.get(0) + "." + parts.get(1) : TableFilter.inDatabase(database, parts.get(0)),
                parts.get(parts.size() - 1),
                text.strip());
    }

    /** Splits at each dot that no backslash escapes. */
    static List<String> split(String dotted) {
        List<String> parts = new ArrayList<>();
        int start = 0;
        for (int i = 0; i < dotted.length(); i += dotted.charAt(i) == '\\' ? 2 : 1) {
            if (dotted.charAt(i) == '.') {
                parts.add(dotted.substring(start, i));
                start = i + 1;
            }
        }
        parts.add(dotted.substring(start));
        return List.copyOf(parts);
    }

    /** A pattern for just this column, which serves the table's ghosts too. */
    static String naming(TableName table, String column) {
        List<TableName> originals = GhostNames.originals(table);
        TableName named = originals.isEmpty() ? table : originals.get(0);
        return Stream.of(named.database(), named.table(), column)
                .map(TableFilter::literal)
                .collect(joining("."));
    }

    /** What holds for a table holds for its {@link GhostNames}. */
    public boolean matches(TableName table, String name) {
        TableFilter filter = new TableFilter(List.of(tables), List.of());
        return TableFilter.matches(column.toLowerCase(Locale.ROOT), name.toLowerCase(Locale.ROOT))
                && (filter.includes(table)
                        || GhostNames.originals(table).stream().anyMatch(filter::includes));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof ColumnPattern pattern && tables.equals(pattern.tables) && column.equals(pattern.column);
    }

    @Override
    public int hashCode() {
        return Objects.hash(tables, column);
    }

    @Override
    public String toString() {
        return tables + "." + column;
    }
}
