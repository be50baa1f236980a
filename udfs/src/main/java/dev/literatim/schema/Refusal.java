package dev.literatim.schema;

import org.apache.flink.runtime.throwable.ThrowableAnnotation;
import org.apache.flink.runtime.throwable.ThrowableType;
import org.jspecify.annotations.Nullable;

/**
 * The job cannot go on without guessing. The message names the cause and the remedy, and is shown to the user as it is.
 * Flink does not restart a job that fails with one.
 */
@ThrowableAnnotation(ThrowableType.NonRecoverableError)
public class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** Where more memory is to be had, for a message. */
    public static final String MORE_HEAP =
            "as in JAVA_OPTS=-Xmx4g, or on a cluster with taskmanager.memory.process.size";

    // Without a stack trace of its own, the message is the last thing on the web UI's Exceptions tab.
    public Refusal(String message) {
        this(message, null);
    }

    public Refusal(String message, @Nullable Throwable cause) {
        super(message, cause, true, false);
    }

    /** Leaves an outage or a refusal as it is, and turns anything else into a refusal, so that it is not retried. */
    public static RuntimeException unlessPassing(Throwable failure) {
        if (failure instanceof RetriableException || failure instanceof Refusal) {
            return (RuntimeException) failure;
        }
        if (failure instanceof OutOfMemoryError) {
            return new Refusal("The job ran out of memory. Give it a larger heap, " + MORE_HEAP + ".", failure);
        }
        return new Refusal(
                "Literatim met a fault of its own: " + failure
                        + ".\nThe target is intact. Run again with --verbose, and report what that prints.",
                failure);
    }
}
