package dev.literatim.query;

import dev.literatim.filter.RowFilter;
import dev.literatim.filter.RowFilters;
import dev.literatim.follow.Policy;
import dev.literatim.schema.TableName;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Words for the rules of a pipeline that apply to nothing in its source. */
public final class UnmatchedRules {
    private UnmatchedRules() {}

    public static List<String> idle(Set<String> rules) {
        return rules.stream()
                .map(rule -> rule + " names nothing on the source.\nCheck its spelling and case, or remove it."
                        + (rule.startsWith("--mask") || rule.startsWith("--exclude-columns")
                                ? " If its column is yet to come, add --future-columns"
                                        + rule.substring(rule.indexOf(' '))
                                : ""))
                .toList();
    }

    /** The tables that the target's options and the row filters name, and that are not among these. */
    public static List<String> absentTables(Policy policy, Supplier<List<TableName>> included) {
        return Stream.concat(
                        absentFromFormat(policy, included).stream(),
                        idleFilters(policy.rowFilters(), included).stream().map(UnmatchedRules::idle))
                .toList();
    }

    /** The row filters that match none of the pipeline's tables. */
    public static List<RowFilter> idleFilters(RowFilters filters, Supplier<List<TableName>> included) {
        List<TableName> tables = filters.rules().isEmpty() ? List.of() : included.get();
        return filters.rules().stream()
                .filter(rule -> tables.stream().noneMatch(rule::matches))
                .toList();
    }

    public static String idle(RowFilter rule) {
        return "--where " + rule.tables()
                + " names none of the pipeline's tables.\nCheck its spelling and case, and that --include takes it. The form is DB.TABLE=CONDITION.";
    }

    private static List<String> absentFromFormat(Policy policy, Supplier<List<TableName>> included) {
        Map<String, TableName> named = new TreeMap<>(policy.format().tablesNamed());
        if (!named.isEmpty()) {
            included.get()
                    .forEach(table ->
                            named.values().removeIf(policy.mapping().naming().table(table)::equals));
        }
        return named.keySet().stream()
                .map(
                        where -> where
                                + " is not one of the pipeline's tables.\nCheck its spelling and case, and that --include takes it.")
                .toList();
    }
}
