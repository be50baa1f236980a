package dev.literatim.cli;

import dev.literatim.config.UsageError;
import dev.literatim.filter.RowFilter;
import dev.literatim.filter.RowFilters;
import dev.literatim.mapping.Mapping;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** The option that chooses rows. */
final class FilterOptions {
    @Option(
            names = "--where",
            paramLabel = "DB.TABLE=CONDITION",
            description =
                    "Copy only the rows that meet a condition in MySQL's syntax, with * and ? as wildcards in the names. May be repeated.")
    private List<String> rules = new ArrayList<>();

    RowFilters filters(String database, Mapping mapping) {
        // Not by RuleOption, which takes a comma between two equals signs for several rules.
        return new RowFilters(
                rules.stream()
                        .filter(rule -> !rule.isBlank())
                        .map(rule -> parse(rule, database))
                        .toList(),
                mapping);
    }

    private static RowFilter parse(String rule, String database) {
        try {
            return RowFilter.parse(rule, database);
        } catch (IllegalArgumentException e) {
            throw new UsageError("--where '" + rule + "': " + e.getMessage());
        }
    }
}
