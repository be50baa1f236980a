package dev.literatim.flink.sequence;

import dev.literatim.capture.SourceSettings;
import java.io.Serializable;

/** What a job without a target reads. It is asked only once the job runs, since SQL tables join one until then. */
public interface Subscription extends Serializable {
    SourceSettings settings();

    ReadOptions options();

    Rewording rewording();

    /** Whether the source's clock is wanted as watermarks. */
    boolean watermarks();
}
