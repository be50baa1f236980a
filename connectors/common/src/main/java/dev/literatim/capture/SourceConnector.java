package dev.literatim.capture;

import dev.literatim.config.ConnectorOptions;
import dev.literatim.config.Endpoint;
import dev.literatim.config.Password;
import dev.literatim.connector.Connector;
import dev.literatim.connector.Target;
import java.util.Map;

/** A kind of source. */
public interface SourceConnector extends Connector {
    /** Reads the URL. The password is the one that was given outside it, or empty. */
    Endpoint parse(String url, Password password);

    /** Reads the options. It opens no connection. */
    Source source(ConnectorOptions options);

    /** Whether its copy gives each row once. If not, a target must take a row that it has already. */
    boolean copiesExactly();

    /** Refuses general options that this kind cannot follow. */
    default void requireSupported(SourceSettings settings, Target target) {}

    /** The options that shape the copy, by flag. A run records them, and verify and cutover must be given the same. */
    default Map<String, Object> recordedOptions(ConnectorOptions options) {
        return Map.of();
    }

    static SourceConnector of(String url) {
        return Connector.find(SourceConnector.class, "--source", Endpoint.schemeOf(url));
    }
}
