package dev.literatim.cli;

import static java.util.Objects.requireNonNull;

import dev.literatim.capture.SourceSettings;
import dev.literatim.capture.SourceStatus;
import dev.literatim.config.UsageError;
import dev.literatim.connector.StateStore;
import dev.literatim.connector.Target;
import dev.literatim.schema.RetriableException;
import dev.literatim.watch.LastVerification;
import dev.literatim.watch.Status;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "status",
        description = "Show each table's phase, the lag, the last error, and how near the purge is.",
        sortOptions = false,
        abbreviateSynopsis = true)
final class StatusCommand implements Callable<Integer> {
    @CommandLine.Mixin
    FileArgument file = new FileArgument();

    @CommandLine.Mixin
    private PipelineOptions pipeline = new PipelineOptions();

    @CommandLine.Mixin
    private Output output = new Output();

    @CommandLine.Mixin
    private WatchOptions watch = new WatchOptions();

    @Option(
            names = "--flink-ui",
            paramLabel = "URL",
            description =
                    "With --serve: the web UI of the job's cluster, which the page links to and asks for the rows a second.")
    private @Nullable String flinkUi;

    final CompletableFuture<Boolean> stopRequested = new CompletableFuture<>();

    /** The port in a pipeline file is for {@code run}. It must not turn a plain {@code status} into a server. */
    static boolean allowsFromFile(CommandLine.ParseResult command, String flag) {
        return !(command.commandSpec().userObject() instanceof StatusCommand && flag.equals(WatchOptions.SERVE));
    }

    @Override
    public Integer call() {
        Target target = pipeline.target();
        SourceSettings source = pipeline.source(target, false);
        if (watch.address().isPresent()) {
            serve(source, target);
        } else {
            try (StateStore stateStore = target.openState()) {
                Status status = Status.read(
                        pipeline.name(), source, stateStore, Recorded.existing(stateStore, pipeline.name()));
                output.print(status, () -> print(status));
            }
        }
        return CommandLine.ExitCode.OK;
    }

    private void serve(SourceSettings source, Target target) {
        Optional<URI> ui = Optional.ofNullable(flinkUi).map(StatusCommand::flinkUi);
        try (StopSignal stop = new StopSignal(stopRequested);
                Watch unused = Watch.fromOutside(watch, source, target, ui)) {
            try (StateStore stateStore = target.openState()) {
                source.source()
                        .requireOwn(
                                Recorded.existing(stateStore, pipeline.name()).progress());
            } catch (RetriableException e) {
                // An outage is what it is there to show.
                LoggerFactory.getLogger(StatusCommand.class).warn("{}", e.getMessage());
            }
            stopRequested.join();
            stop.succeeded();
        }
    }

    /** The page shows it to everyone, and links to it. */
    private static URI flinkUi(String given) {
        UsageError mistake = new UsageError(
                "--flink-ui takes a URL such as http://jobmanager:8081, without a user, a password or a query.");
        try {
            URI url = new URI(given.replaceFirst("#.*", ""));
            if (!Set.of("http", "https").contains(String.valueOf(url.getScheme()))
                    || url.getHost() == null
                    || url.getRawUserInfo() != null
                    || url.getRawQuery() != null) {
                throw mistake;
            }
            return url;
        } catch (URISyntaxException e) {
            throw mistake;
        }
    }

    private static void print(Status status) {
        Output.line(
                "Pipeline    %s%s",
                status.pipeline(),
                status.cutOverAt() != null
                        ? ", cut over at " + status.cutOverAt()
                        : status.running() == null ? "" : status.running() ? ", running" : ", not running");
        if (status.lag() != null) {
            Output.line(
                    "Lag         %s%s",
                    status.lag().transactions() == null
                            ? Output.count(requireNonNull(status.lag().bytes()), "byte")
                            : Output.count(status.lag().transactions(), "transaction"),
                    status.lag().seconds() == null
                            ? ""
                            : ", " + ProgressLine.duration(status.lag().seconds()));
            Optional.ofNullable(status.purge()).ifPresent(purge -> Output.line("Purge       %s", words(purge)));
        } else {
            Output.line(
                    "Lag         unknown. %s",
                    String.valueOf(status.sourceError()).replace('\n', ' '));
        }
        Optional.ofNullable(status.replica())
                .ifPresent(replica -> Output.line("Replica     %s", replica.description()));
        LastVerification verified = status.lastVerification();
        if (verified != null && verified.at() != null) {
            Output.line("Verified    %s, %s", verified.at(), verified.summary());
        }
        Status.LastError error = status.lastError();
        Output.line(
                "Last error  %s%n",
                error == null
                        ? "none"
                        : error.at()
                                + (error.stopped() ? ", stopped: " : ", tried again: ")
                                + error.message().replace("\n", "\n            "));
        Output.table(
                List.of("Table", "Phase", "Rows copied", "Progress"),
                status.tables().stream()
                        .map(table -> List.of(
                                table.table(),
                                table.phase(),
                                table.copiedRows() == null ? "" : String.format(Locale.ROOT, "%,d", table.copiedRows()),
                                table.phase().equals("live") || table.phase().equals("converging")
                                        ? "100%"
                                        : table.copiedRows() == null || table.estimatedRows() == null
                                                ? ""
                                                : ProgressLine.share(table.copiedRows(), table.estimatedRows(), false)))
                        .toList());
        status.tables().stream()
                .filter(table -> table.restarts() > 0)
                .forEach(table -> Output.line("%s", words(table)));
        Optional.ofNullable(verified).ifPresent(last -> last.complaints().forEach(words -> Output.line("%n%s", words)));
        status.setAside()
                .forEach(table -> Output.line(
                        "%n%s was set aside at %s: %s%n%s",
                        table.table(), table.at(), table.reason(), table.wayBack()));
    }

    private static String words(Status.TableStatus table) {
        return "The copy of " + table.table() + " has begun again "
                + (table.restarts() == 1 ? "once" : table.restarts() + " times")
                + (table.staleSeconds() == null
                        ? ""
                        : ", and the target's table has stood still for " + ProgressLine.duration(table.staleSeconds()))
                + (table.restartReason() == null
                        ? ". The job's log says why."
                        : ". The reason: " + table.restartReason() + ".");
    }

    private static String words(SourceStatus.Purge purge) {
        if (purge.passed()) {
            return "The source has purged binlog that is still needed. Run with --on-purge recopy.";
        }
        return (purge.secondsLeft() == null
                        ? "The binlog does not expire by itself"
                        : "At least " + ProgressLine.duration(purge.secondsLeft()) + " before needed binlog expires")
                + (purge.spareFiles() == null
                        ? "."
                        : "; " + Output.count(purge.spareFiles(), "older file") + " may go.");
    }
}
