package dev.literatim.config;

/** The options cannot mean anything, whatever the servers hold. The message never repeats a password. */
public final class UsageError extends RuntimeException {
    private static final long serialVersionUID = 1;

    public UsageError(String message) {
        super(message);
    }
}
