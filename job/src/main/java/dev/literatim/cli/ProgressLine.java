package dev.literatim.cli;

import dev.literatim.flink.source.ReplicationLag;
import dev.literatim.watch.CopyRate;
import java.util.Locale;
import java.util.OptionalDouble;

/** Words a pipeline's standing for a person. */
final class ProgressLine {
    private static final int BAR = 20;

    private ProgressLine() {}

    /** No figure counts the tables that are set aside, so the line must not speak for them. */
    static String besides(int setAside, String line) {
        return setAside == 0 ? line : Output.count(setAside, "table") + " set aside. " + line;
    }

    static String of(ReplicationLag lag, OptionalDouble rowsPerSecond, boolean withBar) {
        if (lag.copying() == 0) {
            return lag.behind() == 0
                    ? "Following the binlog: up to date."
                    : String.format(
                            Locale.ROOT,
                            "Following the binlog: lag %s, %s behind.",
                            duration(lag.time().toSeconds()),
                            Output.count(lag.behind(), lag.inBytes() ? "byte" : "transaction"));
        }
        String tables = Output.count(lag.copying(), "table");
        Long total = lag.estimatedRows();
        if (total == null) {
            return "Copying: " + tables + " to go.";
        }
        if (lag.converging()) {
            return "Copied " + Output.count(lag.copiedRows(), "row") + ". Building the indexes of " + tables
                    + ", and catching up.";
        }
        // A rate of none beside many rows would not be believed.
        String rate = rowsPerSecond.orElse(0) < 1
                ? ""
                : String.format(Locale.ROOT, ", %,.0f rows/s", rowsPerSecond.getAsDouble());
        Long seconds = CopyRate.secondsFor(lag.rowsLeft(), rowsPerSecond);
        return rows("Copying " + tables, lag.copiedRows(), total, withBar)
                + rate
                + (seconds == null ? "" : ", " + duration(seconds) + " left");
    }

    /** The total is an estimate that can be too low, so it never claims to be done. */
    static String share(long done, long total, boolean withBar) {
        int percent = (int) Math.min(99, 100 * done / Math.max(1, total));
        return (withBar ? "[" + "#".repeat(percent * BAR / 100) + "-".repeat(BAR - percent * BAR / 100) + "] " : "")
                + percent + "%";
    }

    static String rows(String doing, long done, long total, boolean withBar) {
        return String.format(Locale.ROOT, "%s %s: %,d rows", doing, share(done, total, withBar), done);
    }

    static String duration(long seconds) {
        return seconds < 120
                ? seconds + " s"
                : seconds < 7200
                        ? seconds / 60 + " min"
                        : seconds >= 172_800
                                ? seconds / 86_400 + " days"
                                : seconds / 3600 + " h " + seconds / 60 % 60 + " min";
    }
}
