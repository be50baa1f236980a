package dev.literatim.cli;

import java.util.Locale;

/** Words a pipeline's standing for a person. */
final class ProgressLine {
    private static final int BAR = 20;

    private ProgressLine() {}

    static String of(Standing standing, double rowsPerSecond, boolean withBar) {
        if (standing.copying() == 0) {
            return standing.behind() == 0
                    ? "Following the binlog: up to date."
                    : String.format(
                            Locale.ROOT,
                            "Following the binlog: lag %s, %,d transactions behind.",
                            duration(standing.lag().toSeconds()),
                            standing.behind());
        }
        long left = standing.estimatedRows() - standing.copiedRows();
        // The estimate can be too low, and indexes are still to be built, so it never claims to be done.
        int percent = (int) Math.min(99, 100 * standing.copiedRows() / Math.max(1, standing.estimatedRows()));
        String bar =
                withBar ? "[" + "#".repeat(percent * BAR / 100) + "-".repeat(BAR - percent * BAR / 100) + "] " : "";
        String time = rowsPerSecond > 0 && left > 0 ? ", " + duration(Math.round(left / rowsPerSecond)) + " left" : "";
        return String.format(
                Locale.ROOT,
                "Copying %d table%s %s%d%%: %,d rows, %,.0f rows/s%s",
                standing.copying(),
                standing.copying() == 1 ? "" : "s",
                bar,
                percent,
                standing.copiedRows(),
                rowsPerSecond,
                time);
    }

    private static String duration(long seconds) {
        return seconds < 120
                ? seconds + " s"
                : seconds < 7200 ? seconds / 60 + " min" : seconds / 3600 + " h " + seconds / 60 % 60 + " min";
    }
}
