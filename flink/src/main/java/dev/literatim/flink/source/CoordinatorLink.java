package dev.literatim.flink.source;

import dev.literatim.capture.signal.Signal;
import dev.literatim.catalog.PipelineState;
import dev.literatim.change.BatchHeader;
import dev.literatim.connector.StateStore;
import dev.literatim.schema.FailureReporter;

/** A reader's way to the coordinator of its attempt, and to the state store that the two share. */
interface CoordinatorLink extends AutoCloseable {
    /** The only method that is called off the task's thread. */
    StateStore openState();

    FailureReporter failureReporter();

    void send(Signal signal);

    /** Comes before the first signal, if the job starts from a checkpoint. */
    default void restored(PipelineState checkpointed) {}

    default void emitted(BatchHeader header) {}

    @Override
    default void close() {}
}
