package dev.literatim.cli;

import dev.literatim.check.Review;
import dev.literatim.connector.ApplicationDatabase;
import dev.literatim.connector.Finding;
import dev.literatim.connector.Target;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "check",
        description = "List all that would stop the pipeline or stay behind, each with its remedy. It changes nothing.",
        sortOptions = false,
        abbreviateSynopsis = true)
final class CheckCommand implements Callable<Integer> {
    @CommandLine.Mixin
    FileArgument file = new FileArgument();

    @CommandLine.Mixin
    private PipelineOptions pipeline = new PipelineOptions();

    @CommandLine.Mixin
    private Output output = new Output();

    @Option(names = "--skip-values", description = "Do not read every row for values that the target cannot hold.")
    private boolean skipValues;

    @Option(
            names = "--ddl",
            description =
                    "Print the statements that create the control tables and the target's tables, and read no rows.")
    private boolean ddl;

    record Result(
            boolean ready,
            int tables,
            List<Finding> findings,
            @Nullable List<String> ddl) {}

    @Override
    public Integer call() {
        Target target = pipeline.target();
        ApplicationDatabase database = ddl ? PipelineOptions.database(target, "--ddl") : null;
        Review review = new Review(pipeline.source(target, false), target);
        int parallelism = pipeline.parallelism();
        try (StatusLine unused = StatusLine.following(
                bar -> ProgressLine.rows("Checking", review.rowsRead(), review.rowsEstimated(), bar))) {
            review.definitions();
            if (!skipValues && !ddl) {
                review.values(parallelism);
            }
        }
        List<String> script = database == null ? null : review.script(database);
        List<Finding> problems = review.findings().stream()
                .filter(finding -> finding.level() == Finding.Level.PROBLEM)
                .toList();
        output.print(new Result(problems.isEmpty(), review.tables(), review.findings(), script), () -> {
            if (script != null) {
                script.forEach(statement -> Output.line("%s;", statement));
                problems.forEach(problem ->
                        System.err.println(problem.text() + " " + Objects.requireNonNullElse(problem.fix(), "")));
            } else {
                Output.findings(review.findings());
                Output.line(
                        "Checked %s%s: %s.",
                        Output.count(review.tables(), "table"),
                        skipValues ? "" : " and " + Output.count(review.rowsRead(), "row"),
                        problems.isEmpty()
                                ? "ready to run"
                                : Output.count(problems.size(), "problem") + " would stop the job");
            }
        });
        return problems.isEmpty() ? CommandLine.ExitCode.OK : CommandLine.ExitCode.SOFTWARE;
    }
}
