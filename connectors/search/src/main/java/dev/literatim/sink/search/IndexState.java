package dev.literatim.sink.search;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What the cluster says of one index.
 *
 * @param aliases each one's definition, by its name
 * @param settings flat
 */
record IndexState(String name, JsonNode aliases, JsonNode settings, JsonNode mappings) {
    private static final String HISTORY = "index.history.uuid";

    static IndexState of(String name, JsonNode about) {
        return new IndexState(name, about.path("aliases"), about.path("settings"), about.path("mappings"));
    }

    Set<String> aliasNames() {
        return aliases.propertyStream().map(Map.Entry::getKey).collect(Collectors.toSet());
    }

    /**
     * Changes whenever the index's documents may have been replaced. One that is deleted and then made or restored has
     * a new UUID. One that is restored in place keeps that, and gets a new history.
     */
    String identity() {
        return settings.path("index.uuid").asText() + " "
                + settings.path(HISTORY).asText();
    }

    /** For want of a recorded identity. We always give {@code dynamic}, and an index that a write has made lacks it. */
    boolean looksReplaced() {
        return settings.has(HISTORY) || !mappings.has("dynamic");
    }

    /** False for the index that takes a deleted one's writes. An {@linkplain Indexes#outline outline} cannot tell. */
    boolean hasFields() {
        return mappings.has("properties");
    }

    /** What stops the job when it next uses the index, each with its remedy on a second line. */
    List<String> obstacles() {
        List<String> found = new ArrayList<>();
        if (settings.path("index.verified_before_close").asBoolean()) {
            found.add("The index " + name + " is closed.\nRun POST " + name + "/_open");
        }
        settings.forEachEntry((setting, value) -> {
            if (setting.startsWith("index.blocks.") && value.asBoolean()) {
                found.add("The index " + name + " has the block " + setting + ".\n"
                        + (setting.endsWith("allow_delete") ? "If a disk is full, make room. Then run" : "Run")
                        + " PUT %s/_settings {\"%s\":null}".formatted(name, setting));
            }
        });
        return found;
    }

    List<UnsafeSetting> hazards() {
        return UnsafeSetting.in(settings, mappings);
    }
}
