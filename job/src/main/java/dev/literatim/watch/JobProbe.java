package dev.literatim.watch;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What Flink says of a pipeline's job. */
public interface JobProbe {
    /** For a job whose cluster is not known. */
    JobProbe NONE = () -> new Reading(State.UNKNOWN, null, null, List.of());

    enum State {
        UNKNOWN,
        /** It is starting, or restarting after an outage. */
        STARTING,
        RUNNING,
        ENDED
    }

    /**
     * The job at one time.
     *
     * @param ui the job's page in Flink's web UI
     * @param rowsPerSecond copied and changed
     */
    record Reading(
            State state, @Nullable String ui, @Nullable Double rowsPerSecond, List<Sample> metrics) {}

    /** Is called by one thread, every few seconds. */
    Reading read();
}
