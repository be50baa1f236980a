package dev.literatim.source;

import static java.util.Objects.requireNonNullElse;

import dev.literatim.catalog.Bookmark;
import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.TableFilter;
import dev.literatim.config.SourceSettings;
import dev.literatim.delivery.Ledger;
import dev.literatim.delivery.Note;
import dev.literatim.schema.Outage;
import dev.literatim.source.binlog.History;
import dev.literatim.source.server.Definitions;
import dev.literatim.source.server.LogSettings;
import dev.literatim.source.server.Replication;
import dev.literatim.source.server.SourceChecks;
import dev.literatim.source.server.SourceConnection;
import dev.literatim.source.server.SourceError;
import dev.literatim.source.signal.Signal;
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
public final class SourceWatch {
    private static final Logger LOG = LoggerFactory.getLogger(SourceWatch.class);
    private static final Duration INTERVAL = Duration.ofSeconds(3);

    private SourceWatch() {}

    /**
     * The source's problems. Where one means that a pipeline is missing changes, it is noted in the ledger, so that
     * correcting the setting cannot hide the gap.
     */
    public static List<LogSettings.Problem> problems(
            SourceSettings settings, SourceConnection source, Supplier<Ledger> ledgers) {
        List<LogSettings.Problem> problems = LogSettings.problems(source, settings);
        if (worst(problems).isEmpty()) {
            return problems;
        }
        Optional<LogSettings.Problem> noted = note(settings, source, ledgers);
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
            SourceSettings settings, SourceConnection source, Supplier<Ledger> ledgers) {
        try (Ledger ledger = ledgers.get()) {
            PipelineState state = ledger.state();
            if (state == null || ledger.note(Note.CutOver.class).isPresent()) {
                return Optional.empty();
            }
            // Nothing has been missed of the databases that these options would only add.
            TableFilter followed =
                    requireNonNullElse(state.scope().filter(), settings.policy().filter());
            Optional<LogSettings.Problem> worst = worst(LogSettings.problems(source, settings, followed));
            Bookmark bookmark = state.progress().bookmark();
            worst.ifPresent(problem -> leave(
                    new Note.Unlogged(
                            server(source, followed),
                            Bookmark.gapsOf(bookmark),
                            problem.cause(),
                            problem.loss() == LogSettings.Loss.DDL),
                    bookmark,
                    ledger));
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
                ? Note.Unlogged.ANY_SERVER
                : History.serverOf(source);
    }

    /** The ledger holds one such note, and another server's must not push out that of the pipeline's own. */
    private static void leave(Note.Unlogged note, @Nullable Bookmark bookmark, Ledger ledger) {
        if (ledger.note(Note.Unlogged.class)
                .filter(earlier -> earlier.gaps() == note.gaps() && !earlier.onlyDdl())
                .filter(earlier ->
                        earlier.concerns(note.server()) || (bookmark != null && earlier.concerns(bookmark.server())))
                .isEmpty()) {
            ledger.leave(note);
        }
    }

    /** Runs until it is interrupted, or refuses. */
    static void run(SourceSettings settings, Supplier<Ledger> ledgers, Consumer<Signal> follower)
            throws InterruptedException {
        while (true) {
            Thread.sleep(INTERVAL.toMillis());
            try (SourceConnection source = SourceConnection.open(settings.server())) {
                while (true) {
                    // The other problems show in the log if they do any harm.
                    LogSettings.require(problems(settings, source, ledgers).stream()
                            .filter(problem -> problem.loss() != LogSettings.Loss.NOTHING)
                            .toList());
                    follower.accept(new Signal.SourceSeen(
                            History.purged(source).toString(),
                            source.version().mariaDb() && !Replication.logsUpdates(source)
                                    ? Replication.replicated(source)
                                    : null));
                    Thread.sleep(INTERVAL.toMillis());
                }
            } catch (Outage | SourceError e) {
                // If it matters, the follower meets the same trouble and reports it.
                LOG.debug("The source cannot be looked at", e);
            }
        }
    }
}
