package dev.literatim.schema;

import org.jspecify.annotations.Nullable;

/** A server cannot be reached, or gave up on some work for a reason that passes. The job restarts and tries again. */
public final class RetriableException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public RetriableException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
