package dev.literatim.config;

import java.io.Serializable;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * How a connection is protected.
 *
 * @param authority a PEM file of the certificates to trust; null for Java's own
 */
public record Tls(Mode mode, @Nullable String authority) implements Serializable {
    public enum Mode {
        DISABLED,
        PREFERRED,
        REQUIRED,
        VERIFY_CA,
        VERIFY_IDENTITY;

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
