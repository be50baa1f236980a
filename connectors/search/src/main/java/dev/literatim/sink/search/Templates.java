package dev.literatim.sink.search;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.net.HttpURLConnection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds what a cluster's index templates would give a new index. */
final class Templates {
    private final Client client;
    private @Nullable JsonNode legacy;

    Templates(Client client) {
        this.client = client;
    }

    /** With {@code settings} and {@code mappings}, as in the body that creates an index. */
    ObjectNode of(String index) {
        JsonNode composed = client.call(
                        "apply its templates",
                        "POST",
                        "/_index_template/_simulate_index/" + Client.escaped(index),
                        null)
                .path("template");
        return composed instanceof ObjectNode template ? template : ofLegacy(index);
    }

    /** Why the cluster would not make an index of this body, if it would not. Nothing is stored. */
    Optional<String> objection(String index, ObjectNode body) {
        try {
            client.call(
                    "try out a mapping",
                    "POST",
                    "/_index_template/_simulate",
                    Map.of("index_patterns", List.of(index), "priority", Integer.MAX_VALUE, "template", body));
            return Optional.empty();
        } catch (Client.Rejected e) {
            if (e.status != HttpURLConnection.HTTP_BAD_REQUEST) {
                throw e;
            }
            return Optional.of(e.reason);
        }
    }

    /** These apply only where no composable template does, and the cluster does not simulate them. */
    private ObjectNode ofLegacy(String index) {
        if (legacy == null) {
            legacy = client.call("list its templates", "GET", "/_template", null);
        }
        ObjectNode merged = Client.JSON.createObjectNode();
        legacy.valueStream()
                .filter(template ->
                        template.path("index_patterns").valueStream().anyMatch(glob -> matches(glob.asText(), index)))
                .sorted(Comparator.comparingInt(
                        template -> template.path("order").asInt()))
                .forEach(template -> {
                    merged.withObjectProperty("settings").setAll(IndexBody.flat(template.path("settings")));
                    template.path("mappings").forEachEntry(merged.withObjectProperty("mappings")::set);
                });
        return merged;
    }

    private static boolean matches(String glob, String name) {
        return name.matches(Stream.of(glob.split("\\*", -1)).map(Pattern::quote).collect(joining(".*")));
    }
}
