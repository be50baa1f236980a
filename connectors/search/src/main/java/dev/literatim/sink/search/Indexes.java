package dev.literatim.sink.search;

import com.fasterxml.jackson.databind.JsonNode;
import dev.literatim.schema.RetriableException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Makes and describes indexes, and lists and moves aliases. */
record Indexes(Client client) {
    /** A template may have hidden an index, and a restore closes it. */
    private static final String ANY = "ignore_unavailable=true&expand_wildcards=all";

    /** The settings of an index that holds little or nothing. */
    static Map<String, Object> small() {
        Map<String, Object> settings = new TreeMap<>(UnsafeSetting.SAFE);
        settings.putAll(Map.of("number_of_shards", 1, "auto_expand_replicas", "0-1"));
        return settings;
    }

    /** One that exists is left as it is. */
    void create(String index, Object body) {
        try {
            client.call("create the index " + index, "PUT", "/" + Client.escaped(index), body);
        } catch (Client.Rejected e) {
            if (!e.reason.startsWith("resource_already_exists")) {
                throw e;
            }
        }
    }

    void set(String index, Object settings) {
        client.call("change the settings of " + index, "PUT", "/" + Client.escaped(index) + "/_settings", settings);
    }

    /** The indexes that a name or a pattern leads to, each with its aliases. */
    Map<String, Set<String>> behind(String name) {
        Map<String, Set<String>> found = new TreeMap<>();
        client.call("list " + name, "GET", "/" + Client.escaped(name) + "/_alias?" + ANY, null)
                .forEachEntry((index, about) -> found.put(
                        index,
                        about.path("aliases")
                                .propertyStream()
                                .map(Map.Entry::getKey)
                                .collect(Collectors.toSet())));
        return found;
    }

    /** As {@link #behind}, with their settings, and of their mappings all but the fields. */
    Map<String, IndexState> outline(String name) {
        Map<String, IndexState> found = new TreeMap<>();
        get(name, "&filter_path=-*.mappings.properties")
                .forEachEntry((index, about) -> found.put(index, IndexState.of(index, about)));
        return found;
    }

    Optional<IndexState> find(String index) {
        return Optional.ofNullable(get(index, "").get(index)).map(about -> IndexState.of(index, about));
    }

    IndexState describe(String index) {
        return find(index).orElseThrow(() -> new RetriableException("The index " + index + " has been deleted.", null));
    }

    private JsonNode get(String name, String filter) {
        return client.call(
                "describe " + name, "GET", "/" + Client.escaped(name) + "?flat_settings=true&" + ANY + filter, null);
    }

    static Object add(String index, String alias) {
        return Map.of("add", Map.of("index", index, "alias", alias));
    }

    static Object remove(String index, String alias) {
        return Map.of("remove", Map.of("index", index, "alias", alias));
    }

    static Object delete(String index) {
        return Map.of("remove_index", Map.of("index", index));
    }

    /** All or none. */
    void change(List<Object> actions) {
        if (!actions.isEmpty()
                && !client.call("change aliases", "POST", "/_aliases", Map.of("actions", actions))
                        .path("acknowledged")
                        .asBoolean()) {
            throw new RetriableException(
                    "Not every node of the search cluster has confirmed a change of aliases.", null);
        }
    }
}
