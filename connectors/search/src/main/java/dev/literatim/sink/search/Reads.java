package dev.literatim.sink.search;

import com.fasterxml.jackson.databind.JsonNode;
import dev.literatim.documents.Document;
import dev.literatim.schema.RetriableException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** Reads documents so that every acknowledged write shows, and as it was written. Threads may share one. */
final class Reads {
    /** OpenSearch sets bit 27 of its version ids. Search pipelines came in 2.9. */
    private static final long FIRST_WITH_SEARCH_PIPELINES = (1 << 27) + 2_09_00_00;

    private static final int PAGE = 500;

    private final Client client;
    private final Map<String, Parameters> known = new ConcurrentHashMap<>();

    /** The ends of queries. Elasticsearch refuses {@code _primary} and {@code search_pipeline}, and needs neither. */
    private record Parameters(String ofGet, String ofSearch) {}

    Reads(Client client) {
        this.client = client;
    }

    private Parameters parameters(String index) {
        Parameters parameters = known.get(index);
        if (parameters != null) {
            return parameters;
        }
        for (IndexState state : new Indexes(client).outline(index).values()) {
            JsonNode settings = state.settings();
            // Under segment replication a write or a refresh reaches only the primary, and replicas follow later.
            String shards = settings.path("index.replication.type").asText().equalsIgnoreCase("segment")
                    ? "&preference=_primary"
                    : "";
            boolean piped = settings.path("index.version.created").asLong() >= FIRST_WITH_SEARCH_PIPELINES;
            String size = "&size="
                    + Math.min(PAGE, settings.path("index.max_result_window").asInt(PAGE));
            known.put(index, new Parameters(shards, size + shards + (piped ? "&search_pipeline=_none" : "")));
        }
        return known.getOrDefault(index, new Parameters("", "&size=" + PAGE));
    }

    /** The path of a read by id, which needs no refresh. */
    String byId(String index, String endpoint) {
        return "/" + Client.escaped(index) + endpoint + "?realtime=true"
                + parameters(index).ofGet();
    }

    void refresh(String index) {
        // An index that has gone is for the search to report, as an outage.
        String path = "/" + Client.escaped(index) + "/_refresh?ignore_unavailable=true";
        if (client.call("refresh " + index, "POST", path, null)
                        .at("/_shards/failed")
                        .asInt()
                > 0) {
            throw new RetriableException("The search cluster could not refresh every shard of " + index + ".", null);
        }
    }

    /** The index must have been refreshed. */
    Scroll open(String index, Map<String, Object> request, Duration betweenPages) {
        return new Scroll(client, index, parameters(index).ofSearch(), request, betweenPages);
    }

    void each(String index, Map<String, Object> request, Consumer<Map<String, Document>> pages) {
        try (Scroll scroll = open(index, request, Duration.ofMinutes(10))) {
            scroll.pages(pages);
        }
    }
}
