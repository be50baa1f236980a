package dev.literatim.cli;

import static java.util.Objects.requireNonNull;

import dev.literatim.capture.SourceSettings;
import dev.literatim.capture.SourceStatus;
import dev.literatim.connector.StateStore;
import dev.literatim.connector.Target;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import picocli.CommandLine;
import picocli.CommandLine.Command;

@Command(
        name = "status",
        description = "Show each table's phase, the lag, the last error, and how near the purge is.",
        sortOptions = false,
        abbreviateSynopsis = true)
final class StatusCommand implements Runnable {
    @CommandLine.Mixin
    FileArgument file = new FileArgument();

    @CommandLine.Mixin
    private PipelineOptions pipeline = new PipelineOptions();

    @CommandLine.Mixin
    private Output output = new Output();

    @Override
    public void run() {
        Target target = pipeline.target();
        SourceSettings source = pipeline.source(target, false);
        try (StateStore stateStore = target.openState()) {
            Status status = Status.of(pipeline.name(), source, stateStore);
            output.print(status, () -> print(status));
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
        status.setAside()
                .forEach(table -> Output.line(
                        "%n%s was set aside at %s: %s%nThen bring it back: literatim recopy %s",
                        table.table(), table.at(), table.reason(), table.table()));
    }

    private static String words(Status.TableStatus table) {
        return "The copy of " + table.table() + " has begun again "
                + (table.restarts() == 1 ? "once" : table.restarts() + " times")
                + (table.staleSeconds() == null
                        ? ""
                        : ", and the target's table has stood still for " + ProgressLine.duration(table.staleSeconds()))
                + ". The job's log says why.";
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
