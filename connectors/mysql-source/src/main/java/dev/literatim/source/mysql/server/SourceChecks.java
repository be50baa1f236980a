package dev.literatim.source.mysql.server;

import static java.util.stream.Collectors.joining;

import dev.literatim.capture.SourceSettings;
import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.TableFilter;
import dev.literatim.position.BinlogOffset;
import dev.literatim.position.Position;
import dev.literatim.query.SourceSql;
import dev.literatim.query.UnmatchedRules;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/** Compares the source with what the options and the pipeline's position take it for. */
public final class SourceChecks {

    private SourceChecks() {}

    /** The patterns and rules that name nothing on the source, each with its remedy. */
    public static List<String> unmatched(SourceConnection source, SourceSettings settings) {
        boolean foldsNames = foldsNames(source);
        List<String> problems = new ArrayList<>();
        for (String pattern : settings.policy().filter().include()) {
            TableFilter one = new TableFilter(List.of(pattern), List.of());
            if (Definitions.databases(source, one, foldsNames).keySet().stream().noneMatch(one::includesWhole)
                    && Definitions.list(source, one, foldsNames).isEmpty()) {
                problems.add(
                        "Nothing that the user %s can see on the source matches %s.%nCheck its spelling and case, and that the user has the SELECT privilege on it."
                                .formatted(settings.server().user(), pattern));
            }
        }
        problems.addAll(idleRules(source, settings));
        problems.addAll(UnmatchedRules.absentTables(
                settings.policy(),
                () -> Definitions.list(source, settings.policy().filter(), foldsNames)));
        return problems;
    }

    /** A mistyped mask would let the values through. */
    private static List<String> idleRules(SourceConnection source, SourceSettings settings) {
        Map<String, BiPredicate<TableName, String>> rules =
                settings.policy().mapping().rules();
        boolean foldsNames = foldsNames(source);
        for (String database : rules.isEmpty()
                ? Set.<String>of()
                : Definitions.databases(source, settings.policy().filter(), foldsNames)
                        .keySet()) {
            for (List<String> row :
                    source.rows("SELECT table_name, column_name FROM information_schema.columns WHERE table_schema = "
                            + SourceSql.text(database))) {
                rules.values()
                        .removeIf(rule -> rule.test(
                                new TableName(database, Definitions.fold(row.get(0), foldsNames)), row.get(1)));
            }
        }
        return UnmatchedRules.idle(rules.keySet());
    }

    /** A new exclusion that names nothing is taken for a misspelling if it comes as another goes. */
    public static List<String> mistypedExclusions(
            SourceConnection source, TableFilter now, @Nullable PipelineState state) {
        TableFilter earlier = state == null ? null : state.scope().filter();
        if (earlier == null) {
            return List.of();
        }
        List<String> added = now.exclude().stream()
                .filter(pattern -> !earlier.exclude().contains(pattern))
                .toList();
        if (added.isEmpty() || now.exclude().containsAll(earlier.exclude())) {
            return List.of();
        }
        List<TableName> reached =
                Definitions.list(source, new TableFilter(now.include(), List.of()), foldsNames(source));
        String uncovered = reached.stream()
                .filter(new TableFilter(earlier.include(), List.of())::includes)
                .filter(name -> now.includes(name) && !earlier.includes(name))
                .map(TableName::toString)
                .collect(joining(", "));
        return added.stream()
                .filter(pattern -> !uncovered.isEmpty()
                        && reached.stream().noneMatch(new TableFilter(List.of(pattern), List.of())::includes))
                .map(pattern ->
                        "--exclude %s names no table, and these options would copy %s, which the last run left out.%nCheck its spelling and case. If that is meant, run once without it."
                                .formatted(pattern, uncovered))
                .toList();
    }

    /** Refuses a source that has never had some of what the target holds. */
    public static void requireHistory(SourceConnection source, Position applied) {
        unknownHistory(source, applied).ifPresent(finding -> {
            throw new Refusal(
                    finding
                            + "\nPoint --source at a server that has them, or start again under another --name with --overwrite.");
        });
    }

    public static Optional<String> unknownHistory(SourceConnection source, Position applied) {
        BinlogOffset offset = applied.offset();
        if (offset != null) {
            BinlogOffset end = BinlogFiles.end(source);
            return end.isBefore(offset)
                    ? Optional.of("The target holds transactions up to " + offset + ", and the source's binlog ends at "
                            + end + ". The source is another server, or was reset or restored from a backup.")
                    : Optional.empty();
        }
        long unknown = SourcePositions.executed(source).lacking(applied);
        return unknown == 0
                ? Optional.empty()
                : Optional.of("The target holds " + unknown
                        + " transactions that the source does not have in its GTID history. The source is another database, a replica that is behind, or was reset or restored from a backup"
                        + (source.version().mariaDb()
                                ? ", or its sequence numbers have fallen, which gtid_strict_mode prevents."
                                : "."));
    }

    public static boolean foldsNames(SourceConnection source) {
        return !source.value("SELECT @@lower_case_table_names").equals("0");
    }
}
