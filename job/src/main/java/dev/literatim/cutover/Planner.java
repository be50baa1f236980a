package dev.literatim.cutover;

import dev.literatim.capture.CutoverSource;
import dev.literatim.catalog.TableState;
import dev.literatim.connector.ApplicationDatabase;
import dev.literatim.connector.Finding;
import dev.literatim.connector.Finishing;
import dev.literatim.mapping.Mapping;
import dev.literatim.schema.ForeignKey;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Makes a {@link Plan} from the source's present definitions.
 *
 * @param caseSensitive text is left to compare as the target's own types do
 */
record Planner(
        CutoverSource source,
        ApplicationDatabase.Session target,
        Finishing finishing,
        Mapping mapping,
        boolean caseSensitive) {
    Plan plan(List<TableState> states) {
        Plan plan = new Plan();
        List<Table> tables =
                source.definitions(states.stream().map(TableState::name).toList());
        Map<TableName, Table> mapped =
                tables.stream().map(mapping::table).collect(Collectors.toMap(Table::name, table -> table));
        Map<TableName, Table> recorded = states.stream()
                .filter(state -> state.definition() != null)
                .collect(Collectors.toMap(TableState::name, TableState::table));
        List<String> unfilled = new ArrayList<>();
        for (Table table : tables) {
            TablePlanner planner = new TablePlanner(this, plan, table);
            if (target.isApplications(mapping.naming().table(table.name()))) {
                unfilled.addAll(planner.asApplications());
            } else {
                planner.asOwn(recorded.getOrDefault(table.name(), table));
            }
        }
        // Last, because MySQL will not alter a column that a foreign key uses.
        List<Table> own = tables.stream()
                .map(mapping::table)
                .filter(table -> !target.isApplications(table.name()))
                .toList();
        target.restorations(mapped.keySet(), plan.left()).forEach(plan::add);
        own.forEach(table -> foreignKeys(plan, table, mapped));
        plan.left().addAll(source.leftovers(tables));
        plan.leftovers().addAll(0, source.leftoverDefinitions(tables));
        plan.left().addAll(finishing.advice(own, caseSensitive));
        Finding.listing(
                        Finding.Level.WARNING,
                        "These columns are invisible only on the source",
                        own.stream()
                                .flatMap(table -> table.columns().stream()
                                        .filter(column -> column.invisible() && !finishing.hides(column))
                                        .map(column -> table.name() + "." + column.name())),
                        "SELECT * gives them in the target, and an INSERT that names no columns fills them. Name the columns there, or drop these.")
                .ifPresent(plan.left()::add);
        plan.left()
                .addAll(finishing.gaps(
                        mapped.values().stream()
                                .filter(table -> target.isApplications(table.name()))
                                .toList(),
                        own));
        Finding.listing(
                        Finding.Level.MANUAL,
                        "The source gives these columns a default or the time of each update, and the application's schema does not",
                        unfilled.stream(),
                        "If the application relies on that, add a default or a trigger in the target.")
                .ifPresent(plan.left()::add);
        Finding.listing(
                        Finding.Level.NOTE,
                        "These tables keep the definitions that they were made with, and get no constraint, index or collation of the source's",
                        mapped.keySet().stream()
                                .filter(target::isApplications)
                                .map(TableName::toString)
                                .sorted(),
                        null)
                .ifPresent(plan.left()::add);
        plan.leave(
                "Users and their privileges.",
                "Grant the application its rights on the target's tables and sequences, and run ANALYZE there.");
        return plan;
    }

    private void foreignKeys(Plan plan, Table table, Map<TableName, Table> all) {
        for (ForeignKey key : table.foreignKeys()) {
            String name = "foreign key " + key.name() + " of " + table.name();
            Table parent = all.get(key.parent());
            if (parent == null || key.columns().isEmpty()) {
                plan.leave(
                        "The " + name + ", since the pipeline does not copy the values of " + key.parent()
                                + " that it refers to.",
                        "Create it once the target has them.");
            } else {
                finishing
                        .foreignKey(table, key, parent)
                        .ifPresentOrElse(
                                ways -> plan.add(name, ways),
                                () -> plan.leave(
                                        "The " + name + ", since it refers to columns of " + key.parent()
                                                + " that are no unique key in the target.",
                                        "Make them unique and create it, or enforce it with a trigger."));
            }
        }
    }
}
