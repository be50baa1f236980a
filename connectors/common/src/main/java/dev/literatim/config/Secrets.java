package dev.literatim.config;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import org.yaml.snakeyaml.reader.UnicodeReader;

/** Reads passwords and keys from where the process list does not show them. */
public final class Secrets {
    private Secrets() {}

    /** Empty if the variable is not set. */
    public static String from(String variable) {
        return System.getenv().getOrDefault(variable, "");
    }

    public static String firstLine(Path file) {
        try (BufferedReader text = new BufferedReader(new UnicodeReader(Files.newInputStream(file)))) {
            return Objects.requireNonNullElse(text.readLine(), "");
        } catch (IOException e) {
            throw new UsageError("The file " + file + " cannot be read as UTF-8 text: " + e);
        }
    }
}
