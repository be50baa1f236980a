package dev.literatim.schema;

import java.io.Serializable;

/** Is told of the refusal that is about to end the job. */
@FunctionalInterface
public interface FailureReporter extends Serializable {
    void saw(Refusal refusal);

    /** Runs a task's work. A fault of our own would recur on every retry, so it becomes a refusal. */
    default void watch(Runnable work) {
        try {
            work.run();
        } catch (RuntimeException | OutOfMemoryError e) {
            RuntimeException failure = Refusal.unlessPassing(e);
            if (failure instanceof Refusal refusal) {
                saw(refusal);
            }
            throw failure;
        }
    }
}
