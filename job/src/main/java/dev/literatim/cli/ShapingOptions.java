package dev.literatim.cli;

import dev.literatim.config.RuleOption;
import dev.literatim.config.UsageError;
import dev.literatim.connector.TargetConnector;
import dev.literatim.connector.TargetSpec;
import dev.literatim.mapping.AddedColumn;
import dev.literatim.mapping.Mapping;
import dev.literatim.mapping.Merge;
import dev.literatim.mapping.Shaping;
import dev.literatim.mapping.TablePattern;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that merge tables, keep what the source deletes or overwrites, and add columns. */
final class ShapingOptions {
    @Option(
            names = "--merge",
            paramLabel = "PATTERN=DB.TABLE",
            description = "Put many tables into one, with the column _shard in its key. May be repeated.")
    private List<String> merges = new ArrayList<>();

    @Option(
            names = "--shard-name",
            paramLabel = "NAME",
            description = "What _shard holds for this pipeline's rows. Default: {db}.{table}.")
    private @Nullable String shardName;

    @Option(
            names = "--soft-delete",
            split = ",",
            paramLabel = "DB.TABLE",
            description = "Keep the deleted rows of these tables, marked by _deleted_at.")
    private List<String> softDeletes = new ArrayList<>();

    @Option(
            names = "--history",
            split = ",",
            paramLabel = "DB.TABLE",
            description = "Keep every version of these tables' rows in TABLE_history.")
    private List<String> histories = new ArrayList<>();

    @Option(
            names = "--add-column",
            paramLabel = "DB.TABLE.COLUMN=WHAT",
            description =
                    "Add a column with 'constant:TEXT', or the 'time' or 'position' of each row's last change. May be repeated.")
    private List<String> added = new ArrayList<>();

    List<Merge> merges(String database) {
        return RuleOption.parse("--merge", merges, text -> Merge.parse(text, database));
    }

    String shardName() {
        if (shardName == null) {
            return Merge.USUAL_SHARD_NAME;
        }
        if (merges.isEmpty()) {
            throw new UsageError("--shard-name goes with --merge, which says what the shards are merged into.");
        }
        try {
            return Merge.shardName(shardName);
        } catch (IllegalArgumentException e) {
            throw new UsageError("--shard-name '" + shardName + "': " + e.getMessage() + ".");
        }
    }

    Shaping shaping(String database) {
        return new Shaping(
                RuleOption.parse("--soft-delete", softDeletes, text -> TablePattern.parse(text, database)),
                RuleOption.parse("--history", histories, text -> TablePattern.parse(text, database)),
                RuleOption.parse("--add-column", added, text -> AddedColumn.parse(text, database)));
    }

    static void describe(Mapping mapping, BiConsumer<String, Object> flags) {
        flags.accept("--merge", mapping.naming().merges());
        flags.accept("--shard-name", mapping.naming().shardName());
        flags.accept("--soft-delete", mapping.shaping().softDeletes());
        flags.accept("--history", mapping.shaping().histories());
        flags.accept("--add-column", mapping.shaping().added());
    }

    static void requireTakenBy(TargetConnector connector, TargetSpec spec) {
        for (Shaping.Rule rule : spec.mapping().shapingRules()) {
            connector.obstacleTo(rule, spec).ifPresent(why -> {
                throw new UsageError(rule.flag() + " does not go with this target. " + why);
            });
        }
    }
}
