package dev.literatim.cli;

import dev.literatim.capture.CutoverSource;
import dev.literatim.capture.SourceSettings;
import dev.literatim.config.UsageError;
import dev.literatim.connector.ApplicationDatabase;
import dev.literatim.connector.ControlRecord;
import dev.literatim.connector.Finding;
import dev.literatim.connector.StateStore;
import dev.literatim.connector.Target;
import dev.literatim.cutover.Cutover;
import dev.literatim.mapping.Shaping;
import dev.literatim.schema.Refusal;
import dev.literatim.verify.Verifier;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "cutover",
        description =
                "Once the source is read-only: drain the binlog, verify, finish the pipeline, and give the target its defaults, counters and constraints.",
        sortOptions = false,
        abbreviateSynopsis = true)
final class CutoverCommand implements Callable<Integer> {
    private static final String WRITABLE = "The source is not read-only, so it may still be taking writes.%n"
            + "Stop the application and %s; or pass --writes-stopped if you have stopped the writers in another way.";

    @CommandLine.Mixin
    FileArgument file = new FileArgument();

    @CommandLine.Mixin
    private PipelineOptions pipeline = new PipelineOptions();

    @CommandLine.Mixin
    private Output output = new Output();

    @Option(names = "--dry-run", description = "Show what would be done, and change nothing.")
    private boolean dryRun;

    @Option(
            names = "--writes-stopped",
            description =
                    "Go on although the source is not read-only, or is a replica that has caught up. A write to the pipeline's tables still stops the cut-over.")
    private boolean writesStopped;

    @Option(
            names = "--case-sensitive",
            description = "PostgreSQL: leave text to compare with case, also where the source ignores it.")
    private boolean caseSensitive;

    @Option(
            names = "--leftovers",
            paramLabel = "FILE",
            description =
                    "Where to write the source's definitions of what stays behind. Default: leftovers.sql in --state-dir.")
    private @Nullable Path leftovers;

    /** The verification is null if an earlier run did it. */
    record Result(
            boolean cutOver,
            boolean ready,
            @Nullable Verification verification,
            List<String> done,
            List<Finding> left) {}

    record Rehearsal(@Nullable Long transactionsBehind, List<String> statements, List<Finding> left) {}

    @Override
    public Integer call() {
        Target target = pipeline.target();
        ApplicationDatabase database = PipelineOptions.database(target, "cutover");
        target.mapping().shapingRules().stream()
                .filter(rule -> rule != Shaping.Rule.HISTORY)
                .findFirst()
                .ifPresent(rule -> {
                    throw new UsageError(
                            "cutover hands the tables to the source's application, which would take the rows that "
                                    + rule.flag()
                                    + " adds for its own.\nMigrate with a pipeline that lacks that option.");
                });
        if (target.mapping().shapingRules().contains(Shaping.Rule.HISTORY)
                || !target.mapping().shaping().added().isEmpty()) {
            throw new UsageError(
                    "cutover hands the tables to the source's application, which would keep neither --history nor --add-column up to date.\nRun the pipeline once without those options, and then cut over.");
        }
        SourceSettings given = pipeline.source(target, false);
        if (!given.policy().rowFilters().rules().isEmpty()) {
            throw new Refusal(
                    "With --where the target lacks rows that the application has, so it cannot be cut over to.\nRun the pipeline without --where, which copies those tables again, and then cut over.");
        }
        CutoverSource.Opener opener =
                given.source().cutover().orElseThrow(() -> new UsageError("cutover needs a MySQL or MariaDB source."));
        SourceSettings source = given.source().pinned(given);
        Verifier.Limits limits = new Verifier.Limits(pipeline.parallelism(), VerifyCommand.USUAL_DIFFERENCES);
        try (StateStore stateStore = target.openState()) {
            Recorded.requireSameOptions(stateStore, Recorded.existing(stateStore, pipeline.name()), source);
            ControlRecord.SetAside.in(stateStore.inbox())
                    .requireNone("The target is not whole, so nothing has been cut over.");
            boolean finished =
                    stateStore.inbox().note(ControlRecord.CutOver.class).isPresent();
            Cutover.Choices choices = new Cutover.Choices(
                    caseSensitive, leftovers == null ? pipeline.stateFolder().resolve("leftovers.sql") : leftovers);
            try (Cutover cutover = new Cutover(source, opener, database, stateStore, choices)) {
                Optional<String> writable = finished ? Optional.empty() : writable(cutover);
                if (dryRun) {
                    return rehearse(cutover, writable);
                }
                refuse(writable);
                if (!finished) {
                    cutover.watchWrites(writesStopped);
                }
                Verification verification =
                        finished ? null : Verification.run(source, target, pipeline.stateFolder(), limits, false);
                if (verification != null && !verification.equal()) {
                    output.print(new Result(false, false, verification, List.of(), List.of()), () -> {
                        verification.print();
                        Output.line("Nothing has been cut over.");
                    });
                    return CommandLine.ExitCode.SOFTWARE;
                }
                if (!finished) {
                    refuse(writable(cutover));
                    cutover.finishPipeline();
                }
                return finish(cutover, verification);
            }
        }
    }

