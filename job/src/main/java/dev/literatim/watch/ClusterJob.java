package dev.literatim.watch;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A job on a Flink cluster, as that cluster's REST API shows it. */
public final class ClusterJob implements JobProbe {
    private static final Logger LOG = LoggerFactory.getLogger(ClusterJob.class);
    private static final Duration PATIENCE = Duration.ofSeconds(5);

    private static final ObjectMapper JSON = new ObjectMapper();

    private final String ui;
    private final String name;
    private final HttpClient http = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .connectTimeout(PATIENCE)
            .build();

    /** Flink fetches its counters only every 10 s. */
    private final Rate rows = new Rate(Duration.ofSeconds(60));

    private boolean warned;

    /** @param ui where Flink's web UI is */
    public ClusterJob(URI ui, String pipeline) {
        this.ui = ui.toString().replaceFirst("/+$", "");
        name = "Literatim " + pipeline;
    }

    /** Without an answer it leaves the question to the target, since the job may be well while its UI is not. */
    @Override
    public JobProbe.Reading read() {
        try {
            // One that has not ended comes before any that has.
            Optional<JsonNode> job = get("/jobs/overview")
                    .path("jobs")
                    .valueStream()
                    .filter(one -> one.path("name").asText().equals(name))
                    .max(Comparator.<JsonNode, Boolean>comparing(
                                    one -> one.path("end-time").asLong() < 0)
                            .thenComparingLong(one -> one.path("start-time").asLong()));
            return job.isPresent() ? reading(job.get()) : unknown("it has none named '" + name + "'");
        } catch (JsonProcessingException e) {
            return unknown("its answer is not JSON");
        } catch (IOException e) {
            return unknown(e.toString());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return unknown(e.toString());
        }
    }

    private JobProbe.Reading reading(JsonNode job) throws IOException, InterruptedException {
        String id = URLEncoder.encode(job.path("jid").asText(), UTF_8);
        JobProbe.State state =
                switch (job.path("state").asText()) {
                    case "RUNNING" -> JobProbe.State.RUNNING;
                    case "FAILED", "CANCELED", "FINISHED" -> JobProbe.State.ENDED;
                    default -> JobProbe.State.STARTING;
                };
        warned = false;
        if (state == JobProbe.State.ENDED) {
            rows.reset();
            return new JobProbe.Reading(state, ui + "/#/job/completed/" + id + "/exceptions", 0.0, List.of());
        }
        // The first task reads the source, and its counters count rows.
        OptionalDouble rate = rows.add(
                System.nanoTime(),
                get("/jobs/" + id).at("/vertices/0/metrics/write-records").asLong());
        return new JobProbe.Reading(
                state,
                ui + "/#/job/running/" + id + "/overview",
                rate.isEmpty() ? null : rate.getAsDouble(),
                get("/jobs/" + id + "/metrics?get=numRestarts")
                        .valueStream()
                        .limit(1)
                        .map(metric ->
                                Sample.of(Metrics.RESTARTS, metric.path("value").asDouble()))
                        .toList());
    }

    private JobProbe.Reading unknown(String why) {
        if (!warned) {
            LOG.warn("Flink at {} does not show the job: {}. Check --flink-ui.", ui, why);
        }
        warned = true;
        rows.reset();
        return new JobProbe.Reading(JobProbe.State.UNKNOWN, ui, null, List.of());
    }

    private JsonNode get(String path) throws IOException, InterruptedException {
        HttpResponse<byte[]> answer = http.send(
                HttpRequest.newBuilder(URI.create(ui + path)).timeout(PATIENCE).build(),
                HttpResponse.BodyHandlers.ofByteArray());
        if (answer.statusCode() != HttpURLConnection.HTTP_OK) {
            throw new IOException(path + " gave the status " + answer.statusCode());
        }
        return JSON.readTree(answer.body());
    }
}
