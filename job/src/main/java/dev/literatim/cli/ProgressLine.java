package dev.literatim.cli;

import dev.literatim.flink.source.ReplicationLag;
import java.util.Locale;

/** Words a pipeline's standing for a person. */
final class ProgressLine {
    private static final int BAR = 20;

    private ProgressLine() {}

    static String of(ReplicationLag lag, double rowsPerSecond, boolean withBar) {
        if (lag.copying() == 0) {
            return lag.behind() == 0
                    ? "Following the binlog: up to date."
                    : String.format(
                            Locale.ROOT,
                            "Following the binlog: lag %s, %s behind.",
                            duration(lag.time().toSeconds()),
                            Output.count(lag.behind(), lag.inBytes() ? "byte" : "transaction"));
        }
        if (lag.copying() > ReplicationLag.Observer.MOST_EXAMINED) {
            return String.format(Locale.ROOT, "Copying: %,d tables to go.", lag.copying());
        }
        long left = lag.estimatedRows() - lag.copiedRows();

        String time = rowsPerSecond > 0 && left > 0 ? ", " + duration(Math.round(left / rowsPerSecond)) + " left" : "";
        return String.format(
                Locale.ROOT,
                "Copying %d table%s %s: %,d rows, %,.0f rows/s%s",
                lag.copying(),
                lag.copying() == 1 ? "" : "s",
                share(lag.copiedRows(), lag.estimatedRows(), withBar),
                lag.copiedRows(),
                rowsPerSecond,
                time);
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
