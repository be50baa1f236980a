package dev.literatim.config;

import dev.literatim.schema.RetriableException;
import org.jspecify.annotations.Nullable;

/** The cause of an outage in which a password that rotates could not be had, or was not the server's present one. */
final class PasswordFault extends Exception {
    private static final long serialVersionUID = 1;

    private PasswordFault(String message, @Nullable Throwable cause) {
        super(message, cause, true, false);
    }

    /** A server and a store of secrets never change at the very same moment, so the job tries again. */
    static RetriableException outage(String message, @Nullable Throwable cause) {
        return new RetriableException(message, new PasswordFault(message, cause));
    }
}
