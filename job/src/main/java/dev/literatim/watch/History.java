package dev.literatim.watch;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The last hour of the figures that the page draws. Any thread may use it. */
public final class History {
    private static final Duration KEPT = Duration.ofHours(1);

    private final Deque<Point> points = new ArrayDeque<>();

    /** A figure that was not known is null, and leaves a gap. */
    private record Point(
            long epochSeconds,
            @Nullable Double lagSeconds,
            @Nullable Long rowsPerSecond) {}

    /** A column for each figure, in the order of time. */
    public record Columns(
            List<Long> epochSeconds, List<@Nullable Double> lagSeconds, List<@Nullable Long> rowsPerSecond) {}

    synchronized void add(long epochSeconds, Report report) {
        // The clock may have been set back, and a chart's times must rise.
        points.removeIf(point ->
                point.epochSeconds() >= epochSeconds || point.epochSeconds() <= epochSeconds - KEPT.toSeconds());
        points.add(new Point(
                epochSeconds,
                report.measured() == null ? null : report.measured().time().toMillis() / 1e3,
                report.rowsPerSecond() == null ? null : Math.round(report.rowsPerSecond())));
    }

    public synchronized Columns columns() {
        return new Columns(
                points.stream().map(Point::epochSeconds).toList(),
                points.stream().<@Nullable Double>map(Point::lagSeconds).toList(),
                points.stream().<@Nullable Long>map(Point::rowsPerSecond).toList());
    }
}
