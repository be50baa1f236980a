package dev.literatim.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.Serializable;
import java.net.URL;
import java.net.URLDecoder;
import java.util.Base64;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A database server and how to log in to it. The database is empty if the URL names none.
 *
 * @param identity the one server that connections must reach, where the address may lead to several; null for any
 */
public record Endpoint(
        String host,
        int port,
        String user,
        Password password,
        String database,
        Tls tls,
        @Nullable String identity) implements Serializable {
    // The last @ ends the password, so one that was left unescaped still works.
    private static final Pattern URL = Pattern.compile(
            "[a-z:]+://(?:(?<user>[^:/]*)(?::(?<password>.*))?@)?(?<host>\\[[0-9a-f:.]+]|[\\w.-]+)(?::(?<port>\\d{1,5}))?(?:/(?<database>[^?@/]*)/?)?(?:\\?(?<query>[^@]*))?",
            Pattern.CASE_INSENSITIVE | Pattern.DOTALL);
    // Anything else, such as 127.0.0.999, may be looked up as a name, and lead anywhere.
    private static final Pattern LOOPBACK = Pattern.compile(
            "localhost|127%1$s|\\[::ffff:127%1$s]|\\[[0:]*:0{0,3}1]".formatted("(\\.(25[0-5]|2[0-4]\\d|1?\\d?\\d)){3}"),
            Pattern.CASE_INSENSITIVE);

    /** The scheme in lower case and without {@code jdbc:}; empty if there is none. */
    public static String schemeOf(String url) {
        Matcher scheme = Pattern.compile("(?:jdbc:)?([a-z]+):/").matcher(url.toLowerCase(Locale.ROOT));
        return scheme.lookingAt() ? scheme.group(1) : "";
    }

    /** The password is used if the URL has none. */
    public static Endpoint parse(String option, String url, int defaultPort, Password otherPassword) {
        Endpoint server = parse(option, url, defaultPort, otherPassword, Tls.Mode.VERIFY_LISTED_NAMES);
        if (server.user().isEmpty()) {
            throw new UsageError(
                    option + " names no user. Write it as " + schemeOf(url) + "://user:password@host/database.");
        }
        return server;
    }

    /** For a server that may need no account, and with which TLS cannot be negotiated. */
    public static Endpoint parseService(String option, String url, int defaultPort, Password otherPassword) {
        return parse(option, url, defaultPort, otherPassword, Tls.Mode.VERIFY_CA);
    }

    /** The mode is for a URL that names a remote host and an authority, and no mode. */
    private static Endpoint parse(
            String option, String url, int defaultPort, Password otherPassword, Tls.Mode withAuthority) {
        Matcher parts = URL.matcher(url);
        if (!parts.matches() || (parts.group("port") != null && Integer.parseInt(parts.group("port")) > 65_535)) {
            throw new UsageError(
                    option + " is not of the form " + schemeOf(url)
                            + "://user:password@host:port/database. The port is a number up to 65535. Write a ?, / or @ in a name as %3F, %2F or %40.");
        }
        Map<String, String> query = query(option, parts.group("query"));
        String user =
                parts.group("user") == null ? query.getOrDefault("user", "") : unescape(option, parts.group("user"));
        String password =
                parts.group("password") == null ? query.get("password") : unescape(option, parts.group("password"));
        if (otherPassword instanceof PasswordCommand && (password != null || user.isEmpty())) {
            throw new UsageError(
                    "With a password command, the URL in " + option + " must name a user and no password.");
        }
        String host = parts.group("host");

        return new Endpoint(
                host,
                parts.group("port") == null ? defaultPort : Integer.parseInt(parts.group("port")),
                user,
                password == null ? otherPassword : Password.of(password),
                parts.group("database") == null ? "" : unescape(option, parts.group("database")),
                tls(option, host, query, withAuthority),
                null);
    }

    private static Tls tls(String option, String host, Map<String, String> query, Tls.Mode withAuthority) {
        String chain = query.get("sslcert");
        Tls.Mode onLoopback = chain == null ? Tls.Mode.DISABLED : Tls.Mode.REQUIRED;
        Tls.Mode usual = query.containsKey("sslca")
                ? (isLoopback(host) ? Tls.Mode.VERIFY_CA : withAuthority)
                : (isLoopback(host) ? onLoopback : Tls.Mode.VERIFY_IDENTITY);
        Tls.Mode mode =
                Optional.ofNullable(query.get("sslmode")).map(Tls.Mode::named).orElse(usual);
        if (chain == null && query.containsKey("sslkey")) {
            throw new UsageError(option + " has ssl-key without ssl-cert. Name the key's certificate too.");
        }
        if (chain != null && mode == Tls.Mode.DISABLED) {
            throw new UsageError(
                    option + " has ssl-cert, which needs TLS. Leave out either that or ssl-mode=disabled.");
        }
        return new Tls(
                mode,
                query.get("sslca"),
                chain == null ? null : new ClientCertificate(chain, query.getOrDefault("sslkey", chain)));
    }

    private static Map<String, String> query(String option, @Nullable String text) {
        Map<String, String> query = new HashMap<>();
        for (String pair : text == null || text.isEmpty() ? new String[0] : text.split("&", -1)) {
            String[] halves = pair.split("=", 2);
            String key = key(halves[0]);
            if (halves.length < 2
                    || !Set.of("user", "password", "sslmode", "sslca", "sslcert", "sslkey")
                            .contains(key)) {
                throw new UsageError(
                        option
                                + " has a parameter that is not known. It takes ssl-mode, ssl-ca, ssl-cert, ssl-key, user and password.");
            }
            query.put(key, unescape(option, halves[1]));
        }
        return query;
    }

    private static String key(String parameter) {
        return parameter.toLowerCase(Locale.ROOT).replaceAll("[-_]", "").replace("sslrootcert", "sslca");
    }

    public static boolean hasPassword(String url) {
        return URL.matcher(url).matches() && !withoutPassword(url).equals(url);
    }

    /** For a URL that has been parsed. */
    public static String withoutPassword(String url) {
        Matcher parts = URL.matcher(url);
        if (!parts.matches()) {
            throw new IllegalArgumentException("Not a URL");
        }
        String query = Stream.of(
                        Objects.requireNonNullElse(parts.group("query"), "").split("&", -1))
                .filter(pair -> !key(pair.split("=", 2)[0]).equals("password"))
                .collect(Collectors.joining("&"));
        StringBuilder shown = new StringBuilder(url);
        if (parts.group("query") != null) {
            shown.replace(parts.start("query") - 1, url.length(), query.isEmpty() ? "" : "?" + query);
        }
        return (parts.group("password") == null
                        ? shown
                        : shown.delete(parts.start("password") - 1, parts.end("password")))
                .toString();
    }

    private static String unescape(String option, String text) {
        try {
            return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
        } catch (IllegalArgumentException e) {
            throw new UsageError(option + " has a % that begins no escape. Write a % in a password as %25.");
        }
    }

    @Override
    public String toString() {
        return host + ":" + port;
    }

    /** The value of an HTTP Authorization header, with the password as it has just been read. */
    public String basicAuthorization(String secret) {
        return "Basic " + Base64.getEncoder().encodeToString((user + ":" + secret).getBytes(UTF_8));
    }

    private static boolean isLoopback(String host) {
        return LOOPBACK.matcher(host).matches();
    }

    /** Whether the password may cross a plain link under a key that the server sends and nothing checks. */
    public boolean trustsPlainText() {
        return tls.mode() == Tls.Mode.DISABLED || isLoopback(host);
    }

    /**
     * Whether a server that asks for the password in clear gets it: by MySQL's plug-in, or PostgreSQL's
     * {@code password} method.
     */
    public boolean allowsClearPassword() {
        return tls.mode().verifies();
    }

    /** For a second try, where TLS is only preferred. */
    public Endpoint withoutTls() {
        return new Endpoint(
                host,
                port,
                user,
                password,
                database,
                new Tls(trustsPlainText() ? Tls.Mode.DISABLED : Tls.Mode.FALLEN_BACK, null, null),
                identity);
    }

    public Endpoint pinnedTo(@Nullable String server) {
        return new Endpoint(host, port, user, password, database, tls, server);
    }
}
