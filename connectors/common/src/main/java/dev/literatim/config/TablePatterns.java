package dev.literatim.config;

import dev.literatim.catalog.TableFilter;
import java.util.List;

/** Reads --include, --exclude and the like, whose database may be left to the source's URL. */
public final class TablePatterns {
    private TablePatterns() {}

    public static TableFilter filter(Endpoint server, List<String> include, List<String> exclude) {
        List<String> included = patterns("--include", include, server);
        if (included.isEmpty() && server.database().isEmpty()) {
            throw new UsageError("Say what to copy: end --source with /DATABASE, or give --include 'db.*'.");
        }
        return new TableFilter(
                included.isEmpty() ? List.of(TableFilter.inDatabase(server.database(), "*")) : included,
                patterns("--exclude", exclude, server));
    }

    /** A bare table pattern means the database in the URL. */
    public static List<String> patterns(String option, List<String> given, Endpoint server) {
        return given.stream()
                .map(String::strip)
                .filter(pattern -> !pattern.isEmpty())
                .map(pattern -> {
                    String whole =
                            TableFilter.isPattern(pattern) || server.database().isEmpty()
                                    ? pattern
                                    : TableFilter.inDatabase(server.database(), pattern);
                    if (!TableFilter.isPattern(whole)) {
                        throw new UsageError(option + " takes patterns of the form db.table, such as '"
                                + pattern.replace(".", "") + ".*'.");
                    }
                    return whole;
                })
                .toList();
    }
}
