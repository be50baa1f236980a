package dev.literatim.sink.search;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.literatim.schema.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** The aliases and settings that the user has given an index, for the one that takes its place. */
record Carried(Client client, Names names) {
    /** What the cluster sets by itself, what tells of one index's own past, and the limit that we compute. */
    private static final Pattern NOT_CARRIED = Pattern.compile(
            "index\\.(uuid|creation_date.*|provided_name|version\\..*|history\\..*|resize\\..*|shrink\\..*|blocks\\..*|verified_.*"
                    + "|routing\\.allocation\\.initial_recovery\\..*|lifecycle\\.indexing_complete|remote_store\\..*|mapping\\.total_fields\\.limit)");

    private JsonNode about(String index) {
        return client.call("read the index " + index, "GET", "/" + Client.escaped(index) + "?flat_settings=true", null)
                .path(index);
    }

    /** Adds the settings of the index in service to the body of a new one. Those that the body has win. */
    ObjectNode withSettings(String serving, ObjectNode body) {
        body.withObjectProperty("settings").setAll(settings(about(serving), body));
        return body;
    }

    private static ObjectNode settings(JsonNode index, ObjectNode body) {
        List<String> given = new ArrayList<>();
        flatten("", body.path("settings"), given);
        ObjectNode carried = Client.JSON.createObjectNode();
        index.path("settings").forEachEntry((name, value) -> {
            if (!NOT_CARRIED.matcher(name).matches() && !given.contains(name)) {
                carried.set(name, value);
            }
        });
        return carried;
    }

    private static void flatten(String path, JsonNode settings, List<String> found) {
        if (settings.isObject()) {
            settings.forEachEntry((name, value) -> flatten(path.isEmpty() ? name : path + "." + name, value, found));
        } else {
            found.add(path.startsWith("index.") ? path : "index." + path);
        }
    }

    /**
     * Gives the new index the settings that were changed while it was filled, and returns the actions that move the
     * user's aliases to it.
     *
     * @param body what the user's option gives the new index
     * @param own the alias that is the table's name
     */
    List<Object> moving(String from, String to, ObjectNode body, String own) {
        JsonNode old = about(from);
        JsonNode fresh = about(to);
        ObjectNode changed = settings(old, body);
        changed.properties()
                .removeIf(one -> one.getValue().equals(fresh.path("settings").path(one.getKey())));
        // The others can be given only to an index that is being made.
        changed.properties()
                .removeIf(one ->
                        one.getKey().matches("index\\.(number_of_(routing_)?shards|sort\\..*|analysis\\..*|codec)"));
        if (!changed.isEmpty()) {
            client.call(
                    "give " + to + " the settings of " + from, "PUT", "/" + Client.escaped(to) + "/_settings", changed);
        }
        List<Object> actions = new ArrayList<>();
        old.path("aliases").forEachEntry((alias, definition) -> {
            if (!alias.equals(own) && !alias.startsWith(names.prefix())) {
                actions.add(Indexes.remove(from, alias));
            }
            if (!alias.startsWith(names.prefix()) && !(alias.equals(own) && definition.isEmpty())) {
                requireFields(alias, definition.path("filter"), old, fresh);
                ObjectNode add = definition.deepCopy();
                actions.add(Map.of("add", add.put("index", to).put("alias", alias)));
            }
        });
        return actions;
    }

    /** Refuses before the copy what {@link #moving} would refuse after it. */
    void requireAliasesFit(String serving, ObjectNode body) {
        JsonNode old = about(serving);
        old.path("aliases")
                .forEachEntry((alias, definition) -> requireFields(alias, definition.path("filter"), old, body));
    }

    // A filter that excludes by a missing field lets every document through.
    private static void requireFields(String alias, JsonNode filter, JsonNode old, JsonNode fresh) {
        old.path("mappings").path("properties").fieldNames().forEachRemaining(field -> {
            if (!fresh.path("mappings").path("properties").has(field)
                    && Pattern.compile("[\"\\s(]" + Pattern.quote(field) + "[\".:]")
                            .matcher(filter.toString())
                            .find()) {
                throw new Refusal(
                        "The alias %s filters by the field %s, which its table's new index lacks.%nRemove the alias or change its filter, and run again. The old index is as it was."
                                .formatted(alias, field));
            }
        });
    }
}
