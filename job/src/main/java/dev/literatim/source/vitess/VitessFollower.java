package dev.literatim.source.vitess;

import dev.literatim.catalog.PipelineState;
import dev.literatim.change.DecoderKeys;
import dev.literatim.config.SourceSettings;
import dev.literatim.source.log.LogFollower;
import dev.literatim.source.signal.BatchOutput;
import dev.literatim.source.signal.Signal;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** Runs the log follower over a VStream. */
public final class VitessFollower implements AutoCloseable {
    private final LogFollower follower;

    public VitessFollower(
            SourceSettings settings,
            Keyspace keyspace,
            long epoch,
            @Nullable PipelineState stored,
            DecoderKeys decoderKeys,
            BatchOutput output,
            Queue<Signal> signals) {
        follower = new LogFollower(
                settings,
                epoch,
                stored,
                decoderKeys,
                output,
                signals,
                context -> new VitessChangeLog(context, keyspace));
    }

    public void run() {
        follower.run();
    }

    @Override
    public void close() {
        follower.close();
    }
}
