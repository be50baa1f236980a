package dev.literatim.config;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * How much of the source a run takes.
 *
 * @param from where a new stream-only pipeline starts; null for now
 * @param untilCaughtUp end once the target has what the source held at the start
 * @param rowsPerSecond the most that the copy reads; 0 for no limit
 * @param snapshotPerTable a copy without a binlog may show each table at a moment of its own
 */
public record StartupOptions(
        Mode mode, @Nullable StartPoint from, boolean untilCaughtUp, long rowsPerSecond, boolean snapshotPerTable)
        implements Serializable {

    public enum Mode {
        COPY_AND_STREAM,
        COPY_ONLY,
        STREAM_ONLY
    }
}
