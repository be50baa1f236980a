package dev.literatim.cli;

import dev.literatim.schema.Refusal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.util.FileUtils;

/**
 * Where one run's Flink keeps its temporary files, above all the row state. It lies beside the checkpoints, since the
 * system's folder for such files is often small, or in memory. What killed runs have left there is removed.
 */
final class WorkFolder implements AutoCloseable {
    /** The folders within the state folder, for the pipeline's own job and for one that another command runs. */
    static final String OF_JOB = "work";

    static final String OF_STAND_IN = "stand-in";

    private final Path path;

    private WorkFolder() throws IOException {
        path = Files.createTempDirectory("literatim");
    }

    /** In the system's folder for such files, where nobody cleans up after a kill. */
    static WorkFolder temporary() throws IOException {
        return new WorkFolder();
    }

    WorkFolder(Path parent) {
        try {
            Files.createDirectories(parent);
            try (Stream<Path> runs = Files.list(parent)) {
                runs.filter(run -> !isRunning(run)).forEach(run -> FileUtils.deleteDirectoryQuietly(run.toFile()));
            }
            path = Files.createTempDirectory(parent, ProcessHandle.current().pid() + "-");
        } catch (IOException e) {
            throw new Refusal(
                    "The folder " + parent + " cannot be used: " + e
                            + "\nName one that this user may write to with --state-dir.",
                    e);
        }
    }

    /** In a container every run has the same process id, so a folder must also be younger than its process. */
    private static boolean isRunning(Path run) {
        Matcher name = Pattern.compile("(\\d{1,18})-.*").matcher(String.valueOf(run.getFileName()));
        return name.matches()
                && ProcessHandle.of(Long.parseLong(name.group(1)))
                        .flatMap(process -> process.info().startInstant())
                        .filter(started ->
                                started.toEpochMilli() <= run.toFile().lastModified())
                        .isPresent();
    }

    /** Whether a process on this machine has a folder in there. */
    static boolean inUse(Path parent) {
        return Stream.ofNullable(parent.toFile().listFiles())
                .flatMap(Stream::of)
                .anyMatch(run -> isRunning(run.toPath()));
    }

    Path path() {
        return path;
    }

    @Override
    public void close() {
        FileUtils.deleteDirectoryQuietly(path.toFile());
    }
}
