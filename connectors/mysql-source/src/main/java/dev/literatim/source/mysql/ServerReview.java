package dev.literatim.source.mysql;

import static java.util.stream.Collectors.joining;

import dev.literatim.capture.SourceSettings;
import dev.literatim.capture.TableSize;
import dev.literatim.catalog.TableFilter;
import dev.literatim.connector.Finding;
import dev.literatim.connector.StateStore;
import dev.literatim.follow.RowStateForecast;
import dev.literatim.follow.SchemaLookup;
import dev.literatim.mapping.TakenNames;
import dev.literatim.net.MySqlAccount;
import dev.literatim.query.SourceCharacterSets;
import dev.literatim.query.SourceSql;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import dev.literatim.source.mysql.binlog.ExactSnapshots;
import dev.literatim.source.mysql.server.Definitions;
import dev.literatim.source.mysql.server.Hosting;
import dev.literatim.source.mysql.server.LogSettings;
import dev.literatim.source.mysql.server.Replication;
import dev.literatim.source.mysql.server.Retention;
import dev.literatim.source.mysql.server.SourceChecks;
import dev.literatim.source.mysql.server.SourceConnection;
import dev.literatim.source.mysql.server.SourcePositions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Looks at the source's log, the user's privileges and the tables' definitions. */
final class ServerReview {
    private static final Duration ENOUGH_LOG = Duration.ofDays(1);
    private static final long ENTRY_BYTES = 24;
    private static final long KEY_CELL_BYTES = 16;

    private final SourceSettings settings;
    private final SourceConnection source;
    private final MySqlAccount grants;
    private final List<Finding> findings;

    ServerReview(SourceSettings settings, SourceConnection source, List<Finding> findings) {
        this.settings = settings;
        this.source = source;
        this.findings = findings;
        grants = account(source);
    }

    void log(Supplier<StateStore> stateStores) {
        SourceMonitor.problems(settings, source, stateStores)
                .forEach(
                        problem -> findings.add(new Finding(Finding.Level.PROBLEM, problem.cause(), problem.remedy())));
        if (!grants.allow("REPLICATION SLAVE", null)
                && findings.stream()
                        .noneMatch(finding -> String.valueOf(finding.fix()).contains("GRANT REPLICATION SLAVE"))) {
            findings.add(new Finding(
                    Finding.Level.PROBLEM,
                    "The user " + settings.server().user() + " may not read the source's binlog.",
                    grants.granting("REPLICATION SLAVE, REPLICATION CLIENT", null)));
        }
        stoppedChannels()
                .forEach(channel -> findings.add(new Finding(
                        Finding.Level.WARNING,
                        "The source is " + channel + ", so the pipeline gets none of that server's changes.",
                        "Start its replication, or point --source at the primary.")));
        retention();
        if (!SourcePositions.hasGtids(source)) {
            String mode = source.value("SELECT @@global.gtid_mode");
            findings.add(new Finding(
                    Finding.Level.NOTE,
                    "The source's gtid_mode is " + mode
                            + ", so its binlog is followed by file and offset. With GTIDs a pipeline could go on from a replica after a failover, where now it must copy everything again. They can be turned on later, without a new copy.",
                    Hosting.of(source).toTurnOnGtids(mode)));
        }
    }

    private void retention() {
        if (Retention.hidden(source)) {
            findings.add(new Finding(
                    Finding.Level.UNKNOWN,
                    "This user may not see how long the source keeps its binlog. By default the service purges it as soon as it can.",
                    "GRANT SELECT ON mysql.rds_configuration TO " + SourceSql.account(source)
                            + "; or, as the master user: " + Hosting.of(source).toKeepAWeek(source.version())));
            return;
        }
        Retention.of(source)
                .filter(kept -> kept.compareTo(ENOUGH_LOG) < 0)
                .ifPresent(kept -> findings.add(new Finding(
                        Finding.Level.WARNING,
                        kept.isZero()
                                ? "The source may purge its binlog as soon as a file is closed. A job that stops or falls behind must then copy everything again."
                                : "The source keeps its binlog for %d minutes. A job that is stopped for longer must copy everything again."
                                        .formatted(kept.toMinutes()),
                        Hosting.of(source).toKeepAWeek(source.version()))));
    }

    private List<Replication.Channel> stoppedChannels() {
        try {
            return Replication.channels(source).stream()
                    .filter(channel -> !channel.running())
                    .toList();
        } catch (Refusal hidden) {
            Finding problem = Finding.problem(hidden.getMessage());
            findings.add(new Finding(Finding.Level.UNKNOWN, problem.text(), problem.fix()));
            return List.of();
        }
    }

