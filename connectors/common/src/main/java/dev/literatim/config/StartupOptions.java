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

    public StartupOptions {
        if (rowsPerSecond < 0) {
            throw new UsageError("--max-copy-rate takes a number of rows, or 0 for no limit.");
        }
    }

    /** For options that a user has given. */
    public StartupOptions checked() {
        if (mode != Mode.STREAM_ONLY && from != null) {
            throw new UsageError("--from needs --mode stream-only, since a copy starts from the present.");
        }
        if (mode != Mode.COPY_ONLY && snapshotPerTable) {
            throw new UsageError("--snapshot-per-table needs --mode copy-only, since a stream needs the binlog.");
        }
        return this;
    }

    public enum Mode {
        COPY_AND_STREAM,
        COPY_ONLY,
        STREAM_ONLY
    }
}
