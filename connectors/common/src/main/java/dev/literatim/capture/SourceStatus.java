package dev.literatim.capture;

import dev.literatim.schema.TableName;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Where a pipeline stands against its source. What the source has not said is null.
 *
 * @param estimatedRows of the tables that are being copied
 * @param error why the source has not said all
 */
public record SourceStatus(
        @Nullable Lag lag,
        @Nullable Replica replica,
        @Nullable Purge purge,
        Map<TableName, Long> estimatedRows,
        @Nullable String error) {
    /**
     * What the target lacks.
     *
     * @param transactions null for a position without GTIDs, which cannot count them
     * @param bytes of the binlog, for such a position
     * @param seconds the age of the first transaction that the target lacks
     */
    public record Lag(
            @Nullable Long transactions,
            @Nullable Long bytes,
            @Nullable Long seconds) {}

    /**
     * How near the position is to the purge.
     *
     * @param secondsLeft the least time before the source's expiry can take log that is needed
     * @param spareFiles the binlog files that are older than any that is needed
     */
    public record Purge(
            boolean passed,
            @Nullable Long secondsLeft,
            @Nullable Integer spareFiles) {}

    /**
     * The source's own lag, which comes on top of the pipeline's.
     *
     * @param seconds the most of any channel, as the source reckons it
     */
    public record Replica(@Nullable Long seconds, @Nullable Boolean running, String description) {}
}
