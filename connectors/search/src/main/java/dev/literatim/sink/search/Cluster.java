package dev.literatim.sink.search;

import static java.util.stream.Collectors.joining;

import dev.literatim.config.Endpoint;
import dev.literatim.config.Password;
import dev.literatim.config.Tls;
import dev.literatim.config.UsageError;
import java.io.Serializable;
import java.net.URL;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The hosts of one search cluster, and how to log in to it.
 *
 * @param hosts all with the same account
 * @param apiKey empty if there is none
 * @param awsRegion empty unless requests are signed for AWS
 */
record Cluster(List<Endpoint> hosts, String apiKey, String awsRegion) implements Serializable {
    private static final int USUAL_PORT = 9200;
    private static final int AWS_PORT = 443;

    // As in any of our URLs, the last @ ends the password.
    private static final Pattern URL =
            Pattern.compile("(?<before>[^/]*//(?:.*@)?)(?<hosts>[^/?]*)(?<after>.*)", Pattern.DOTALL);

    /** The URL has commas between its hosts. The password is used if it has none. */
    public static Cluster parse(String url, Password password, String apiKey, String awsRegion) {
        Matcher parts = URL.matcher(url);
        List<Endpoint> hosts = (parts.matches()
                        ? Stream.of(parts.group("hosts").split(",", -1))
                                .map(host -> parts.group("before") + host + parts.group("after"))
                        : Stream.of(url))
                .map(one ->
                        Endpoint.parseService("--target", one, awsRegion.isEmpty() ? USUAL_PORT : AWS_PORT, password))
                .distinct()
                .toList();
        if (!hosts.get(0).database().isEmpty()) {
            throw new UsageError(
                    "--target names only the search cluster. Each index takes its name from its table, which --rename can change.");
        }
        if (!awsRegion.isEmpty()
                && (hosts.size() > 1
                        || !apiKey.isEmpty()
                        || !hosts.get(0).user().isEmpty())) {
            throw new UsageError(
                    "With --aws-region, --target names the domain's one endpoint, and there is no user or API key.");
        }
        return new Cluster(hosts, apiKey, awsRegion);
    }

    /** Hosts on loopback have a laxer default than the others, and a list gets the strictest of its hosts'. */
    Tls tls() {
        return hosts.stream()
                .map(Endpoint::tls)
                .max(Comparator.comparing(Tls::mode))
                .orElseThrow();
    }

    /** The header's value, or nothing. It reads the password. */
    String authorization() {
        Endpoint account = hosts.get(0);
        return !apiKey.isEmpty()
                ? "ApiKey " + apiKey
                : account.user().isEmpty()
                        ? ""
                        : account.basicAuthorization(password().read());
    }

    Password password() {
        return apiKey.isEmpty() ? hosts.get(0).password() : Password.NONE;
    }

    @Override
    public String toString() {
        return hosts.stream().map(Endpoint::toString).collect(joining(","));
    }
}
