package dev.literatim.config;

import java.io.Serializable;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import javax.net.ssl.KeyManager;
import org.jspecify.annotations.Nullable;

/**
 * How a connection is protected.
 *
 * @param authority a PEM file of the certificates to trust; null for Java's own
 * @param client null if the connection shows no certificate
 */
public record Tls(
        Mode mode, @Nullable String authority, @Nullable ClientCertificate client) implements Serializable {
    /** The settings as properties, which a JDBC driver hands to the classes that make its sockets. */
    public Map<String, String> asProperties() {
        return Map.of(
                "literatimTlsMode",
                mode.name(),
                "literatimTlsAuthority",
                authority == null ? "" : authority,
                "literatimTlsChain",
                client == null ? "" : client.chain(),
                "literatimTlsKey",
                client == null ? "" : client.key());
    }

    public static Tls from(Properties properties) {
        String authority = properties.getProperty("literatimTlsAuthority");
        String chain = properties.getProperty("literatimTlsChain");
        return new Tls(
                Mode.valueOf(properties.getProperty("literatimTlsMode")),
                authority.isEmpty() ? null : authority,
                chain.isEmpty() ? null : new ClientCertificate(chain, properties.getProperty("literatimTlsKey")));
    }

    /** Whether a JDBC driver's own sockets will not do. */
    public boolean needsOwnSockets() {
        return mode.verifies() || client != null;
    }

    /** Reads the client certificate; null if there is none. The option is the one whose URL holds the settings. */
    public KeyManager @Nullable [] keys(String option) {
        return client == null ? null : client.managers(option);
    }

    public enum Mode {
        DISABLED,
        PREFERRED,
        REQUIRED,
        VERIFY_CA,
        VERIFY_IDENTITY,
        /**
         * As {@link #VERIFY_IDENTITY}, but a certificate that lists no host names passes on its authority alone. MySQL
         * generates such a one, with an authority that signs for no other server.
         */
        VERIFY_LISTED_NAMES,
        /** Plain text that the user did not choose: TLS was preferred, and the server has none. */
        FALLEN_BACK;

        public boolean verifies() {
            return this == VERIFY_CA || checksHostName();
        }

        boolean checksHostName() {
            return this == VERIFY_IDENTITY || this == VERIFY_LISTED_NAMES;
        }

        /** Takes MySQL's names and PostgreSQL's. */
        static Mode named(String name) {
            return switch (name.toLowerCase(Locale.ROOT).replace('_', '-')) {
                case "disabled", "disable" -> DISABLED;
                case "preferred", "prefer" -> PREFERRED;
                case "required", "require" -> REQUIRED;
                case "verify-ca" -> VERIFY_CA;
                case "verify-identity", "verify-full" -> VERIFY_IDENTITY;
                default ->
                    throw new UsageError(
                            "ssl-mode must be disabled, preferred, required, verify-ca or verify-identity.");
            };
        }
    }
}
