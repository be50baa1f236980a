package dev.literatim.cli;

import dev.literatim.connector.Finding;
import dev.literatim.connector.Removal;
import dev.literatim.schema.Refusal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.util.FileUtils;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "remove",
        description =
                "Delete a stopped pipeline's record, spool and shadow tables, and keep the data. Without --yes, only show what that takes.",
        sortOptions = false,
        abbreviateSynopsis = true)
final class RemoveCommand implements Runnable {
    @CommandLine.Mixin
    FileArgument file = new FileArgument();

    @CommandLine.Mixin
    private PipelineOptions pipeline = new PipelineOptions();

    @CommandLine.Mixin
    private Output output = new Output();

    @Option(names = "--yes", description = "Do it. The pipeline cannot be resumed afterwards.")
    private boolean yes;

    /** In the shape of {@code remove --json}. */
    record Result(boolean removed, List<String> steps, List<Finding> left) {}

    @Override
    public void run() {
        try (Removal removal = pipeline.target().openRemoval()) {
            List<Finding> left = new ArrayList<>();
            List<Removal.Step> inTarget = removal.steps(left);
            if (inTarget.isEmpty()) {
                throw Recorded.missing(pipeline.name());
            }
            // Between two attempts a job holds nothing in the target.
            if (WorkFolder.inUse(pipeline.stateFolder().resolve(WorkFolder.OF_JOB)) || removal.isRunning()) {
                throw new Refusal("A job is running the pipeline '" + pipeline.name()
                        + "', so nothing has been removed.\nStop it, and run remove again.");
            }
            List<Removal.Step> steps =
                    Stream.concat(localSteps(), inTarget.stream()).toList();
            if (yes) {
                steps.forEach(step -> step.work().run());
                // This fails if anything of the user's is in it.
                pipeline.stateFolder().toFile().delete();
            }
            Result result =
                    new Result(yes, steps.stream().map(Removal.Step::what).toList(), left);
            output.print(result, () -> print(result));
        }
    }

    private Stream<Removal.Step> localSteps() {
        Path state = pipeline.stateFolder();
        return Stream.of(
                        Checkpoints.in(state).folder(),
                        state.resolve(WorkFolder.OF_JOB),
                        state.resolve(WorkFolder.OF_STAND_IN))
                .filter(Files::isDirectory)
                .map(folder -> new Removal.Step("Delete " + folder, () -> delete(folder)));
    }

    private static void delete(Path folder) {
        try {
            FileUtils.deleteDirectory(folder.toFile());
        } catch (IOException e) {
            throw new Refusal(folder + " cannot be deleted: " + e + "\nRun remove as the user who ran the job.", e);
        }
    }

    private void print(Result result) {
        Output.line(
                result.removed()
                        ? "The pipeline '%s' is removed, by these steps:"
                        : "To remove the pipeline '%s' takes these steps:",
                pipeline.name());
        result.steps().forEach(step -> Output.line("  %s", step));
        Output.findings(result.left());
        Output.line(
                result.removed()
                        ? "Its data stays in the target, and is no longer kept in step."
                        : "Its data would stay. Nothing has been changed: to go ahead, pass --yes.");
    }
}
