package dev.literatim.source.mysql;

import dev.literatim.capture.SourceSettings;
import dev.literatim.catalog.PipelineState;
import dev.literatim.config.StartupOptions;
import dev.literatim.connector.Finding;
import dev.literatim.connector.StateStore;
import dev.literatim.position.Position;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.Table;
import dev.literatim.source.mysql.binlog.ExactSnapshots;
import dev.literatim.source.mysql.binlog.LogScan;
import dev.literatim.source.mysql.server.LogSettings;
import dev.literatim.source.mysql.server.Replication;
import dev.literatim.source.mysql.server.SourceConnection;
import dev.literatim.source.mysql.server.SourcePositions;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** A source whose binlog cannot be used, in a copy-only run. Its copy is of one moment only if nothing writes to it. */
final class UnloggedSource {
    private static final String ACCEPT =
            "pass --snapshot-per-table to accept that each table is read at a moment of its own";

    private UnloggedSource() {}

    /** Why this run cannot use the binlog. Empty if it can, or is no copy-only run and must. */
    static Optional<String> cause(SourceSettings settings, SourceConnection source) {
        boolean copyOnly = settings.standIn()
                ? settings.startup().snapshotPerTable()
                : settings.startup().mode() == StartupOptions.Mode.COPY_ONLY;
        if (!copyOnly || LogSettings.tooOld(source.version())) {
            return Optional.empty();
        }
        return LogSettings.problems(source, settings).stream()
                .map(LogSettings.Problem::cause)
                .findFirst()
                .or(() -> LogScan.mayRead(settings.server(), source)
                        ? Optional.empty()
                        : Optional.of("The user " + settings.server().user() + " may not read the source's binlog."));
    }

    /** As {@link #cause}, but empty for a pipeline that has followed the binlog, and must not lose its place in it. */
    static Optional<String> cause(SourceSettings settings, SourceConnection source, Supplier<StateStore> stateStores) {
        return cause(settings, source).filter(unused -> {
            try (StateStore stateStore = stateStores.get()) {
                PipelineState state = stateStore.state();
                return state == null || state.progress().position().equals(Position.NONE);
            }
        });
    }

    /** Why the source may take writes; empty if it is read-only. */
    static Optional<String> writable(SourceConnection source) {
        if (Set.of("0", "OFF").contains(source.value("SELECT @@global.read_only"))) {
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

    /** What the copy will be, or why there can be none. */
    static Finding verdict(SourceSettings settings, SourceConnection source, String cause) {
        if (settings.startup().snapshotPerTable()) {
            return new Finding(
                    Finding.Level.WARNING,
                    cause
                            + " So the copy shows each table at a moment of its own, and tables may disagree with each other.",
                    null);
        }
        return writable(source)
                .map(why -> new Finding(
                        Finding.Level.PROBLEM,
                        cause + " Without the binlog a copy of one moment needs a source that stands still, and " + why
                                + ".",
                        "Make it read-only and stop any replication into it, or " + ACCEPT
                                + ". Or mend the binlog: literatim check without --mode says how."))
                .orElseGet(() -> new Finding(
                        Finding.Level.NOTE,
                        cause + " The source is read-only, so the copy shows all tables at one moment.",
                        null));
    }

    /**
     * Grows with every statement that may write. Administrators and scheduled events pass {@code read_only}, but not
     * {@code super_read_only}, under which it stays 0.
     */
    static long writes(SourceConnection source) {
        return writes(source, "GLOBAL");
    }

    /** This connection's share of {@link #writes}, such as for the temporary table that shows an ENUM's labels. */
    static long ownWrites(SourceConnection source) {
        return writes(source, "SESSION");
    }

    private static long writes(SourceConnection source, String scope) {
        return "ON".equals(source.variables("super_read_only").get("super_read_only"))
                ? 0
                : source
                        .rows(
                                "SHOW " + scope
                                        + " STATUS WHERE Variable_name REGEXP '^Com_(insert|update|delete|replace|load|truncate|xa_commit|(alter|create|drop|rename)_(table|db))'")
                        .stream()
                        .mapToLong(row -> Long.parseLong(row.get(1)))
                        .sum();
    }

    static Refusal written(String how) {
        return new Refusal("The source has no usable binlog, and " + how
                + ", so the copy may not show one moment.\nStop its writers and run again, which starts the copy over, or "
                + ACCEPT + ".");
    }

    /** Opens a view of some tables, at a position that nothing records. */
    static Position openSnapshot(SourceSettings settings, SourceConnection source, List<Table> tables) {
        if (tables.stream().anyMatch(ExactSnapshots::needsLock)) {
            ExactSnapshots.lock(settings.server(), source, tables);
        } else {
            SourcePositions.openSnapshot(source);
        }
        return Position.NONE;
    }
}
