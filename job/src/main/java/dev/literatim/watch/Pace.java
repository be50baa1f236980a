package dev.literatim.watch;

import java.time.Duration;

/** Keeps work that is repeated to a small share of the time, however slow it is. It belongs to one thread. */
final class Pace {
    private final Duration least;
    private final int restsPerWork;
    private long dueAt = System.nanoTime();

    /** After the work comes a rest so many times as long, and never shorter than the least. */
    Pace(Duration least, int restsPerWork) {
        this.least = least;
        this.restsPerWork = restsPerWork;
    }

    /** Work that fails stays due. */
    void ifDue(Runnable work) {
        long began = System.nanoTime();
        if (began - dueAt >= 0) {
            work.run();
            long ended = System.nanoTime();
            dueAt = ended + Math.max(least.toNanos(), restsPerWork * (ended - began));
        }
    }
}
