package dev.literatim.cli;

import dev.literatim.schema.Refusal;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.util.FileUtils;

/** The folder of a pipeline's local checkpoints. Flink makes a subfolder in it for each run. */
record Checkpoints(Path folder) {
    /** The newest complete checkpoint. Every other run's are deleted. */
    Optional<Path> keepNewest() {
        try {
            Files.createDirectories(folder);
            Optional<Path> newest;
            try (Stream<Path> files =
                    Files.find(folder, 3, (path, attributes) -> path.endsWith("_metadata") && attributes.size() > 0)) {
                newest = files.max(
                                Comparator.comparingLong(path -> path.toFile().lastModified()))
                        .map(Path::getParent);
            }
            try (Stream<Path> runs = Files.list(folder)) {
                for (Path run : runs.filter(path ->
                                newest.filter(kept -> kept.startsWith(path)).isEmpty())
                        .toList()) {
                    FileUtils.deleteFileOrDirectory(run.toFile());
                }
            }
            return newest;
        } catch (IOException | UncheckedIOException e) {
            throw new Refusal(
                    "The folder " + folder + " cannot be used for checkpoints: " + e
                            + "\nName one that this user may write to with --state-dir.",
                    e);
        }
    }
}
