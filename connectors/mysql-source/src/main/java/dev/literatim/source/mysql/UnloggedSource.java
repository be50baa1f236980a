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
import dev.literatim.source.mysql.server.SourceConnection;
import dev.literatim.source.mysql.server.SourcePositions;
import java.util.List;
import java.util.Optional;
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

    /** What the copy will be, or why there can be none. */
    static Finding verdict(SourceSettings settings, SourceConnection source, String cause) {
        if (settings.startup().snapshotPerTable()) {
            return new Finding(
                    Finding.Level.WARNING,
                    cause
                            + " So the copy shows each table at a moment of its own, and tables may disagree with each other.",
                    null);
        }
        return WriteWatch.writable(source)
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

    /** As {@link #verdict}, and waits for open writers as a run does. */
    static Finding forecast(SourceSettings settings, SourceConnection source, String cause) {
        Finding verdict = verdict(settings, source, cause);
        return verdict.level() != Finding.Level.NOTE
                ? verdict
                : new WriteWatch(settings, source)
                        .doubt()
                        .map(doubt -> Finding.problem(doubtful(doubt).getMessage()))
                        .orElse(verdict);
    }

    static Refusal doubtful(OpenWriters.Doubt doubt) {
        return new Refusal("The source has no usable binlog, and " + doubt.cause()
                + ", so the copy might not show one moment.\n" + doubt.remedy() + "; or " + ACCEPT + ".");
    }

    static Refusal written(String how) {
        return new Refusal("The source has no usable binlog, and " + how
                + ", so the copy may not show one moment.\nStop its writers, administrators and scheduled events too, and run again, which starts the copy over, or "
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
