package dev.literatim.flink.source;

import dev.literatim.capture.SourceSettings;
import dev.literatim.change.Batch;
import dev.literatim.change.SnapshotCredits;
import dev.literatim.connector.Target;
import java.util.UUID;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/**
 * Gives a source's chunks and its log as raw batches, each preceded by the schema versions that it needs. It resumes
 * from the target's state store.
 */
public final class ChangeSource implements Source<Batch, Split, ChangeSource.Claim> {
    private static final long serialVersionUID = 1;

    /**
     * The enumerator's checkpointed state.
     *
     * @param owner names the job that took the checkpoint
     * @param held that job had taken the pipeline over
     */
    public record Claim(String owner, boolean held) {}

    private final SourceSettings settings;
    private final Target target;
    private final SnapshotCredits credits;
    private final String owner = UUID.randomUUID().toString();

    private final boolean checked;
    private final Ending ending;

    private ChangeSource(
            SourceSettings settings, Target target, SnapshotCredits credits, boolean checked, Ending ending) {
        this.settings = settings;
        this.target = target;
        this.credits = credits;
        this.checked = checked;
        this.ending = ending;
    }

    /** If the servers have not been checked by {@link Preflight}, the job does that first. */
    public static ChangeSource forTarget(
            SourceSettings settings, Target target, SnapshotCredits credits, boolean checked, Ending ending) {
        return new ChangeSource(settings, target, credits, checked, ending);
    }

    @Override
    public Boundedness getBoundedness() {
        return Boundedness.CONTINUOUS_UNBOUNDED;
    }

    @Override
    public SourceReader<Batch, Split> createReader(SourceReaderContext context) {
        return new Reader(
                settings,
                context,
                Reader.Role.among(context),
                credits,
                reader -> new RemoteCoordinator(settings, target, context));
    }

    @Override
    public SplitEnumerator<Split, Claim> createEnumerator(SplitEnumeratorContext<Split> context) {
        return new Enumerator(settings, target, checked, ending, new Claim(owner, false), context);
    }

    @Override
    public SplitEnumerator<Split, Claim> restoreEnumerator(SplitEnumeratorContext<Split> context, Claim restored) {
        // A job that is submitted anew may take over; one that Flink restarts must yield to whoever came after it.
        return new Enumerator(
                settings,
                target,
                checked,
                ending,
                restored.owner().equals(owner) ? restored : new Claim(owner, false),
                context);
    }

    @Override
    public SimpleVersionedSerializer<Split> getSplitSerializer() {
        return new JsonSerializer<>(Split.class);
    }

    @Override
    public SimpleVersionedSerializer<Claim> getEnumeratorCheckpointSerializer() {
        return new JsonSerializer<>(Claim.class);
    }
}
