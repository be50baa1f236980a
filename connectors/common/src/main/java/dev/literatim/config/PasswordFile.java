package dev.literatim.config;

import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * The first line of a file, as it is at each connection.
 *
 * @param original the line when the job was built, for the machines of a cluster that do not have the file
 */
record PasswordFile(String path, String original) implements Password {
    @Override
    public String read() {
        Path file = Path.of(path);
        try {
            return Files.exists(file) ? Secrets.firstLine(file) : original;
        } catch (UsageError e) {
            throw PasswordFault.outage(e.getMessage() + "\nLet the job's user read it on every machine.", null);
        }
    }

    @Override
    public RuntimeException refused(String message, @Nullable Throwable cause) {
        return PasswordFault.outage(
                message
                        + (Files.exists(Path.of(path))
                                ? " The password is the first line of " + path + "."
                                : " The password is as it was at the start, since this machine has no " + path + "."),
                cause);
    }

    @Override
    public String toString() {
        return "the password in " + path;
    }
}
