package dev.literatim.source.mysql;

import static java.util.Objects.requireNonNullElse;

import dev.literatim.capture.SourceSettings;
import dev.literatim.capture.signal.Signal;
import dev.literatim.catalog.Bookmark;
import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.TableFilter;
import dev.literatim.connector.ControlRecord;
import dev.literatim.connector.StateStore;
import dev.literatim.position.Position;
import dev.literatim.schema.RetriableException;
import dev.literatim.source.mysql.binlog.History;
import dev.literatim.source.mysql.server.Definitions;
import dev.literatim.source.mysql.server.LogSettings;
import dev.literatim.source.mysql.server.Replication;
import dev.literatim.source.mysql.server.SourceChecks;
import dev.literatim.source.mysql.server.SourceConnection;
import dev.literatim.source.mysql.server.SourceError;
import dev.literatim.source.mysql.server.SourcePositions;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Looks at the source's settings at a job's start and while it runs, since the log itself does not show what they keep
 * out.
 */
final class SourceMonitor {
    private static final Logger LOG = LoggerFactory.getLogger(SourceMonitor.class);
    private static final Duration INTERVAL = Duration.ofSeconds(3);

    private SourceMonitor() {}

    /**
     * The source's problems. Where one means that a pipeline is missing changes, it is noted in the state store, so
     * that correcting the setting cannot hide the gap.
     */
    public static List<LogSettings.Problem> problems(
            SourceSettings settings, SourceConnection source, Supplier<StateStore> stateStores) {
        List<LogSettings.Problem> problems = LogSettings.problems(source, settings);
        if (worst(problems).isEmpty()) {
            return problems;
        }
        Optional<LogSettings.Problem> noted = note(settings, source, stateStores);
        return problems.stream()
                .map(problem -> noted.filter(problem::equals).isPresent()
                        ? new LogSettings.Problem(
                                problem.cause(),
                                problem.remedy()
                                        + " Once the setting is corrected, run with --on-purge recopy, which makes up for what was not logged.",
                                problem.loss())
                        : problem)
                .toList();
    }

    private static Optional<LogSettings.Problem> worst(List<LogSettings.Problem> problems) {
        return problems.stream()
                .filter(problem -> problem.loss() != LogSettings.Loss.NOTHING)
                .max(Comparator.comparing(LogSettings.Problem::loss));
    }

    private static Optional<LogSettings.Problem> note(
            SourceSettings settings, SourceConnection source, Supplier<StateStore> stateStores) {
        try (StateStore stateStore = stateStores.get()) {
            PipelineState state = stateStore.state();
            if (state == null
                    || state.progress().position().equals(Position.NONE)
                    || stateStore.inbox().note(ControlRecord.CutOver.class).isPresent()) {
                return Optional.empty();
            }
            // Nothing has been missed of the databases that these options would only add.
            TableFilter followed =
                    requireNonNullElse(state.scope().filter(), settings.policy().filter());
            Optional<LogSettings.Problem> worst = worst(LogSettings.problems(source, settings, followed));
            Bookmark bookmark = state.progress().bookmark();
            worst.ifPresent(problem -> leave(
                    new ControlRecord.Unlogged(
                            server(source, followed),
                            Bookmark.gapsOf(bookmark),
                            problem.cause(),
                            problem.loss() == LogSettings.Loss.DDL),
                    bookmark,
                    stateStore));
            return worst;
        }
    }

    /** A MariaDB server is known by its id, which it tends to lose with the lines that turn its binlog on. */
    private static String server(SourceConnection source, TableFilter followed) {
        return source.version().mariaDb()
                        && source.value("SELECT NOT @@log_bin AND @@global.server_id <= 1")
                                .equals("1")
                        && !Definitions.databases(source, followed, SourceChecks.foldsNames(source))
                                .isEmpty()
                ? ControlRecord.Unlogged.ANY_SERVER
                : History.serverOf(source);
    }

    /** The state store holds one such note, and another server's must not push out that of the pipeline's own. */
    private static void leave(ControlRecord.Unlogged note, @Nullable Bookmark bookmark, StateStore stateStore) {
        if (stateStore
                .inbox()
                .note(ControlRecord.Unlogged.class)
                .filter(earlier -> earlier.gaps() == note.gaps() && !earlier.onlyDdl())
                .filter(earlier ->
                        earlier.concerns(note.server()) || (bookmark != null && earlier.concerns(bookmark.server())))
                .isEmpty()) {
            stateStore.inbox().leave(note);
        }
    }

    /** Runs until it is interrupted, or refuses. */
    static void run(SourceSettings settings, Supplier<StateStore> stateStores, Consumer<Signal> follower)
            throws InterruptedException {
        while (true) {
            Thread.sleep(INTERVAL.toMillis());
            try (SourceConnection source = SourceConnection.open(settings.server())) {
                if (UnloggedSource.cause(settings, source, stateStores).isPresent()) {
                    return;
                }
                while (true) {
                    // The other problems show in the log if they do any harm.
                    LogSettings.require(problems(settings, source, stateStores).stream()
                            .filter(problem -> problem.loss() != LogSettings.Loss.NOTHING)
                            .toList());
                    follower.accept(new Signal.SourceSeen(
                            History.purged(source),
                            source.version().mariaDb() && !Replication.logsUpdates(source)
                                    ? Replication.replicated(source)
                                    : null,
                            SourcePositions.hasGtids(source)
                                    ? null
                                    : SourcePositions.logged(source).offset()));
                    Thread.sleep(INTERVAL.toMillis());
                }
            } catch (RetriableException | SourceError e) {
                // If it matters, the follower meets the same trouble and reports it.
                LOG.debug("The source cannot be looked at", e);
            }
        }
    }
}
