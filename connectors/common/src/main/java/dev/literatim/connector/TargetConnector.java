package dev.literatim.connector;

import dev.literatim.mapping.Shaping;
import java.util.Map;
import java.util.Optional;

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

    /** Why it cannot follow a rule, with what the user can do. Empty if it can. */
    Optional<String> obstacleTo(Shaping.Rule rule, TargetSpec spec);

    /** Whether its URL has an account, for which a password can be given outside it. */
    default boolean takesPassword() {
        return true;
    }
}
