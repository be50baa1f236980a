package dev.literatim.testbed;

import java.time.Duration;
import java.util.function.BooleanSupplier;

/** Waits for things that other processes do. The limit is there to end a hang, and measures nothing. */
public final class Wait {
    private static final Duration LIMIT = Duration.ofSeconds(Long.getLong("literatim.patience", 180));

    private Wait() {}

    /** A condition that cannot be asked yet, such as one on a table that is still to be made, does not hold. */
    public static void until(String what, BooleanSupplier condition) {
        long end = System.nanoTime() + LIMIT.toNanos();
        IllegalStateException last = null;
        for (int round = 1; System.nanoTime() < end; round++) {
            long asked = System.nanoTime();
            try {
                if (condition.getAsBoolean()) {
                    return;
                }
            } catch (IllegalStateException e) {
                last = e;
            }
            // A condition that reads whole tables must leave the processors to what it waits for.
            long took = Duration.ofNanos(System.nanoTime() - asked).toMillis();
            pause(Duration.ofMillis(Math.min(10L * round, 200) + Math.min(took, 1000)));
        }
        throw new AssertionError("Waited in vain until " + what, last);
    }

    public static void pause(Duration length) {
        try {
            Thread.sleep(length.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new AssertionError("Interrupted", e);
        }
    }
}