    /** The definitions that can be read and mapped. */
    List<Table> tables(SourceCharacterSets charsets) {
        TableFilter filter = settings.policy().filter();
        boolean foldsNames = SourceChecks.foldsNames(source);
        SourceChecks.unmatched(source, settings).forEach(problem -> findings.add(Finding.problem(problem)));
        for (String database : Definitions.databases(source, filter, foldsNames).keySet()) {
            if (filter.includesWhole(database) && !grants.allow("SELECT", database)) {
                findings.add(new Finding(
                        Finding.Level.UNKNOWN,
                        "Whether " + database + " has tables that this user cannot see is unknown.",
                        grants.granting("SELECT", database)));
            }
        }
        Definitions definitions = new Definitions(settings, charsets, foldsNames);
        List<Table> tables = new ArrayList<>();
        TakenNames names = new TakenNames(settings.policy().mapping());
        for (TableName name : Definitions.list(source, filter, foldsNames)) {
            Finding.collecting(findings, () -> names.take(name, other -> true));
            Finding.collecting(findings, () -> {
                if (definitions.readWithLabels(source, name) instanceof SchemaLookup.Found found) {
                    review(found.table());
                    settings.policy().mapping().table(found.table());
                    settings.policy().format().requireFit(found.table());
                    settings.policy().format().choicesFor(found.table());
                    tables.add(found.table());
                }
            });
        }

        Finding.collecting(findings, () -> rowState(tables, definitions));
        return tables;
    }

    private void rowState(List<Table> tables, Definitions definitions) {
        RowStateForecast forecast = RowStateForecast.of(
                tables,
                settings.policy(),
                LogSettings.omissions(source),
                name -> definitions.readOutside(source, name) instanceof SchemaLookup.Found found
                        ? Optional.of(found.table())
                        : Optional.empty());
        forecast.obstacles()
                .forEach(obstacle -> findings.add(Finding.of(
                        Finding.Level.WARNING,
                        obstacle.replaceFirst("\n", " Each time that it does, the table is copied again.\n"))));
        Map<TableName, Long> sizes = forecast.kept().stream()
                .collect(Collectors.toMap(one -> one.table().name(), this::bytesOnDisk));
        if (!sizes.isEmpty()) {
            findings.add(new Finding(
                    Finding.Level.NOTE,
                    "The binlog leaves out cascades or columns, so the job keeps row state of about %s, on disk and again in its checkpoints: %s."
                            .formatted(
                                    megabytes(sizes.values().stream()
                                            .mapToLong(Long::longValue)
                                            .sum()),
                                    sizes.entrySet().stream()
                                            .sorted(Map.Entry.<TableName, Long>comparingByValue()
                                                    .reversed()
                                                    .thenComparing(size ->
                                                            size.getKey().toString()))
                                            .map(size -> size.getKey() + " (" + megabytes(size.getValue()) + ")")
                                            .collect(joining(", "))),
                    null));
        }
    }

    /** From the server's own estimates, and before compression. */
    private long bytesOnDisk(RowStateForecast.Kept kept) {
        TableSize size = source.size(kept.table().name());
        long cells = kept.shape().whole()
                ? size.bytesPerRow()
                : Math.min(
                        size.bytesPerRow(),
                        KEY_CELL_BYTES * kept.shape().slots().size());
        return size.rows() * (cells + ENTRY_BYTES * (1 + kept.shape().indexes().size()));
    }

    private static String megabytes(long bytes) {
        return String.format(Locale.ROOT, "%,d MB", bytes / 1_000_000 + 1);
    }

    private void review(Table table) {
        String database = table.name().database();
        if (table.rowKey().isEmpty()) {
            findings.add(new Finding(
                    Finding.Level.WARNING,
                    table.name() + " has no key, so it is copied in one piece, and a repair copies it again.",
                    "ALTER TABLE " + SourceSql.name(table.name())
                            + " ADD COLUMN row_id BIGINT UNSIGNED AUTO_INCREMENT PRIMARY KEY;"));
        }
        if (ExactSnapshots.needsLock(table) && !grants.allow("LOCK TABLES", database)) {
            findings.add(new Finding(
                    (table.rowKey().isEmpty() || !settings.policy().format().holdsTables())
                            ? Finding.Level.PROBLEM
                            : Finding.Level.WARNING,
                    "%s is a %s table, which can be read at an exact position only under a lock."
                            .formatted(table.name(), table.engine()),
                    grants.granting("LOCK TABLES", database)));
        }
    }

    static MySqlAccount account(SourceConnection source) {
        return new MySqlAccount(
                source.rows("SHOW GRANTS").stream().map(row -> row.get(0)).toList(),
                source.value("SELECT CURRENT_USER()"));
    }
}
