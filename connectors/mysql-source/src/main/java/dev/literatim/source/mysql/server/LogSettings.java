package dev.literatim.source.mysql.server;

import static java.util.stream.Collectors.joining;

import dev.literatim.capture.SourceSettings;
import dev.literatim.catalog.TableFilter;
import dev.literatim.follow.Omissions;
import dev.literatim.position.BinlogOffset;
import dev.literatim.query.SourceSql;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.ServerVersion;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Finds the settings under which the source's log cannot hold every change. */
public final class LogSettings {
    private final SourceConnection source;
    private final SourceSettings settings;
    private final TableFilter filter;
    private final Map<String, String> variables = new HashMap<>();
    private final List<Problem> problems = new ArrayList<>();

    /** What a setting keeps out of the log, with no trace that would show it later. */
    public enum Loss {
        NOTHING,
        DDL,
        ROWS
    }

    public record Problem(String cause, String remedy, Loss loss) {
        public String message() {
            return cause + " " + remedy;
        }
    }

    private LogSettings(SourceConnection source, SourceSettings settings, TableFilter filter) {
        this.filter = filter;
        this.source = source;
        this.settings = settings;
    }

    public static List<Problem> problems(SourceConnection source, SourceSettings settings) {
        return problems(source, settings, settings.policy().filter());
    }

    /** For other tables than the settings name. */
    public static List<Problem> problems(SourceConnection source, SourceSettings settings, TableFilter filter) {
        ServerVersion version = source.version();
        if (tooOld(version)) {
            return List.of(new Problem(
                    "The source is too old.", "Literatim needs MySQL 5.7 or MariaDB 10.2, or later.", Loss.NOTHING));
        }
        LogSettings review = new LogSettings(source, settings, filter);
        review.variables();
        review.status();
        return review.problems;
    }

    public static boolean tooOld(ServerVersion version) {
        return version.number() < (version.mariaDb() ? 100_200 : 50_700);
    }

    private void variables() {
        variables.putAll(source.variables(
                "log_bin",
                "binlog_format",
                "gtid_mode",
                "log_slave_updates",
                "log_replica_updates",
                "wsrep_on",
                "binlog_storage_engine"));
        if (!on("log_bin")) {
            add("The source keeps no binlog.", Hosting.of(source).toKeepABinlog(), Loss.ROWS);
        }
        if (!"ROW".equals(variables.getOrDefault("binlog_format", "ROW"))) {
            add(
                    "The source's binlog_format is " + variables.get("binlog_format")
                            + ", and only ROW logs every value.",
                    Hosting.of(source).toLogRows(),
                    Loss.NOTHING);
        }
        if (!variables.getOrDefault("binlog_storage_engine", "").isEmpty()) {
            add(
                    "The source keeps its binlog in " + variables.get("binlog_storage_engine")
                            + ", whose files and positions Literatim cannot read.",
                    "Start it without binlog_storage_engine.",
                    Loss.NOTHING);
        }
    }

    private void status() {
        List<List<String>> status;
        try {
            status = BinlogFiles.status(source);
        } catch (SourceError e) {
            if (!e.denied()) {
                throw e;
            }
            add(
                    "The user " + settings.server().user()
                            + " may not read the source's binlog status, which shows whether it logs every change.",
                    "GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO " + SourceSql.account(source) + ";",
                    Loss.NOTHING);
            return;
        }
        if (!on("log_replica_updates")
                && !on("log_slave_updates")
                && (on("wsrep_on") || Replication.applying(source))) {
            add(
                    "The source is a replica that does not log what it applies.",
                    "Start it with log_slave_updates=ON.",
                    Loss.ROWS);
        }
        if (!status.isEmpty()) {
            filters(status.get(0).get(2), status.get(0).get(3));
            if (!source.version().mariaDb()
                    && !on("gtid_mode")
                    && !status.get(0).get(0).matches(BinlogOffset.FILE)) {
                add(
                        "The source has no GTIDs, and the name of its file "
                                + status.get(0).get(0) + " cannot be part of a position.",
                        "Turn GTIDs on, or give log_bin a name of up to 200 ASCII letters, digits, dots and hyphens.",
                        Loss.NOTHING);
            }
        } else if (on("log_bin")) {
            add(
                    "The source has closed its binlog, as it does after an error under binlog_error_action=IGNORE_ERROR.",
                    "Remove the cause, and restart it.",
                    Loss.ROWS);
        }
    }

    private void filters(String only, String ignored) {
        if (only.isEmpty() && ignored.isEmpty()) {
            return;
        }
        String remedy = "Start it without binlog_do_db and binlog_ignore_db";
        boolean foldsNames = SourceChecks.foldsNames(source);
        List<String> listed = List.of(
                Definitions.fold(only.isEmpty() ? ignored : only, foldsNames).split(",", -1));
        List<String> unlogged = Definitions.databases(source, filter, foldsNames).keySet().stream()
                .filter(database -> listed.contains(database) == only.isEmpty())
                .toList();
        if (!unlogged.isEmpty()) {
            add("The source leaves " + String.join(", ", unlogged) + " out of its binlog.", remedy + ".", Loss.ROWS);
        } else if (!settings.trustsFilters()) {
            add(
                    "The source has " + (only.isEmpty() ? "binlog_ignore_db=" + ignored : "binlog_do_db=" + only)
                            + ", so it leaves out a TRUNCATE or DDL on any table if the session's default database is "
                            + (only.isEmpty() ? "one of those." : "another."),
                    remedy + ", or pass --trust-binlog-filters if no session does that to the pipeline's tables.",
                    Loss.DDL);
        }
    }

    private boolean on(String variable) {
        return "ON".equals(variables.get(variable));
    }

    private void add(String cause, String remedy, Loss loss) {
        problems.add(new Problem(cause, remedy, loss));
    }

    /** MySQL logs cascades from 9.6, unless it is told to leave them to InnoDB. */
    public static Omissions omissions(SourceConnection source) {
        Map<String, String> variables = source.variables("binlog_row_image", "innodb_native_foreign_keys");
        boolean logsCascades = "OFF".equals(variables.get("innodb_native_foreign_keys"));
        return new Omissions(
                !logsCascades,
                logsCascades,
                !source.version().mariaDb() && !source.version().mySqlAtLeast(80_000),
                switch (variables.getOrDefault("binlog_row_image", "FULL")) {
                    case "MINIMAL" -> Omissions.Images.MINIMAL;
                    case "NOBLOB" -> Omissions.Images.NOBLOB;
                    default -> Omissions.Images.FULL;
                });
    }

    /** Refuses if there are any problems. */
    public static void require(List<Problem> problems) {
        if (!problems.isEmpty()) {
            throw new Refusal(problems.stream().map(Problem::message).collect(joining("\n")));
        }
    }
}
