package dev.literatim;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What a command serves under {@code --serve 0}. No answer may hold a password. */
public record Served(Job job, String url) {
    private static final HttpClient HTTP = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();

    public static Served by(Job job) {
        Pattern address = Pattern.compile("status page is at (\\S+)/\n");
        job.await("it serves", () -> address.matcher(job.said()).find());
        return new Served(
                job,
                address.matcher(job.said()).results().findFirst().orElseThrow().group(1));
    }

    public int port() {
        return URI.create(url).getPort();
    }

    private HttpResponse<String> get(String path) {
        HttpResponse<String> answer = HTTP.sendAsync(
                        HttpRequest.newBuilder(URI.create(url + path)).build(), HttpResponse.BodyHandlers.ofString())
                .join();
        assertThat(answer.body()).doesNotContain("s3cr");
        return answer;
    }

    public JsonNode status() {
        return Rig.json(get("/status.json").body());
    }

    public String metrics() {
        return get("/metrics").body();
    }

    /** The first series of a metric whose name ends so. */
    public String metric(String name) {
        return Pattern.compile("(?m)^\\w*" + name + "\\{.*} (\\S+)$")
                .matcher(metrics())
                .results()
                .findFirst()
                .map(found -> found.group(1))
                .orElse("absent");
    }

    public void awaitHealthy() {
        job.await("it is healthy", () -> get("/health").statusCode() == 200);
    }

    public void awaitUnhealthy(String... reason) {
        job.await("health fails with " + List.of(reason), () -> {
            HttpResponse<String> health = get("/health");
            return health.statusCode() == 503 && Stream.of(reason).allMatch(health.body()::contains);
        });
    }
}
