package dev.literatim.schema;

import java.io.Serializable;

/** Is told of the refusal that is about to end the job. */
@FunctionalInterface
public interface FailureReporter extends Serializable {
    void saw(Refusal refusal);

    /** What the task is to fail with. That is the refusal, unless the job can start over without its table. */
    default RuntimeException answer(Refusal refusal) {
        saw(refusal);
        return refusal;
    }

    /** Is told that the job has written all that it was to. It refuses if that was not every table. */
    default void finished() {}

    /** Runs a task's work. A fault of our own would recur on every retry, so it becomes a refusal. */
    default void watch(Runnable work) {
        try {
            work.run();
        } catch (RuntimeException | OutOfMemoryError e) {
            RuntimeException failure = Refusal.unlessPassing(e);
            throw failure instanceof Refusal refusal ? answer(refusal) : failure;
        }
    }
}
