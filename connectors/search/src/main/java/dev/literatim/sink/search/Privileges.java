package dev.literatim.sink.search;

import static java.net.HttpURLConnection.HTTP_FORBIDDEN;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.literatim.schema.RetriableException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Finds out what the account may not do. OpenSearch cannot be asked that, so each kind of request is tried on an index
 * that does not exist, in a form that must fail. Both servers look at the privilege first.
 */
final class Privileges {
    private final Client client;
    private final String absent;
    private final List<String> denials = new ArrayList<>();

    Privileges(Client client, Names names) {
        this.client = client;
        absent = names.prefix() + "absent";
    }

    /** The messages of the requests that were denied. */
    List<String> missing(List<String> aliases) {
        String path = "/" + Client.escaped(absent);
        attempt("create an index", "PUT", path, "{\"settings\":{\"number_of_shards\":0}}");
        attempt("add fields", "PUT", path + "/_mapping", "{\"properties\":{}}");
        attempt("delete an index", "DELETE", path, "");
        attempt("refresh an index", "POST", path + "/_refresh", "");
        attempt("search", "POST", path + "/_search", "{}");
        attempt("give documents by their ids", "POST", path + "/_mget", "{\"ids\":[\"1\"]}");
        attempt("go on with a search", "POST", "/_search/scroll", "{\"scroll_id\":\"none\"}");
        attempt(
                "take documents",
                "POST",
                "/_bulk?require_alias=true",
                "{\"index\":{\"_index\":\"%1$s\",\"_id\":\"1\"}}\n{}\n{\"delete\":{\"_index\":\"%1$s\",\"_id\":\"1\"}}\n"
                        .formatted(absent));
        if (!aliases.isEmpty()) {
            attempt(
                    "add the tables' aliases",
                    "POST",
                    "/_aliases",
                    Client.JSON
                            .valueToTree(Map.of(
                                    "actions",
                                    aliases.stream()
                                            .map(alias -> Indexes.add(absent, alias))
                                            .toList()))
                            .toString());
        }
        return denials;
    }

    private void attempt(String purpose, String method, String path, String body) {
        try {
            for (JsonNode error : client.tree(client.send(purpose, method, path, body.getBytes(UTF_8)))
                    .findValues("error")) {
                if (error.path("type").asText().equals("security_exception")) {
                    throw client.failure(purpose, HTTP_FORBIDDEN, Client.reason(error));
                }
            }
        } catch (Client.Rejected e) {
            // Elasticsearch denies anyone a search that it cannot identify, and asks no privilege to go on with one.
            if (e.status == HTTP_FORBIDDEN && !e.reason.contains("Cannot parse scroll id")) {
                denials.add(String.valueOf(e.getMessage()));
            }
        } catch (RetriableException e) {
            // It was meant to fail, and a cluster that is out of reach has been reported.
        }
    }
}
