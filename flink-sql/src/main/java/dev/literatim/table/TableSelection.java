package dev.literatim.table;

import dev.literatim.catalog.TableFilter;
import dev.literatim.config.Endpoint;
import dev.literatim.config.TablePatterns;
import dev.literatim.config.UsageError;
import dev.literatim.schema.TableName;
import java.io.Serializable;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The source's tables that one table of Flink stands for.
 *
 * @param pattern as {@link TableFilter} takes it
 * @param only null if the pattern has a wildcard
 */
record TableSelection(String pattern, @Nullable TableName only) implements Serializable {
    private static final String PART = "((?:\\\\.|[^\\\\.*?])++)";
    private static final Pattern ONE_TABLE = Pattern.compile(PART + "\\." + PART, Pattern.DOTALL);

    static TableSelection parse(String text, Endpoint server) {
        List<String> patterns = TablePatterns.patterns("'table'", List.of(text), server);
        if (patterns.isEmpty()) {
            throw new UsageError("Say which table to read, as in 'table' = 'shop.orders'.");
        }
        Matcher one = ONE_TABLE.matcher(patterns.get(0));
        return one.matches()
                ? of(new TableName(unescape(one.group(1)), unescape(one.group(2))))
                : new TableSelection(patterns.get(0), null);
    }

    static TableSelection of(TableName table) {
        return new TableSelection(TableFilter.inDatabase(table.database(), TableFilter.literal(table.table())), table);
    }

    private static String unescape(String part) {
        return part.replaceAll("(?s)\\\\(.)", "$1");
    }

    TableFilter filter() {
        return new TableFilter(List.of(pattern), List.of());
    }
}
