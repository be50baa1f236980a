package dev.literatim.connector;

import java.util.Map;

/** A kind of target. */
public interface TargetConnector extends Connector {
    /** Stands for both the URL and the scheme of standard output. */
    String STANDARD_OUTPUT = "-";

    /** Reads the URL and the options. It opens no connection. */
    Target target(TargetSpec spec);

    /** The options that shape the copy, by flag. A run records them, and verify and cutover must be given the same. */
    default Map<String, Object> recordedOptions(TargetSpec spec) {
        return Map.of();
    }

    /** Whether its URL has an account, for which a password can be given outside it. */
    default boolean takesPassword() {
        return true;
    }
}
