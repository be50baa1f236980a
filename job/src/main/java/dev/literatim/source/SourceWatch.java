package dev.literatim.source;

import dev.literatim.catalog.Bookmark;
import dev.literatim.catalog.PipelineState;
import dev.literatim.config.SourceSettings;
import dev.literatim.delivery.Ledger;
import dev.literatim.delivery.Note;
import dev.literatim.schema.Outage;
import dev.literatim.source.binlog.History;
import dev.literatim.source.server.LogSettings;
import dev.literatim.source.server.Replication;
import dev.literatim.source.server.SourceConnection;
import dev.literatim.source.server.SourceError;
import dev.literatim.source.signal.Signal;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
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
        LogSettings.Problem worst = problems.stream()
                .max(Comparator.comparing(LogSettings.Problem::loss))
                .orElse(null);
        if (worst == null
                || worst.loss() == LogSettings.Loss.NOTHING
                || !note(worst, History.serverOf(source), ledgers)) {
            return problems;
        }
        return problems.stream()
                .map(problem -> problem.equals(worst)
                        ? new LogSettings.Problem(
                                problem.cause(),
                                problem.remedy()
                                        + " Once the setting is corrected, run with --on-purge recopy, which makes up for what was not logged.",
                                problem.loss())
                        : problem)
                .toList();
    }

    private static boolean note(LogSettings.Problem problem, String server, Supplier<Ledger> ledgers) {
        try (Ledger ledger = ledgers.get()) {
            PipelineState state = ledger.state();
            if (state == null || ledger.note(Note.CutOver.class).isPresent()) {
                return false;
            }
            int gaps = Bookmark.gapsOf(state.progress().bookmark());
            if (ledger.note(Note.Unlogged.class)
                    .filter(note -> note.server().equals(server) && note.gaps() == gaps && !note.onlyDdl())
                    .isEmpty()) {
                ledger.leave(new Note.Unlogged(server, gaps, problem.cause(), problem.loss() == LogSettings.Loss.DDL));
            }
            return true;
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
