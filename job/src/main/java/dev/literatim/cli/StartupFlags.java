package dev.literatim.cli;

import dev.literatim.config.StartPoint;
import dev.literatim.config.StartupOptions;
import dev.literatim.config.UsageError;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say how much of the source a run takes, and how fast. */
final class StartupFlags {
    @Option(
            names = "--mode",
            paramLabel = "copy-and-stream|copy-only|stream-only",
            description = "Default: copy-and-stream.")
    private StartupOptions.Mode mode = StartupOptions.Mode.COPY_AND_STREAM;

    @Option(
            names = "--from",
            paramLabel = "START",
            description =
                    "Where a new stream-only pipeline starts: after a GTID set, or at FILE:OFFSET, a time in ISO 8601, earliest or now. Default: now.")
    private String from = "now";

    @Option(
            names = "--snapshot-per-table",
            description =
                    "For a copy-only run without a usable binlog: accept that each table is read at a moment of its own.")
    private boolean snapshotPerTable;

    @Option(
            names = "--max-copy-rate",
            paramLabel = "ROWS",
            description = "The most rows that the copy reads in a second. Default: no limit.")
    private long rate;

    @Option(
            names = "--parallelism",
            paramLabel = "N",
            description =
                    "How many chunks are copied, batches decoded or tables compared at once. Default: the cores, up to 16.")
    private @Nullable Integer parallelism;

    StartupOptions startup(boolean untilCaughtUp) {
        return new StartupOptions(mode, StartPoint.parse(from), untilCaughtUp, rate, snapshotPerTable).checked();
    }

    StartupOptions.Mode mode() {
        return mode;
    }

    int parallelism() {
        return chosenParallelism().orElse(Math.min(16, Runtime.getRuntime().availableProcessors()));
    }

    Optional<Integer> chosenParallelism() {
        if (parallelism != null && (parallelism < 1 || parallelism > LocalCluster.MOST_SLOTS)) {
            throw new UsageError("--parallelism takes a number from 1 to " + LocalCluster.MOST_SLOTS + ".");
        }
        return Optional.ofNullable(parallelism);
    }
}
