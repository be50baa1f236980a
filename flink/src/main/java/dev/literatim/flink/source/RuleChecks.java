package dev.literatim.flink.source;

import dev.literatim.capture.SourceSettings;
import dev.literatim.catalog.Catalog;
import dev.literatim.connector.ControlRecord;
import dev.literatim.connector.StateStore;
import dev.literatim.follow.HiddenColumns;
import dev.literatim.mapping.ColumnPattern;
import dev.literatim.mapping.Mapping;
import dev.literatim.query.UnmatchedRules;
import dev.literatim.schema.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Compares a run's masks and left-out columns with those of the last run, before it takes the pipeline over. */
final class RuleChecks {
    private RuleChecks() {}

    /**
     * A rule may outlive its column. But a new one that names nothing is taken for a mistake, and so is one that has
     * been dropped or weakened.
     *
     * @param unmatched the problems of all the options that name nothing on the source
     */
    static void requireKept(List<String> unmatched, SourceSettings settings, StateStore stateStore) {
        Map<String, String> earlier = stateStore
                .inbox()
                .note(ControlRecord.Options.class)
                .map(ControlRecord.Options::flags)
                .orElse(Map.of());
        if (Stream.of("--mask", "--exclude-columns")
                .allMatch(flag ->
                        earlier.getOrDefault(flag, "").equals(settings.flags().getOrDefault(flag, "")))) {
            return;
        }
        Mapping mapping = settings.policy().mapping();
        Catalog catalog = Catalog.of(stateStore.state());
        List<String> problems = new ArrayList<>();
        mapping.hidingRules().forEach((option, columns) -> {
            if (!isAmong(columns, earlier) && !namesAny(columns, catalog)) {
                UnmatchedRules.idle(Set.of(option)).stream()
                        .filter(unmatched::contains)
                        .forEach(problems::add);
            }
        });
        if (!problems.isEmpty()) {
            throw new Refusal(String.join("\n", problems));
        }
        HiddenColumns hiddenColumns = new HiddenColumns(catalog, mapping);
        hiddenColumns.requireHiddenInOldRows();
        catalog.tables().stream()
                .filter(table -> settings.policy().filter().includes(table.name()))
                .forEach(hiddenColumns::requireRulesKept);
    }

    private static boolean isAmong(ColumnPattern columns, Map<String, String> flags) {
        return (", " + flags.get("--mask")).contains(", " + columns + "=")
                || (", " + flags.get("--exclude-columns") + ", ").contains(", " + columns + ", ");
    }

    /** The catalog may be behind the source, and the log between them holds the column. */
    private static boolean namesAny(ColumnPattern columns, Catalog catalog) {
        return catalog.tables().stream()
                .filter(table -> table.definition() != null)
                .anyMatch(table -> table.table().columns().stream()
                        .anyMatch(column -> columns.matches(table.name(), column.name())));
    }
}
