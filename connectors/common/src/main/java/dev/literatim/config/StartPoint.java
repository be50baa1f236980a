package dev.literatim.config;

import dev.literatim.position.BinlogOffset;
import dev.literatim.position.GtidSet;
import dev.literatim.position.Position;
import java.io.Serializable;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Where a new stream-only pipeline starts, as {@code --from} gives it. */
public sealed interface StartPoint extends Serializable {
    /** The oldest binlog that the source has. */
    record Earliest() implements StartPoint {}

    /** The first transaction that was committed at this time or later. */
    record Time(Instant time) implements StartPoint {}

    /** After a set of GTIDs, or at a file and an offset. */
    record At(Position position) implements StartPoint {}

    /** Reads one as a person would type or paste it. Null for {@code now}. */
    static @Nullable StartPoint parse(String typed) {
        String text = typed.strip();
        String packed = text.replace("\\n", "").replaceAll("\\s", "");
        if (text.equalsIgnoreCase("now")) {
            return null;
        } else if (text.equalsIgnoreCase("earliest")) {
            return new Earliest();
        } else if (packed.matches(BinlogOffset.FILE + ":\\d{1,18}")
                || Stream.of(packed.split(",", -1))
                        .allMatch(Pattern.compile(
                                        "(?i)[0-9a-f-]{36}(:(\\d{1,18}(-\\d{1,18})?|[a-z_]\\w*))++|(?!\\d{4}-\\d\\d-\\d\\d$)\\d{1,10}-\\d{1,10}-\\d{1,18}")
                                .asMatchPredicate())) {
            return new At(GtidSet.parse(packed).toPosition());
        }
        try {
            return new Time(OffsetDateTime.parse(text.replaceFirst(" ", "T")).toInstant());
        } catch (DateTimeParseException e) {
            throw new UsageError(
                    "--from takes a GTID set, as @@gtid_executed shows it on MySQL, or @@gtid_binlog_pos on MariaDB; a file and an offset, such as binlog.000042:157; a time with its zone, such as 2026-03-01T09:30:00Z; earliest; or now.");
        }
    }
}
