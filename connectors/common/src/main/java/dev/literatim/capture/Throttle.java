package dev.literatim.capture;

import java.util.concurrent.locks.LockSupport;

/** Keeps one reader's rows below a rate. Time that it spent idle earns it nothing. */
public final class Throttle {
    private static final double SLACK_NANOS = 20e6;

    private final double nanosPerRow;
    private double ahead;
    private long at = System.nanoTime();

    /** A rate of 0 is no limit. */
    public Throttle(double rowsPerSecond) {
        nanosPerRow = rowsPerSecond == 0 ? 0 : 1e9 / rowsPerSecond;
    }

    public void row() {
        if (nanosPerRow > 0) {
            long now = System.nanoTime();
            ahead = Math.max(-SLACK_NANOS, ahead - (now - at)) + nanosPerRow;
            at = now;
            if (ahead > SLACK_NANOS) {
                LockSupport.parkNanos((long) ahead);
            }
        }
    }
}