    /** Why the source may still change, and on a second line the remedy. */
    private Optional<String> writable(Cutover cutover) {
        return cutover.upstream(writesStopped)
                .or(() -> writesStopped
                        ? Optional.empty()
                        : cutover.toMakeSourceReadOnly().map(WRITABLE::formatted));
    }

    private static void refuse(Optional<String> writable) {
        if (writable.isPresent()) {
            throw new Refusal(writable.get());
        }
    }

    private int rehearse(Cutover cutover, Optional<String> writable) {
        List<Finding> left = new ArrayList<>();
        writable.map(message -> message.split("\\R", 2))
                .ifPresent(lines -> left.add(new Finding(Finding.Level.WARNING, lines[0], lines[1])));
        List<String> statements = cutover.rehearse(left).stream()
                .flatMap(task -> task.ways().get(0).statements().stream())
                .toList();
        Rehearsal rehearsal = new Rehearsal(cutover.transactionsBehind(), statements, left);
        output.print(rehearsal, () -> {
            Output.line(
                    "A cut-over would apply %s, verify every table, finish the pipeline, and run:%n",
                    rehearsal.transactionsBehind() == null
                            ? "the rest of the binlog"
                            : Output.count(rehearsal.transactionsBehind(), "transaction"));
            statements.forEach(statement -> Output.line("%s;", statement));
            Output.line("%nLeft to do by hand:");
            Output.findings(left);
        });
        return CommandLine.ExitCode.OK;
    }

    private int finish(Cutover cutover, @Nullable Verification verification) {
        Cutover.Outcome outcome;
        try (StatusLine line = new StatusLine()) {
            outcome = cutover.finishTables((done, all) ->
                    line.show("Finishing the tables " + ProgressLine.share(done, all, line.onTerminal())));
        }
        boolean whole = outcome.left().stream().noneMatch(finding -> finding.level() == Finding.Level.PROBLEM);
        output.print(new Result(true, whole, verification, outcome.done(), outcome.left()), () -> {
            if (verification != null) {
                verification.print();
            }
            Output.line(
                    "%s Made %s to the target's tables.%n%nLeft to do by hand:",
                    verification == null ? "The pipeline had been finished already." : "The pipeline is finished.",
                    Output.count(outcome.done().size(), "change"));
            Output.findings(outcome.left());
            Output.line(
                    whole
                            ? "%nThe target is ready for the application's writes."
                            : "%nThe application must not write to the target yet. Settle the problems above, and run cutover again.");
        });
        return whole ? CommandLine.ExitCode.OK : CommandLine.ExitCode.SOFTWARE;
    }
}
