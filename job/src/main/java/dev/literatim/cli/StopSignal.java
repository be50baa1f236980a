package dev.literatim.cli;

import dev.literatim.connector.StandardOutput;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Turns Ctrl-C and SIGTERM into a request to stop, and gives the run a while to honour it. */
final class StopSignal implements AutoCloseable {
    private static final Duration GRACE = Duration.ofSeconds(20);

    private final CompletableFuture<Boolean> requested;
    private final CompletableFuture<Boolean> ended = new CompletableFuture<>();

    StopSignal(CompletableFuture<Boolean> requested) {
        this.requested = requested;
        Runtime.getRuntime().addShutdownHook(new Thread(this::onShutdown, "Literatim stop"));
    }

    private void onShutdown() {
        boolean signalled = !ended.isDone();
        requested.complete(true);
        boolean succeeded = ended.completeOnTimeout(false, GRACE.toMillis(), TimeUnit.MILLISECONDS)
                .join();
        StandardOutput.OF_PROCESS.end();
        if (signalled && succeeded) {
            // A JVM that a signal ends has that signal for its status, unless it is halted with another.
            Runtime.getRuntime().halt(0);
        }
    }

    void succeeded() {
        ended.complete(true);
    }

    @Override
    public void close() {
        ended.complete(false);
    }
}
