package dev.literatim.schema;

import org.apache.flink.runtime.throwable.ThrowableAnnotation;
import org.apache.flink.runtime.throwable.ThrowableType;

/**
 * The job cannot go on without guessing. The message names the cause and the remedy, and is shown to the user as it is.
 * Flink does not restart a job that fails with one.
 */
@ThrowableAnnotation(ThrowableType.NonRecoverableError)
public final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1;

    public Refusal(String message) {
        super(message);
    }

    public Refusal(String message, Throwable cause) {
        super(message, cause);
    }
}
