package dev.literatim.watch;

import java.time.Duration;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/**
 * How fast a copy goes. Its rows arrive in pieces that can be many seconds apart, so it is timed from piece to piece,
 * and does not seem to slow down in between. It belongs to one thread.
 */
public final class CopyRate {
    private static final Duration WINDOW = Duration.ofMinutes(2);

    private final Rate pieces = new Rate(WINDOW);
    private OptionalDouble latest = OptionalDouble.empty();
    private long rows = -1;
    private long grewAt;

    /** Returns the rows in a second, which are 0 once none has come for the whole window. */
    public OptionalDouble add(long nanos, long total) {
        if (total != rows) {
            rows = total;
            grewAt = nanos;
            latest = pieces.add(nanos, total);
        }
        return nanos - grewAt > WINDOW.toNanos() ? OptionalDouble.of(0) : latest;
    }

    /** For a time without any copy. */
    public void reset() {
        pieces.reset();
        rows = -1;
    }

    /** Null if the rows do not move, or have passed their estimate. */
    public static @Nullable Long secondsFor(long rowsLeft, OptionalDouble rowsPerSecond) {
        return rowsLeft > 0 && rowsPerSecond.orElse(0) > 0
                ? (long) Math.ceil(rowsLeft / rowsPerSecond.getAsDouble())
                : null;
    }
}
