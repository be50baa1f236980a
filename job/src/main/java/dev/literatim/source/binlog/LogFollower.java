package dev.literatim.source.binlog;

import dev.literatim.catalog.PipelineState;
import dev.literatim.change.DecoderKeys;
import dev.literatim.config.SourceSettings;
import dev.literatim.delivery.ControlRecord;
import dev.literatim.source.server.SourceCharacterSets;
import dev.literatim.source.signal.BatchOutput;
import dev.literatim.source.signal.Signal;
import java.util.Optional;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** Runs the log follower over a binlog. */
public final class LogFollower {
    private final dev.literatim.source.log.LogFollower follower;

    public LogFollower(
            SourceSettings settings,
            SourceCharacterSets charsets,
            long epoch,
            @Nullable PipelineState stored,
            Optional<ControlRecord.Unlogged> unlogged,
            DecoderKeys decoderKeys,
            BatchOutput output,
            Queue<Signal> signals) {
        follower = new dev.literatim.source.log.LogFollower(
                settings,
                epoch,
                stored,
                decoderKeys,
                output,
                signals,
                context -> new BinlogChangeLog(context, charsets, unlogged));
    }

    public void run() {
        try (follower) {
            follower.run();
        }
    }

    /** May be called from any thread, to end a read that is waiting. */
    public void close() {
        follower.abort();
    }
}
