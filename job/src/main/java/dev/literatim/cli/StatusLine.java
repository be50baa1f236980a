package dev.literatim.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.PrintStream;
import java.time.Duration;
import java.util.Timer;
import java.util.TimerTask;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Progress on standard error: one line that is redrawn on a terminal, and a plain line now and then elsewhere. */
final class StatusLine implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(StatusLine.class);
    private static final Duration PLAIN_LINES = Duration.ofSeconds(5);
    private static final Duration REDRAW = Duration.ofMillis(500);
    private static final String ERASE_LINE = "\r\033[K";

    /** The launcher says whether standard error is a terminal, which Java cannot tell. */
    private final boolean terminal = Boolean.getBoolean("literatim.terminal");

    private final PrintStream standardError = System.err;
    private final Timer timer = new Timer("Literatim progress line", true);
    private long printedAt = System.nanoTime() - PLAIN_LINES.toNanos();
    private String shown = "";
    private boolean closed;

    StatusLine() {
        if (terminal) {
            System.setErr(new PrintStream(standardError, true, UTF_8) {
                @Override
                public void println(@Nullable String line) {
                    standardError.println(ERASE_LINE + line);
                }
            });
        }
    }

    /** Keeps asking for the line, once the work has lasted a while. It is told whether to draw a bar. */
    static StatusLine following(Function<Boolean, String> line) {
        StatusLine status = new StatusLine();
        status.timer.schedule(
                new TimerTask() {
                    @Override
                    public void run() {
                        status.show(line.apply(status.terminal));
                    }
                },
                REDRAW.multipliedBy(4).toMillis(),
                REDRAW.toMillis());
        return status;
    }

    boolean onTerminal() {
        return terminal;
    }

    synchronized void show(String line) {
        if (!closed && terminal) {
            standardError.print(ERASE_LINE + line);
        } else if (!closed && !line.equals(shown) && System.nanoTime() - printedAt >= PLAIN_LINES.toNanos()) {
            LOG.info("{}", line);
            shown = line;
            printedAt = System.nanoTime();
        }
    }

    @Override
    public synchronized void close() {
        if (!closed && terminal) {
            standardError.print(ERASE_LINE);
            System.setErr(standardError);
        }
        closed = true;
        timer.cancel();
    }
}
