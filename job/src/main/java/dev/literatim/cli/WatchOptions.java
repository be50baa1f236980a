package dev.literatim.cli;

import dev.literatim.config.UsageError;
import dev.literatim.serve.ListenAddress;
import dev.literatim.watch.ScheduledVerifier;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Option;

/** The options by which a pipeline is watched while it runs. */
final class WatchOptions {
    static final String SERVE = "--serve";

    private static final Pattern LENGTH = Pattern.compile("(\\d{1,6}) *(s|min|h|d)?");
    private static final Pattern HOST = Pattern.compile("[\\w.-]+");

    @Option(
            names = SERVE,
            paramLabel = "[ADDRESS:]PORT",
            description = "Serve a status page, /health, /metrics and /status.json. Default address: 127.0.0.1.")
    private @Nullable String serve;

    @Option(
            names = "--serve-host",
            split = ",",
            paramLabel = "NAME",
            description = "Host names under which that server may be reached, besides localhost and IP addresses.")
    private List<String> hosts = new ArrayList<>();

    @Option(
            names = "--max-lag",
            paramLabel = "TIME",
            description = "The lag beyond which /health fails, as in 30s or 5min. Default: no limit.")
    private @Nullable String maxLag;

    @Option(
            names = "--verify-every",
            paramLabel = "TIME",
            description =
                    "Compare the definitions and the rows in the background, with this pause in between, as in 30min or 24h. Default: never.")
    private @Nullable String verifyEvery;

    @Option(
            names = "--verify-rate",
            paramLabel = "ROWS",
            description = "The most rows that it compares in a second, on average. Default: 20000.")
    private long verifyRate = 20_000;

    Optional<ScheduledVerifier.Schedule> schedule() {
        if (verifyRate < 1) {
            throw new UsageError("--verify-rate takes a number from 1 up.");
        }
        return Optional.ofNullable(verifyEvery)
                .map(every -> new ScheduledVerifier.Schedule(duration("--verify-every", every), verifyRate));
    }

    Optional<ListenAddress> address() {
        return Optional.ofNullable(serve).map(ListenAddress::parse);
    }

    List<String> hosts() {
        if (!hosts.stream().allMatch(HOST.asMatchPredicate())) {
            throw new UsageError("--serve-host takes whole host names without a port, as in literatim.example.com.");
        }
        return hosts;
    }

    @Nullable
    Duration maxLag() {
        return maxLag == null ? null : duration("--max-lag", maxLag);
    }

    private static Duration duration(String option, String given) {
        Matcher length = LENGTH.matcher(given.strip());
        if (!length.matches() || Long.parseLong(length.group(1)) == 0) {
            throw new UsageError(option + " takes a time of a second or more, such as 30s, 5min, 12h or 7d.");
        }
        return Duration.of(
                Long.parseLong(length.group(1)),
                switch (String.valueOf(length.group(2))) {
                    case "min" -> ChronoUnit.MINUTES;
                    case "h" -> ChronoUnit.HOURS;
                    case "d" -> ChronoUnit.DAYS;
                    default -> ChronoUnit.SECONDS;
                });
    }

    /** A Flink job has no one process in which these could work. */
    void warnOnACluster() {
        if (serve != null || verifyEvery != null) {
            LoggerFactory.getLogger(WatchOptions.class)
                    .warn(
                            "A job on a cluster neither serves nor verifies. Give the same options to: literatim status --serve PORT");
        }
    }
}
