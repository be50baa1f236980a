package dev.literatim.search;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.literatim.Rig;
import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.SearchServer;
import dev.literatim.testbed.TcpProxy;
import dev.literatim.testbed.Wait;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A pipeline into one of the shared search servers. */
public final class Search implements AutoCloseable {
    private static final Map<SearchServer.Kind, SearchServer> SERVERS = new HashMap<>();

    /** Gives the documents of the table that {@link Rig#fill} makes. */
    static final String T = "SELECT id, JSON_OBJECT('id', id, 'v', v) FROM t";

    static final String CONTROL = "literatim~@DB@~control";

    public final Rig rig;
    final SearchServer server;

    /** The end of a search's query. */
    String preference = "";

    public Search() {
        this(SearchServer.Kind.OPENSEARCH);
    }

    Search(SearchServer.Kind kind) {
        this(shared(kind), Rig.toJson(Flavor.MYSQL84));
    }

    Search(SearchServer server, Rig rig) {
        this.server = server;
        this.rig = rig;
        rig.targetUrl = server.url();
    }

    static SearchServer shared(SearchServer.Kind kind) {
        return SERVERS.computeIfAbsent(kind, SearchServer::new);
    }

    /** The index behind a table's alias. */
    String indexOf(String table) {
        return send("GET", "/@DB@." + table + "/_alias", "").fieldNames().next();
    }

    public JsonNode send(String method, String path, String json) {
        return server.rest().send(method, rig.named(path), rig.named(json));
    }

    public TcpProxy proxy() {
        TcpProxy proxy = new TcpProxy(server.port());
        rig.targetUrl = server.url().replace(":" + server.port(), ":" + proxy.port());
        return proxy;
    }

    /** By id. */
    Map<String, JsonNode> find(String table, String query) {
        send("POST", "/@DB@." + table + "/_refresh", "");
        Map<String, JsonNode> found = new TreeMap<>();
        send("POST", "/@DB@." + table + "/_search?size=10000" + preference, query)
                .at("/hits/hits")
                .forEach(hit -> found.put(hit.get("_id").asText(), hit.get("_source")));
        return found;
    }

    /** Also beyond the 10,000 that one search gives. */
    public List<JsonNode> scroll(String table) {
        send("POST", "/@DB@." + table + "/_refresh", "");
        List<JsonNode> all = new ArrayList<>();
        JsonNode page = send("POST", "/@DB@." + table + "/_search?size=10000&scroll=1m", "{}");
        while (!page.at("/hits/hits").isEmpty()) {
            page.at("/hits/hits").forEach(hit -> all.add(hit.get("_source")));
            page = send("POST", "/_search/scroll", "{\"scroll\":\"1m\",\"scroll_id\":" + page.get("_scroll_id") + "}");
        }
        send("DELETE", "/_search/scroll", "{\"scroll_id\":" + page.get("_scroll_id") + "}");
        return all;
    }

    public Map<String, JsonNode> documents(String table) {
        return find(table, "{}");
    }

    /** The query gives each id and its document, as the source's own JSON functions make it. */
    Map<String, JsonNode> expected(String query) {
        Map<String, JsonNode> rows = new TreeMap<>();
        rig.source
                .rows("USE " + rig.database + "; SET group_concat_max_len = 1000000; " + query)
                .forEach(row -> rows.put(row.get(0), Rig.json(row.get(1))));
        return rows;
    }

    boolean holds(String table, String query) {
        return normal(documents(table)).equals(expected(query));
    }

    void assertHolds(String table, String query) {
        assertThat(normal(documents(table))).isEqualTo(expected(query));
    }

    private static Map<String, JsonNode> normal(Map<String, JsonNode> documents) {
        documents.replaceAll((id, document) -> ((ObjectNode) Rig.json(document.toString())).without("literatim_ties"));
        return documents;
    }

    List<String> ownIndexes() {
        return send("GET", "/literatim~@DB@~*/_alias?expand_wildcards=all", "")
                .propertyStream()
                .map(Map.Entry::getKey)
                .toList();
    }

    @Override
    public void close() {
        rig.close();
        // The job's last request may still be making or deleting one.
        Wait.until("its indexes are gone", () -> {
            ownIndexes().forEach(index -> send("DELETE", "/" + index, ""));
            return ownIndexes().isEmpty();
        });
    }
}
