package dev.literatim.cli;

import dev.literatim.StandardStreams;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import picocli.CommandLine;

/**
 * {@code literatim run}, or {@code status --serve}, on a thread of this JVM, which starts in a tenth of a process's
 * time. It cannot be killed.
 */
public final class RunThread extends Process {
    private final CommandLine commands = Literatim.commands();
    private final RunCommand run = commands.getSubcommands().get("run").getCommand();
    private final StatusCommand server = commands.getSubcommands().get("status").getCommand();
    private final CompletableFuture<Integer> status;

    public RunThread(List<String> arguments, Path standardError, Path standardOutput) throws IOException {
        OutputStream error = Files.newOutputStream(standardError);
        OutputStream output = Files.newOutputStream(standardOutput);
        status = CompletableFuture.supplyAsync(
                () -> {
                    try (error;
                            output;
                            StandardStreams unused = new StandardStreams(error, output)) {
                        return commands.execute(arguments.toArray(String[]::new));
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                },
                work -> new Thread(work, "job").start());
    }

    @Override
    public boolean isAlive() {
        return !status.isDone();
    }

    @Override
    public int waitFor() {
        return status.join();
    }

    @Override
    public int exitValue() {
        if (isAlive()) {
            throw new IllegalThreadStateException();
        }
        return status.join();
    }

    /** As Ctrl-C. */
    @Override
    public void destroy() {
        run.stopRequested.complete(true);
        server.stopRequested.complete(true);
    }

    @Override
    public Process destroyForcibly() {
        if (isAlive()) {
            throw new AssertionError("A thread cannot be killed. Start this job with Rig.launch.");
        }
        return this;
    }

    @Override
    public OutputStream getOutputStream() {
        return OutputStream.nullOutputStream();
    }

    @Override
    public InputStream getInputStream() {
        return InputStream.nullInputStream();
    }

    @Override
    public InputStream getErrorStream() {
        return InputStream.nullInputStream();
    }
}
