package dev.literatim.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.literatim.config.Endpoint;
import dev.literatim.delivery.Target;
import java.io.PrintStream;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Shows progress on standard error: one line that is redrawn on a terminal, and plain lines elsewhere. */
final class ProgressDisplay implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ProgressDisplay.class);
    private static final Duration PLAIN_LINES = Duration.ofSeconds(5);
    private static final String ERASE_LINE = "\r\033[K";

    /** The launcher says whether standard error is a terminal, which Java cannot tell. */
    private final boolean terminal = Boolean.getBoolean("literatim.terminal");

    private final Endpoint source;
    private final Target target;
    private final Supplier<Optional<Map.Entry<Long, String>>> lastOutage;
    private final Thread thread = new Thread(this::run, "Literatim progress");
    private final PrintStream standardError = System.err;
    private Standing.@Nullable Observer observer;
    private @Nullable Standing copyBegan;
    private long copyBeganAt;
    private long outageAt;
    private long printedAt = System.nanoTime() - PLAIN_LINES.toNanos();
    private String shown = "";
    private boolean closed;

    ProgressDisplay(Endpoint source, Target target, Supplier<Optional<Map.Entry<Long, String>>> lastOutage) {
        this.source = source;
        this.target = target;
        this.lastOutage = lastOutage;
        if (terminal) {
            System.setErr(new PrintStream(standardError, true, UTF_8) {
                @Override
                public void println(@Nullable String line) {
                    standardError.println(ERASE_LINE + line);
                }
            });
        }
        thread.setDaemon(true);
        thread.start();
    }

    private void run() {
        try {
            // With thousands of tables a look is slow, and must not take the time that the copy needs.
            for (long tookMillis = 0; ; ) {
                Thread.sleep(Math.max(1000, Math.min(5000, 10 * tookMillis)));
                long began = System.nanoTime();
                look();
                tookMillis = Duration.ofNanos(System.nanoTime() - began).toMillis();
            }
        } catch (InterruptedException e) {
            disconnect();
        }
    }

    private void look() {
        try {
            lastOutage.get().filter(outage -> outage.getKey() > outageAt).ifPresent(outage -> {
                outageAt = outage.getKey();
                LOG.warn(
                        "{} Trying again.",
                        outage.getValue().lines().findFirst().orElse(""));
            });
            if (observer == null) {
                observer = new Standing.Observer(source, target);
            }
            observer.look().ifPresent(standing -> show(ProgressLine.of(standing, rate(standing), terminal)));
        } catch (RuntimeException e) {
            // The job meets the same trouble, and reports it.
            LOG.debug("Progress cannot be read", e);
            disconnect();
        }
    }

    private double rate(Standing standing) {
        if (copyBegan == null || standing.copying() == 0) {
            copyBegan = standing.copying() == 0 ? null : standing;
            copyBeganAt = System.nanoTime();
            return 0;
        }
        return (standing.copiedRows() - copyBegan.copiedRows()) * 1e9 / (System.nanoTime() - copyBeganAt);
    }

    private synchronized void show(String line) {
        if (!closed && terminal) {
            standardError.print(ERASE_LINE + line);
        } else if (!closed && !line.equals(shown) && System.nanoTime() - printedAt >= PLAIN_LINES.toNanos()) {
            LOG.info("{}", line);
            shown = line;
            printedAt = System.nanoTime();
        }
    }

    private void disconnect() {
        if (observer != null) {
            observer.close();
            observer = null;
        }
    }

    void end(String message) {
        close();
        LOG.info("{}", message);
    }

    @Override
    public synchronized void close() {
        if (!closed && terminal) {
            standardError.print(ERASE_LINE);
            System.setErr(standardError);
        }
        closed = true;
        thread.interrupt();
    }
}
