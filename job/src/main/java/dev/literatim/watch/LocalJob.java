package dev.literatim.watch;

import java.time.Duration;
import java.util.OptionalDouble;
import java.util.function.BooleanSupplier;
import org.apache.flink.configuration.Configuration;
import org.jspecify.annotations.Nullable;

/** A job that runs in this process. */
public final class LocalJob implements JobProbe {
    private final JobReporter reporter = new JobReporter();
    private final Rate rows = new Rate(Duration.ofSeconds(10));
    private volatile BooleanSupplier running = () -> false;
    private volatile @Nullable String ui;

    /** What the job's cluster must be started with. */
    public Configuration flinkSettings() {
        return reporter.settings();
    }

    /** Until this is called, the job is starting. */
    public void runsIn(String flinkUi, BooleanSupplier isRunning) {
        ui = flinkUi;
        running = isRunning;
    }

    @Override
    public JobProbe.Reading read() {
        OptionalDouble rate = rows.add(System.nanoTime(), reporter.rowsWritten());
        return new JobProbe.Reading(
                running.getAsBoolean() ? JobProbe.State.RUNNING : JobProbe.State.STARTING,
                ui,
                rate.isEmpty() ? null : rate.getAsDouble(),
                reporter.samples());
    }
}
