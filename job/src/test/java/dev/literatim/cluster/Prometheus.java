package dev.literatim.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.literatim.Servers;
import dev.literatim.testbed.Commands;
import dev.literatim.testbed.Daemon;
import dev.literatim.testbed.Rest;
import dev.literatim.testbed.Wait;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A real Prometheus with the project's alert rules. Flink's scraped reporter cannot be kept to loopback, so its pushing
 * twin, which shares its naming, reports to a gateway here.
 */
final class Prometheus implements AutoCloseable {
    private final Map<String, String> pushed = new ConcurrentHashMap<>();
    private final com.sun.net.httpserver.HttpServer gateway;
    private final Path home = Commands.temporaryFolder();
    private final int port = Daemon.freePort();
    private final Daemon server;

    /** It also scrapes these ports of loopback. */
    Prometheus(int... ports) throws IOException {
        Path program = Servers.fromConda("prometheus", "prometheus").resolve("bin/prometheus");
        gateway =
                com.sun.net.httpserver.HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        gateway.createContext("/", exchange -> {
            try (exchange) {
                if (!exchange.getRequestMethod().equals("GET")) {
                    pushed.put(
                            exchange.getRequestURI().getPath(),
                            new String(exchange.getRequestBody().readAllBytes(), UTF_8));
                }
                exchange.sendResponseHeaders(200, 0);
                exchange.getResponseBody()
                        .write((exchange.getRequestMethod().equals("GET") ? String.join("", pushed.values()) : "")
                                .getBytes(UTF_8));
            }
        });
        gateway.start();
        Path settings = Commands.write(home.resolve("prometheus.yml"), """
                global: {scrape_interval: 1s, evaluation_interval: 1s}
                rule_files: ['%s']
                scrape_configs: [{job_name: flink, static_configs: [{targets: [%s]}]}]
                """.formatted(
                        Servers.PROJECT.resolve("monitoring/alerts.yml"),
                        IntStream.concat(IntStream.of(gateway.getAddress().getPort()), IntStream.of(ports))
                                .mapToObj(one -> "'127.0.0.1:" + one + "'")
                                .collect(Collectors.joining(", "))));
        server = new Daemon(
                Commands.of(program, "--config.file=" + settings, "--web.listen-address=127.0.0.1:" + port),
                Map.of(),
                home.resolve("log"));
        server.await("Prometheus answers", () -> !rules().isEmpty());
    }

    Map<String, Object> flinkSettings() {
        return Map.of(
                "metrics.reporter.push.factory.class",
                        "org.apache.flink.metrics.prometheus.PrometheusPushGatewayReporterFactory",
                "metrics.reporter.push.hostUrl",
                        "http://127.0.0.1:" + gateway.getAddress().getPort(),
                "metrics.reporter.push.jobName", "flink",
                "metrics.reporter.push.interval", "1 s");
    }

    /** Those that need only Flink's own reporter. */
    List<JsonNode> rules() {
        return Rest.list(Rest.onLoopback(port).get("/api/v1/rules").at("/data/groups/0/rules"));
    }

    List<JsonNode> rulesForServe() {
        return Rest.list(Rest.onLoopback(port).get("/api/v1/rules").at("/data/groups/1/rules"));
    }

    List<Double> query(String expression) {
        return Rest.onLoopback(port)
                .get("/api/v1/query?query=" + URLEncoder.encode(expression, UTF_8))
                .at("/data/result")
                .valueStream()
                .map(series -> Double.parseDouble(series.at("/value/1").asText()))
                .toList();
    }

    void await(String expression) {
        Wait.until(expression, () -> !query(expression).isEmpty());
    }

    @Override
    public void close() {
        server.close();
        gateway.stop(0);
        Commands.deleteTree(home);
    }
}
