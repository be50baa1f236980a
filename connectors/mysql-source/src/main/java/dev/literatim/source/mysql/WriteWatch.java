package dev.literatim.source.mysql;

import dev.literatim.capture.SourceSettings;
import dev.literatim.schema.Refusal;
import dev.literatim.source.mysql.server.Replication;
import dev.literatim.source.mysql.server.SourceConnection;
import dev.literatim.source.mysql.server.SourceError;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether a source without a usable binlog has stood still. Administrators, scheduled events, replication and the
 * commit of a prepared XA transaction all pass {@code read_only}.
 *
 * <ul>
 *   <li>A write that begins during the watch shows in the server's counts of statements.
 *   <li>One that had reached its table before is waited out, by {@link OpenWriters}.
 *   <li>A statement that had begun, and was still waiting for another table, shows in MariaDB's counts of rows and in
 *       MySQL's {@link UpdateTimes}.
 * </ul>
 */
final class WriteWatch {
    /** What even {@code super_read_only} lets through. */
    private static final String UNSTOPPED = "Com_(xa_commit|(slave|replica|group_replication)_start|start_all_slaves)";

    private static final String STATEMENTS =
            "Com_(insert|update|delete|replace|load|truncate|repair|import|binlog|(alter|create|drop|rename)_(table|db))";

    /** For MariaDB. MySQL's take in the temporary tables of queries, and so are of no use. */
    private static final String ROWS = "Handler_(write|update|delete)";

    private final SourceSettings settings;
    /** When {@code super_read_only} was set; null if the watch does not rely on it. */
    private final @Nullable String sealed;
    /** A pattern for the names of the counts. */
    private final String counted;

    private final OpenWriters.@Nullable Doubt doubt;
    /** Null on MariaDB, which dates a commit by the start of its transaction. */
    private final @Nullable UpdateTimes updated;

    private long expected;

    /** Waits a few seconds at most for each table's open writers. */
    WriteWatch(SourceSettings settings, SourceConnection source) {
        this.settings = settings;
        boolean mariaDb = source.version().mariaDb();
        sealed = writable(source).isEmpty() ? sealedAt(source).orElse(null) : null;
        Optional<OpenWriters.Doubt> noisy = mariaDb ? logsToTables(source) : Optional.empty();
        counted = sealed != null
                ? UNSTOPPED
                : UNSTOPPED + "|" + STATEMENTS + (mariaDb && noisy.isEmpty() ? "|" + ROWS : "");
        expected = count(source, "GLOBAL");
        Optional<OpenWriters.Doubt> found = OpenWriters.await(settings);
        long afterwards = count(source, "GLOBAL");
        // A writer that was waited for may have added to the counts.
        if (found.isEmpty() && afterwards != expected) {
            expected = afterwards;
            found = OpenWriters.await(settings);
        }
        doubt = found.filter(open -> open.seen() || sealed == null)
                .or(() -> noisy)
                .orElse(null);
        updated = mariaDb ? null : UpdateTimes.of(settings, source);
    }

    static boolean readOnly(SourceConnection source) {
        return !Set.of("0", "OFF").contains(source.value("SELECT @@global.read_only"));
    }

    /** Why the source may take writes; empty if it is read-only. */
    static Optional<String> writable(SourceConnection source) {
        if (!readOnly(source)) {
            return Optional.of("it is not read-only");
        }
        if (Replication.clustered(source)) {
            return Optional.of("it takes its cluster's writes");
        }
        try {
            return Replication.applying(source)
                    ? Optional.of("it is applying its primary's changes")
                    : Optional.empty();
        } catch (Refusal hidden) {
            return Optional.of("this user needs REPLICATION CLIENT to see whether it is a replica");
        }
    }

    /** Why a transaction from before the watch may yet commit unseen. */
    Optional<OpenWriters.Doubt> doubt() {
        return Optional.ofNullable(doubt);
    }

    /** Leaves out what one of the job's own connections has written, such as the table that shows an ENUM's labels. */
    void excuse(SourceConnection own) {
        expected += count(own, "SESSION");
    }

    /** What the source has done since the watch began, as far as a quick look shows. */
    Optional<String> glance(SourceConnection source) {
        if (sealed != null && !sealedAt(source).equals(Optional.of(sealed))) {
            return Optional.of("has had its super_read_only changed");
        }
        return count(source, "GLOBAL") == expected
                ? Optional.empty()
                : Optional.of("has been sent statements that write");
    }

    /** As {@link #glance}, with a look at every table. */
    Optional<String> inspect(SourceConnection source) {
        return glance(source)
                .or(() -> updated == null
                        ? Optional.empty()
                        : updated.changed(settings, source).map(table -> "has committed a change to " + table));
    }

    private long count(SourceConnection source, String scope) {
        return source.rows("SHOW " + scope + " STATUS WHERE Variable_name REGEXP '^(" + counted + ")'").stream()
                .mapToLong(row -> Long.parseLong(row.get(1)))
                .sum();
    }

    /** Each line of such a log counts as a written row. */
    private static Optional<OpenWriters.Doubt> logsToTables(SourceConnection source) {
        Map<String, String> logs = source.variables("log_output", "general_log", "slow_query_log");
        return logs.getOrDefault("log_output", "").contains("TABLE") && logs.containsValue("ON")
                ? Optional.of(new OpenWriters.Doubt(
                        false,
                        "it logs queries to a table, which hides other writes in its counts of rows",
                        "Set its log_output to FILE"))
                : Optional.empty();
    }

    /**
     * The counts take in the statements that were refused. They can be left aside under {@code super_read_only}, but
     * only where the server shows that nobody has lifted it for a moment.
     */
    private static Optional<String> sealedAt(SourceConnection source) {
        if (!source.version().mySqlAtLeast(80_000)) {
            return Optional.empty();
        }
        try {
            List<List<String>> set = source.rows(
                    "SELECT set_time FROM performance_schema.variables_info WHERE variable_name = 'super_read_only' AND @@global.super_read_only");
            return set.stream().findFirst().map(row -> row.get(0));
        } catch (SourceError e) {
            if (!e.denied()) {
                throw e;
            }
            return Optional.empty();
        }
    }
}
