package dev.literatim.check;

import dev.literatim.connector.Finding;
import dev.literatim.history.Gaps;
import dev.literatim.mapping.AddedColumn;
import dev.literatim.mapping.Mapping;
import dev.literatim.mapping.Shaping;
import dev.literatim.mapping.Share;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import dev.literatim.union.Contribution;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Says what the shaping rules make of each table. */
record ShapeReview(Mapping mapping, List<Table> tables) {
    List<Finding> findings() {
        List<Finding> findings = new ArrayList<>();
        Map<TableName, List<Table>> merged = tables.stream()
                .filter(table -> mapping.naming().shard(table.name()) != null)
                .collect(Collectors.groupingBy(
                        table -> mapping.naming().table(table.name()), LinkedHashMap::new, Collectors.toList()));
        merged.forEach((name, shards) -> Finding.listing(
                        Finding.Level.NOTE,
                        "%s holds %s, with _shard in its key"
                                .formatted(
                                        name, shards.size() == 1 ? "1 shard" : "%,d shards".formatted(shards.size())),
                        shards.stream().map(shard -> mapping.naming().shard(shard.name())),
                        null)
                .ifPresent(findings::add));
        note(
                "These keep their deleted rows, marked by _deleted_at",
                mapping.shaping()::softDeletes,
                mapping.naming()::table,
                findings);
        note(
                "These get every version of their tables' rows",
                mapping.shaping()::hasHistory,
                name -> Shaping.historyOf(mapping.naming().table(name)),
                findings);
        for (AddedColumn column : mapping.shaping().added()) {
            note("These get the column " + column.name(), column.tables()::matches, mapping.naming()::table, findings);
        }
        return findings;
    }

    /** The definitions of the histories and their gaps. A merged one's are as its first shard would make them. */
    List<Table> histories() {
        Set<TableName> seen = new HashSet<>();
        return tables.stream()
                .filter(table -> mapping.shaping().hasHistory(table.name()))
                .map(mapping::table)
                .filter(table -> seen.add(table.name()))
                .flatMap(table -> Stream.of(
                        Contribution.versionsOf(table).withName(Shaping.historyOf(table.name())),
                        Gaps.table(Share.of(table))))
                .toList();
    }

    private void note(
            String what, Predicate<TableName> applies, UnaryOperator<TableName> inTarget, List<Finding> findings) {
        Finding.listing(
                        Finding.Level.NOTE,
                        what,
                        tables.stream()
                                .map(Table::name)
                                .filter(applies)
                                .map(inTarget)
                                .distinct()
                                .map(TableName::toString),
                        null)
                .ifPresent(findings::add);
    }
}
