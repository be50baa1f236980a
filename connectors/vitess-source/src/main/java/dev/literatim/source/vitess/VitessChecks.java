package dev.literatim.source.vitess;

import dev.literatim.capture.SourceSettings;
import dev.literatim.catalog.TableFilter;
import dev.literatim.position.GtidSet;
import dev.literatim.query.UnmatchedRules;
import dev.literatim.schema.RetriableException;
import dev.literatim.schema.TableName;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;

/** Finds wrong settings and options before a keyspace is read. */
final class VitessChecks {
    private static final Duration TO_BEGIN = Duration.ofSeconds(30);

    private VitessChecks() {}

    /** The settings that keep the log from being followed, each with its remedy. */
    public static List<String> logProblems(Keyspace keyspace) {
        List<String> settings = keyspace.anyShard()
                .rows("SELECT @@global.binlog_format, @@global.binlog_row_image")
                .get(0);
        return settings.equals(List.of("ROW", "FULL"))
                ? List.of()
                : List.of(
                        "The shards log with binlog_format=%s and binlog_row_image=%s, which can leave values out.%nSet them to ROW and FULL."
                                .formatted(settings.get(0), settings.get(1)));
    }

    /** The patterns and rules that name nothing in the keyspace, each with its remedy. */
    public static List<String> unmatched(Keyspace keyspace, SourceSettings settings) {
        List<TableName> tables = keyspace.tables();
        List<String> problems = new ArrayList<>();
        for (String pattern : settings.policy().filter().include()) {
            TableFilter one = new TableFilter(List.of(pattern), List.of());
            if (!one.includesWhole(keyspace.name()) && tables.stream().noneMatch(one::includes)) {
                problems.add("Nothing in the keyspace " + keyspace.name() + " matches " + pattern
                        + ".\nCheck its spelling and case. A pipeline reads one keyspace.");
            }
        }
        Map<String, BiPredicate<TableName, String>> rules =
                settings.policy().mapping().rules();
        if (!rules.isEmpty()) {
            keyspace.columnsIn(keyspace.shards().get(0))
                    .forEach((table, columns) -> columns.forEach(column ->
                            rules.values().removeIf(rule -> rule.test(new TableName(keyspace.name(), table), column))));
        }
        problems.addAll(UnmatchedRules.idle(rules.keySet()));
        problems.addAll(UnmatchedRules.absentTables(settings.policy(), () -> tables));
        return problems;
    }

    /** Opens a stream at the present, and throws what keeps it from beginning. */
    public static void probe(Keyspace keyspace) {
        Vgtid now = Vgtid.before(List.of());
        keyspace.shards().forEach(shard -> now.move(shard, "current"));
        try (VStreamCall stream = VStreamCall.toLog(keyspace, keyspace.streamFilter(), now, GtidSet.parse(""))) {
            for (long began = System.nanoTime(); stream.next().isEmpty(); ) {
                if (System.nanoTime() - began > TO_BEGIN.toNanos()) {
                    throw new RetriableException(
                            "Vitess does not begin a stream.\nCheck that tablets of the --tablet-type are serving, and name their cells with --cells.",
                            null);
                }
            }
        }
    }
}
