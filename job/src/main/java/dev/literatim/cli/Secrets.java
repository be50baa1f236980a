package dev.literatim.cli;

import dev.literatim.config.UsageError;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Reads passwords and keys from where the process list does not show them. */
final class Secrets {
    private Secrets() {}

    /** Empty if there is neither. */
    static String from(@Nullable Path file, String variable) {
        return file == null ? System.getenv().getOrDefault(variable, "") : firstLine(file);
    }

    static String firstLine(Path file) {
        try {
            return Files.readString(file)
                    .replaceFirst("^\uFEFF", "")
                    .lines()
                    .findFirst()
                    .orElse("");
        } catch (IOException e) {
            throw new UsageError("The file " + file + " cannot be read as UTF-8 text: " + e);
        }
    }
}
