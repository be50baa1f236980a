package dev.literatim.config;

import dev.literatim.schema.Refusal;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where a password comes from. It is asked for each new connection, on the machine that connects. */
public sealed interface Password extends Serializable permits Password.Fixed, PasswordFile, PasswordCommand {
    Password NONE = new Fixed("");

    String read();

    /** The failure for a login that the server has turned down. The message names the cause and the remedy. */
    RuntimeException refused(String message, @Nullable Throwable cause);

    static Password of(String text) {
        return new Fixed(text);
    }

    /** A pipe gives its line only once, and so counts as a fixed password. */
    static Password inFile(Path file) {
        String line = Secrets.firstLine(file);
        return Files.isRegularFile(file)
                ? new PasswordFile(file.toAbsolutePath().toString(), line)
                : of(line);
    }

    /**
     * Runs nothing yet.
     *
     * @param option what the user calls the command, for messages
     */
    static Password printedBy(String option, List<String> command) {
        if (command.isEmpty()) {
            throw new UsageError(option + " names no program. Give one that prints the password.");
        }
        return new PasswordCommand(option, List.copyOf(command));
    }

    /** Whether a connection failed only for want of the present password, which says nothing about the link. */
    static boolean wasLacking(Exception failure) {
        return failure.getCause() instanceof PasswordFault;
    }

    /** One that stays as it is while the job runs. */
    record Fixed(@Override String read) implements Password {
        @Override
        public RuntimeException refused(String message, @Nullable Throwable cause) {
            return new Refusal(message, cause);
        }

        @Override
        public String toString() {
            return "a password";
        }
    }
}
