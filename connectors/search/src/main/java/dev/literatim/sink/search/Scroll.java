package dev.literatim.sink.search;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.literatim.documents.Document;
import dev.literatim.mapping.Share;
import dev.literatim.schema.RetriableException;
import dev.literatim.schema.ShapedColumns;
import java.net.HttpURLConnection;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** All the documents that matched a query when it was opened, a page at a time, or else an outage. */
final class Scroll implements AutoCloseable {
    static final Map<String, Object> ALL = Map.of("query", Map.of("match_all", Map.of()));

    /** The request for one source table's documents. */
    static Map<String, Object> of(Share share) {
        return share.isWhole() ? ALL : Map.of("query", Map.of("term", Map.of(ShapedColumns.SHARD_NAME, share.shard())));
    }

    /** The request for the open versions of one source table in its history. */
    static Map<String, Object> openVersionsOf(Share share) {
        return Map.of(
                "query",
                Map.of(
                        "bool",
                        Map.of(
                                "filter",
                                requireNonNull(of(share).get("query")),
                                "must_not",
                                Map.of("exists", Map.of("field", ShapedColumns.VALID_TO.name())))));
    }

    /** The request for a time from this one on. The index keeps milliseconds, so a few earlier ones match too. */
    static Map<String, Object> since(String field, long epochMicros) {
        return Map.of(
                "query", Map.of("range", Map.of(field, Map.of("gte", epochMicros / 1000, "format", "epoch_millis"))));
    }

    private final Client client;
    private final String purpose;
    private final String keptFor;
    private String id = "";
    private long left;
    private List<String> hits;

    /** The parameters end the query, and give the size of a page. */
    Scroll(Client client, String index, String parameters, Map<String, Object> request, Duration betweenPages) {
        this.client = client;
        purpose = "search " + index;
        keptFor = betweenPages.toSeconds() + "s";
        Document found = ask(
                "/" + Client.escaped(index) + "/_search?allow_partial_search_results=false&sort=_doc&scroll=" + keptFor
                        + parameters,
                request);
        left = Long.parseLong(Document.parse(found.get("total")).get("value"));
        hits = Document.items(found.get("hits"));
    }

    private Document ask(String path, Map<String, Object> request) {
        Document answer;
        try {
            answer = Document.parse(client.text(purpose, "POST", path, request));
        } catch (Client.Rejected e) {
            throw e.status == HttpURLConnection.HTTP_NOT_FOUND
                    ? new RetriableException(String.valueOf(e.getMessage()), null)
                    : e;
        }
        id = Document.text(answer.get("_scroll_id"));
        JsonNode shards = client.tree(answer.get("_shards"));
        if (shards.path("successful").asInt() < shards.path("total").asInt()
                || shards.path("failed").asInt() > 0
                || answer.get("timed_out").equals("true")) {
            throw incomplete();
        }
        return Document.parse(answer.get("hits"));
    }

    private RetriableException incomplete() {
        return new RetriableException("The search cluster left documents out when asked to " + purpose + ".", null);
    }

    /** Each page maps ids to documents. */
    public void pages(Consumer<Map<String, Document>> visitor) {
        while (true) {
            if (hits.isEmpty() && left > 0) {
                throw incomplete();
            }
            left -= hits.size();
            visit(visitor);
            if (left <= 0) {
                return;
            }
            hits = Document.items(ask("/_search/scroll", Map.of("scroll", keptFor, "scroll_id", id))
                    .get("hits"));
        }
    }

    private void visit(Consumer<Map<String, Document>> visitor) {
        Map<String, Document> page = new LinkedHashMap<>();
        for (String item : hits) {
            Document hit = Document.parse(item);
            String key = Document.text(hit.get("_id"));
            // Someone who writes with a routing of their own can put an id into a second shard.
            if (page.containsKey(key)) {
                visitor.accept(page);
                page = new LinkedHashMap<>();
            }
            page.put(key, Document.parse(hit.get("_source")));
        }
        hits = List.of();
        visitor.accept(page);
    }

    @Override
    public void close() {
        try {
            client.call("end a search", "DELETE", "/_search/scroll", Map.of("scroll_id", id));
        } catch (Client.Rejected | RetriableException e) {
            // It lapses by itself.
        }
    }
}
