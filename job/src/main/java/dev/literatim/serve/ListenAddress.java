package dev.literatim.serve;

import dev.literatim.config.UsageError;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Where the server listens. */
public record ListenAddress(String host, int port) {
    private static final String LOOPBACK = "127.0.0.1";
    private static final int LAST_PORT = 65_535;
    private static final Pattern FORM = Pattern.compile("(?:([\\w.-]+|\\[[\\p{XDigit}:.]+]):)?(\\d{1,5})");

    /** A port alone is one of loopback. */
    public static ListenAddress parse(String given) {
        Matcher parts = FORM.matcher(given.strip());
        if (!parts.matches() || Integer.parseInt(parts.group(2)) > LAST_PORT) {
            throw new UsageError(
                    "--serve takes a port up to 65535, or an address and a port, as in 9400, 0.0.0.0:9400 or [::1]:9400.");
        }
        return new ListenAddress(
                Objects.requireNonNullElse(parts.group(1), LOOPBACK), Integer.parseInt(parts.group(2)));
    }

    @Override
    public String toString() {
        return host + ":" + port;
    }
}
