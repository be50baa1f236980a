package dev.literatim.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.literatim.schema.Refusal;
import dev.literatim.schema.RetriableException;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The first line that a program prints. Messages reach Flink's log, its web UI and the target's record, so they repeat
 * neither the command's words nor anything that it has written.
 */
record PasswordCommand(String option, List<String> words) implements Password {
    private static final Duration TO_END = Duration.ofSeconds(30);

    @Override
    public String read() {
        return readWithin(TO_END);
    }

    String readWithin(Duration limit) {
        Process process = start();
        try {
            process.getOutputStream().close();
            if (!process.waitFor(limit.toMillis(), TimeUnit.MILLISECONDS)) {
                throw failed("did not end within " + limit.toSeconds() + " s");
            }
            if (process.exitValue() != 0) {
                throw failed("ended with status " + process.exitValue());
            }
            // An agent that the program has left running may keep the pipe open.
            InputStream printed = process.getInputStream();
            return new String(printed.readNBytes(printed.available()), UTF_8)
                    .lines()
                    .findFirst()
                    .filter(line -> !line.isEmpty())
                    .orElseThrow(() -> failed("printed no password"));
        } catch (IOException e) {
            throw failed("could not be read from: " + e.getMessage());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw failed("was interrupted");
        } finally {
            List<ProcessHandle> children =
                    process.isAlive() ? process.descendants().toList() : List.of();
            process.destroyForcibly();
            children.forEach(ProcessHandle::destroyForcibly);
        }
    }

    private Process start() {
        try {
            return new ProcessBuilder(words)
                    .redirectError(ProcessBuilder.Redirect.DISCARD)
                    .start();
        } catch (IOException e) {
            // The outer exception repeats the first word, which by mistake may be the password itself.
            throw new Refusal(
                    "The program in " + option + " cannot be started"
                            + (e.getCause() == null ? "" : ": " + e.getCause().getMessage())
                            + ".\nBegin the command with a program on the PATH, or with a full path. On a cluster, every machine needs it.");
        }
    }

    private RetriableException failed(String how) {
        return PasswordFault.outage(
                "The program in " + option + " " + how
                        + ".\nIt must print the password as its first line, without asking anything. Run it by hand as the job's user to see why it does not; its words are not shown here, since they may hold a secret.",
                null);
    }

    @Override
    public RuntimeException refused(String message, @Nullable Throwable cause) {
        return PasswordFault.outage(message + " The password is the first line that " + option + " prints.", cause);
    }

    @Override
    public String toString() {
        return "the password from " + option;
    }
}
