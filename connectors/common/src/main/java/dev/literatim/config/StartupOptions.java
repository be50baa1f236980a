package dev.literatim.config;

import dev.literatim.position.GtidSet;
import dev.literatim.position.Position;
import java.io.Serializable;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How much of the source a run takes.
 *
 * @param from where a new stream-only pipeline starts; null for now
 * @param untilCaughtUp end once the target has what the source held at the start
 * @param rowsPerSecond the most that the copy reads; 0 for no limit
 */
public record StartupOptions(Mode mode, @Nullable Position from, boolean untilCaughtUp, long rowsPerSecond)
        implements Serializable {

    public enum Mode {
        COPY_AND_STREAM,
        COPY_ONLY,
        STREAM_ONLY
    }

    /** Reads a GTID set as a person would paste it. Null for {@code now}. */
    public static @Nullable Position position(String typed) {
        if (typed.equalsIgnoreCase("now")) {
            return null;
        }
        String gtids = typed.replace("\\n", "").replaceAll("\\s", "");
        if (!Stream.of(gtids.split(",", -1))
                .allMatch(Pattern.compile(
                                "(?i)[0-9a-f-]{36}(:(\\d{1,18}(-\\d{1,18})?|[a-z_]\\w*))++|\\d{1,10}-\\d{1,10}-\\d{1,18}")
                        .asMatchPredicate())) {
            throw new UsageError(
                    "--from takes a GTID set, as @@gtid_executed shows it on MySQL, or @@gtid_binlog_pos on MariaDB.");
        }
        return GtidSet.parse(gtids).toPosition();
    }
}
