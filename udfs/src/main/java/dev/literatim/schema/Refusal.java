package dev.literatim.schema;

import org.apache.flink.runtime.throwable.ThrowableAnnotation;
import org.apache.flink.runtime.throwable.ThrowableType;

/**
 * The job cannot go on without guessing. The message names the cause and the remedy, and is shown to the user as it is.
 * Flink does not restart a job that fails with one.
 */
@ThrowableAnnotation(ThrowableType.NonRecoverableError)
public class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1;

    public Refusal(String message) {
        super(message);
    }

    public Refusal(String message, Throwable cause) {
        super(message, cause);
    }

    /** Runs work that would fail the same way on every retry if our own code is at fault. */
    public static void onDefect(Runnable work) {
        try {
            work.run();
        } catch (RuntimeException | OutOfMemoryError e) {
            throw unlessPassing(e);
        }
    }

    /** Leaves an outage or a refusal as it is, and turns anything else into a refusal, so that it is not retried. */
    public static RuntimeException unlessPassing(Throwable failure) {
        if (failure instanceof Outage || failure instanceof Refusal) {
            return (RuntimeException) failure;
        }
        if (failure instanceof OutOfMemoryError) {
            return new Refusal("The job ran out of memory. Give it a larger heap, as in JAVA_OPTS=-Xmx4g.", failure);
        }
        return new Refusal(
                "Literatim met a fault of its own: " + failure
                        + ".\nThe target is intact. Run again with --verbose, and report what that prints.",
                failure);
    }
}
