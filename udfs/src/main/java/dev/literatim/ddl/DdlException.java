package dev.literatim.ddl;

/** A statement cannot be read, or does not fit the definition that it was applied to. */
public final class DdlException extends RuntimeException {
    private static final long serialVersionUID = 1;

    DdlException(String message) {
        super(message);
    }
}
