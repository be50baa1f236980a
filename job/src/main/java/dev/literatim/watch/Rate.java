package dev.literatim.watch;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.OptionalDouble;

/** How fast a total has grown of late. It belongs to one thread. */
final class Rate {
    private final Duration window;
    private final Deque<Reading> readings = new ArrayDeque<>();

    private record Reading(long nanos, long total) {}

    Rate(Duration window) {
        this.window = window;
    }

    /** Returns the growth in a second. It takes two readings to tell, and a total that falls begins anew. */
    OptionalDouble add(long nanos, long total) {
        if (!readings.isEmpty() && total < readings.getLast().total()) {
            readings.clear();
        }
        // The newest reading that is too old stays, so that the whole window is covered.
        Reading first = null;
        while (!readings.isEmpty() && nanos - readings.getFirst().nanos() >= window.toNanos()) {
            first = readings.removeFirst();
        }
        if (first != null) {
            readings.addFirst(first);
        }
        readings.addLast(new Reading(nanos, total));
        first = readings.getFirst();
        return nanos == first.nanos()
                ? OptionalDouble.empty()
                : OptionalDouble.of((total - first.total()) * 1e9 / (nanos - first.nanos()));
    }

    /** For a time in which nothing was meant to move. */
    void reset() {
        readings.clear();
    }
}
