package dev.literatim.source.mysql.server;

import dev.literatim.position.BinlogOffset;
import dev.literatim.position.Position;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** What the source keeps of its binlog. */
public final class Retention {
    private Retention() {}

    /** Whether a service decides it by a setting that the user may not read. */
    public static boolean hidden(SourceConnection source) {
        return Set.of(Hosting.RDS, Hosting.AURORA).contains(Hosting.of(source))
                && Hosting.rdsConfiguration(source).isEmpty();
    }

    /**
     * The least time for which a closed file stays, and so zero if that is {@link #hidden}. Empty if the log never
     * expires by itself.
     */
    public static Optional<Duration> of(SourceConnection source) {
        Hosting hosting = Hosting.of(source);
        if (hosting == Hosting.RDS || hosting == Hosting.AURORA) {
            return Optional.of(Hosting.rdsConfiguration(source).orElse(List.of()).stream()
                    .filter(row -> row.get(0).equals("binlog retention hours")
                            && !row.get(1).isEmpty())
                    .map(row -> Duration.ofHours(Long.parseLong(row.get(1))))
                    .findFirst()
                    .orElse(Duration.ZERO));
        }
        Map<String, String> settings =
                source.variables("binlog_expire_logs_seconds", "expire_logs_days", "binlog_expire_logs_auto_purge");
        long seconds = Long.parseLong(settings.getOrDefault("binlog_expire_logs_seconds", "0"));
        // Azure deletes the files itself, by this setting alone, and takes 0 for "at once".
        if (hosting == Hosting.AZURE) {
            return Optional.of(Duration.ofSeconds(seconds));
        }
        Duration kept = Duration.ofSeconds(
                seconds > 0
                        ? seconds
                        : Math.round(Double.parseDouble(settings.getOrDefault("expire_logs_days", "0"))
                                * Duration.ofDays(1).toSeconds()));
        return kept.isZero() || "OFF".equals(settings.get("binlog_expire_logs_auto_purge"))
                ? Optional.empty()
                : Optional.of(kept);
    }

    /**
     * How many of the oldest files can go before one that is needed after this position; -1 if one has gone, and empty
     * if the user may not see.
     */
    public static Optional<Integer> spareFiles(SourceConnection source, Position applied) {
        try {
            BinlogFiles files = BinlogFiles.of(source);
            BinlogOffset offset = applied.offset();
            return Optional.of((offset == null
                            ? files.beginning(applied.toGtidSet()::contains)
                            : files.leading(file -> BinlogOffset.startOf(file).number() <= offset.number()))
                    - 1);
        } catch (SourceError e) {
            if (e.denied()) {
                return Optional.empty();
            }
            throw e;
        }
    }
}
