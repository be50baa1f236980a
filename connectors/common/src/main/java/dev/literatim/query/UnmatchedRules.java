package dev.literatim.query;

import dev.literatim.follow.Policy;
import dev.literatim.schema.TableName;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;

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

    /** The tables that the target's options name, and that are not among these. */
    public static List<String> absentTables(Policy policy, Supplier<List<TableName>> included) {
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
