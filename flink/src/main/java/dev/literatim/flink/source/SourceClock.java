package dev.literatim.flink.source;

import dev.literatim.capture.ChunkSource;
import dev.literatim.capture.SourceSettings;
import dev.literatim.capture.signal.Signal;
import java.time.Duration;
import java.util.function.Consumer;

/** Tells the log's follower the source's time, by which watermarks move while nothing is logged. */
final class SourceClock {
    private static final Duration INTERVAL = Duration.ofSeconds(1);

    private SourceClock() {}

    /** Runs until it is interrupted. */
    static void run(SourceSettings settings, Consumer<Signal> follower) throws InterruptedException {
        try (ChunkSource.Planner source = settings.chunks().openPlanner(settings)) {
            while (true) {
                long before = source.currentMillis();
                follower.accept(new Signal.SourceTime(source.atLeastVisible(), before));
                Thread.sleep(INTERVAL.toMillis());
            }
        }
    }
}
