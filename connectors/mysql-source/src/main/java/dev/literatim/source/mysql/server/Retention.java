package dev.literatim.source.mysql.server;

import dev.literatim.position.Position;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** What the source keeps of its binlog. */
public final class Retention {
    private Retention() {}

    /** Empty if the log never expires by itself. */
    public static Optional<Duration> of(SourceConnection source) {
        Map<String, String> settings = new HashMap<>();
        source.rows(
                        "SHOW GLOBAL VARIABLES WHERE Variable_name IN ('binlog_expire_logs_seconds', 'expire_logs_days', 'binlog_expire_logs_auto_purge')")
                .forEach(row -> settings.put(row.get(0), row.get(1)));
        long seconds = Long.parseLong(settings.getOrDefault("binlog_expire_logs_seconds", "0"));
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
            return Optional.of(BinlogFiles.of(source).beginning(applied.toGtidSet()::contains) - 1);
        } catch (SourceError e) {
            if (e.denied()) {
                return Optional.empty();
            }
            throw e;
        }
    }
}
