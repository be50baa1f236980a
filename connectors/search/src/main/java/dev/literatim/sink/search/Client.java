package dev.literatim.sink.search;

import static java.net.HttpURLConnection.HTTP_ENTITY_TOO_LARGE;
import static java.net.HttpURLConnection.HTTP_FORBIDDEN;
import static java.net.HttpURLConnection.HTTP_INTERNAL_ERROR;
import static java.net.HttpURLConnection.HTTP_MULT_CHOICE;
import static java.net.HttpURLConnection.HTTP_NOT_FOUND;
import static java.net.HttpURLConnection.HTTP_UNAUTHORIZED;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.RetriableException;
import dev.literatim.text.JsonTree;
import java.io.IOException;
import java.net.URLEncoder;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Speaks JSON to a search cluster, and tells its passing troubles from its refusals. Threads may share one. */
final class Client implements AutoCloseable {
    static final ObjectMapper JSON = new ObjectMapper(JsonTree.PARSERS.copy());
    static final int BUSY = 429;

    /** A restore closes indexes and doubles aliases, and a node that restarts forgets its searches. */
    private static final Pattern PASSING = Pattern.compile(
            "index_closed_exception|search_context_missing|No search context found|no write index is defined|snapshot_in_progress");

    private final Cluster cluster;
    private final Transport transport;
    private final HostProbe hosts;

    /** The cluster understood a request, and will not do it. */
    static final class Rejected extends Refusal {
        private static final long serialVersionUID = 1;
        final int status;
        final String reason;

        Rejected(int status, String reason, String message) {
            super(message);
            this.status = status;
            this.reason = reason;
            if (reason.startsWith("cluster_block")) {
                aboutPipeline();
            }
        }
    }

    Client(Cluster cluster) {
        this.cluster = cluster;
        transport = new Transport(cluster);
        try {
            hosts = cluster.hosts().size() > 1 ? transport.callRoll() : HostProbe.NONE;
            hosts.requireOneCluster();
        } catch (RuntimeException e) {
            transport.close();
            throw e;
        }
    }

    /** As they were when the client was made. */
    HostProbe hosts() {
        return hosts;
    }

    /** As RFC 3986 has it, so that a gateway that checks a signature finds nothing to respell. */
    static String escaped(String segment) {
        return URLEncoder.encode(segment, UTF_8)
                .replace("+", "%20")
                .replace("*", "%2A")
                .replace("%7E", "~");
    }

    /** The purpose reads on from "could not". */
    JsonNode call(String purpose, String method, String path, @Nullable Object body) {
        return tree(text(purpose, method, path, body));
    }

    String text(String purpose, String method, String path, @Nullable Object body) {
        return send(
                purpose,
                method,
                path,
                body == null ? new byte[0] : JSON.valueToTree(body).toString().getBytes(UTF_8));
    }

    JsonNode tree(String answer) {
        try {
            return JSON.readTree(answer);
        } catch (IOException e) {
            throw new Refusal(
                    "The server at " + cluster
                            + " does not answer in JSON. Check that --target names the HTTP port of Elasticsearch or OpenSearch.");
        }
    }

    String send(String purpose, String method, String path, byte[] body) {
        for (Backoff backoff = new Backoff(); ; ) {
            Transport.Answer answer;
            try {
                answer = transport.exchange(method, path, body);
            } catch (IOException e) {
                throw new RetriableException(
                        "The search cluster at " + cluster + " cannot be reached: " + e
                                + "\nCheck the host and port in --target, and that ssl-mode and ssl-ca there fit the server.",
                        e);
            }
            if (answer.status() < HTTP_MULT_CHOICE) {
                return answer.body();
            }
            if (answer.status() != BUSY) {
                throw failure(purpose, answer.status(), reason(answer));
            }
            backoff.pause(reason(answer));
        }
    }

    private String reason(Transport.Answer answer) {
        JsonNode body = answer.body().startsWith("{") ? tree(answer.body()) : JSON.createObjectNode();
        if (body.has("error")) {
            return reason(body.get("error"));
        }
        // AWS's gateway goes on, after the first line, to repeat the request with its session token.
        return body.path(body.has("Message") ? "Message" : "message")
                .asText()
                .lines()
                .findFirst()
                .orElse("HTTP status " + answer.status());
    }

    static String reason(JsonNode error) {
        return !error.isObject()
                ? error.asText()
                : error.path("type").asText() + ": " + error.path("reason").asText()
                        + (error.has("caused_by") ? " (" + reason(error.path("caused_by")) + ")" : "");
    }

    RuntimeException failure(String purpose, int status, String reason) {
        String message = "The search cluster at " + cluster + " could not " + purpose + ": " + reason + "\n";
        if (status == HTTP_UNAUTHORIZED) {
            return cluster.password().refused(message + "Check the user and password in --target, or --api-key.", null);
        }
        return status >= HTTP_INTERNAL_ERROR
                        || (!reason.contains("parsing_exception")
                                && PASSING.matcher(reason).find())
                ? new RetriableException(message + "Check the health of the cluster and of that index.", null)
                : new Rejected(status, reason, message + remedy(status, reason));
    }

    private String remedy(int status, String reason) {
        return switch (status) {
            case HTTP_FORBIDDEN ->
                reason.startsWith("cluster_block")
                        ? "Lift that block, and run again."
                        : (cluster.awsRegion().isEmpty()
                                        ? ""
                                        : "Check --aws-region, the AWS credentials and the domain's access policy. ")
                                + "The account needs all privileges on the indexes literatim~* and on the tables' own names, and on OpenSearch the cluster permissions cluster_composite_ops and indices:data/read/scroll*.";
            case HTTP_NOT_FOUND -> "If one of the pipeline's indexes has been deleted, a run copies its table again.";
            case HTTP_ENTITY_TOO_LARGE ->
                "Raise http.max_content_length, or leave the large column out with --exclude-columns.";
            default ->
                "Nothing has been lost. Change --index-mapping, or the column with --rename or --exclude-columns, and run again.";
        };
    }

    /** See {@link Transport#leftAWriteBehind}. */
    boolean leftAWriteBehind() {
        return transport.leftAWriteBehind();
    }

    @Override
    public void close() {
        transport.close();
    }
}
