package dev.literatim.flink.source;

import dev.literatim.capture.signal.Signal;
import dev.literatim.catalog.Chunk;
import dev.literatim.change.BatchHeader;
import dev.literatim.connector.StateStore;
import dev.literatim.schema.FailureReporter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A reader's way to the coordinator of its attempt, and to the state store that the two share. */
interface CoordinatorLink extends AutoCloseable {
    /** The only method that is called off the task's thread. */
    StateStore openState();

    FailureReporter failureReporter();

    void send(Signal signal);

    /** Comes before the first signal, if the job starts from a checkpoint. */
    default void restored(Split.Log checkpointed) {}

    /** The chunks that a checkpoint must hold; null if the target records them. */
    default @Nullable List<Chunk> chunks() {
        return null;
    }

    default void emitted(BatchHeader header) {}

    @Override
    default void close() {}
}
