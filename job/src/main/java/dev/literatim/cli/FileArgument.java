package dev.literatim.cli;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;

/** The pipeline file, which has been turned into flags by the time that a command runs. */
final class FileArgument {
    @CommandLine.Parameters(
            arity = "0..1",
            paramLabel = "PIPELINE.yaml",
            description = "A file with the options as keys. Flags win over it.")
    @Nullable
    Path file;
}
