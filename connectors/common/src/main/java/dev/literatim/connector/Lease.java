package dev.literatim.connector;

import dev.literatim.catalog.PipelineState;
import dev.literatim.compare.SourceSession;
import dev.literatim.follow.Policy;
import dev.literatim.schema.Collator;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The right to write a pipeline, which one job has at a time. Each takeover begins an epoch. */
public interface Lease {
    /** The state is null for a new pipeline. */
    record Takeover(long epoch, @Nullable PipelineState state) {}

    /**
     * Fences off every earlier writer. A job that held the pipeline before is refused if another has it now. The
     * collator is for a copy that the last writer had begun to finish.
     */
    Takeover takeOver(String owner, boolean heldBefore, Collator collator);

    /**
     * Follows a takeover, and records the types of the tables that were made beforehand. Gives the policy that the
     * attempt runs under.
     */
    default Policy survey(Takeover takeover, Policy policy, Supplier<SourceSession> source) {
        return policy;
    }

    /** Follows a takeover, and does what the last attempt recorded and left undone. */
    default void resume(Takeover takeover, Policy policy) {}

    /** Refuses to go on if one of the pipeline's tables is no longer fit to hold the source's rows. */
    default void requireFitTables(Takeover takeover, Policy policy) {}

    /**
     * The job that has the pipeline calls this about every second. It fails if the target has changed under the job.
     */
    default void watch() {}

    /** Whether the target has lost that takeover, as it does when it is restored or fails over to an older state. */
    default boolean predates(long epoch) {
        return false;
    }

    /** Throws a {@link dev.literatim.schema.RetriableException} if the target takes no writes just now. */
    default void requireWritable() {}

    /** Refuses a pipeline that has been cut over. */
    default void requireOpen() {}

    /** Empty if the target cannot tell whether a job is running. */
    default Optional<Presence> presence() {
        return Optional.empty();
    }

    /** Whether a job is connected, where that can be told. */
    default Optional<Boolean> running() {
        return presence().map(Presence::isRunning);
    }

    interface Presence {
        boolean isRunning();

        /**
         * As {@link Lease#takeOver}, but only if no job is running, and so that the pipeline's own job can come back.
         */
        Takeover standIn(Collator collator);
    }
}
