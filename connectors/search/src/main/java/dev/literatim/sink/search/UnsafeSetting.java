package dev.literatim.sink.search;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * A setting or mapping under which an index may not hold the documents as they were written, or not find them.
 *
 * @param harm reads on from "which"
 */
record UnsafeSetting(Kind kind, String name, String value, String harm) {
    static final String DURABILITY = "index.translog.durability";
    static final String NO_PIPELINE = "_none";

    /** What a setting that can be changed must be. */
    static final Map<String, String> SAFE =
            Map.of(DURABILITY, "request", "index.default_pipeline", NO_PIPELINE, "index.final_pipeline", NO_PIPELINE);

    static final String TRUST = "If that ingest pipeline only adds fields, pass --trust-ingest-pipelines.";

    private static final String REWRITES = "keeps another document than the one that was written";

    enum Kind {
        TRANSLOG,
        PIPELINE,
        /** It stays for the life of the index. */
        STATIC
    }

    /** The settings are flat. */
    static List<UnsafeSetting> in(JsonNode settings, JsonNode mappings) {
        List<UnsafeSetting> found = new ArrayList<>();
        settings.forEachEntry((name, value) -> ofSetting(name, value).ifPresent(found::add));
        JsonNode source = mappings.path("_source");
        if (!source.path("enabled").asBoolean(true)
                || !source.path("mode").asText("stored").equalsIgnoreCase("stored")
                || names(source.path("includes"))
                || names(source.path("excludes"))) {
            found.add(new UnsafeSetting(Kind.STATIC, "_source", source.toString(), REWRITES));
        }
        if (!mappings.path("enabled").asBoolean(true)) {
            found.add(new UnsafeSetting(
                    Kind.STATIC, "mappings.enabled", "false", "lets no search find a document by its fields"));
        }
        if (mappings.at("/_routing/required").asBoolean()) {
            found.add(new UnsafeSetting(Kind.STATIC, "_routing.required", "true", "takes no document by its id alone"));
        }
        if (mappings.at("/_data_stream_timestamp/enabled").asBoolean()) {
            found.add(new UnsafeSetting(Kind.STATIC, "data_stream", "{}", "takes no updates"));
        }
        return found;
    }

    private static boolean names(JsonNode fields) {
        return fields.isTextual() || !fields.isEmpty();
    }

    static Optional<UnsafeSetting> ofSetting(String name, JsonNode given) {
        String value = given.asText();
        Optional<UnsafeSetting> hazard = Optional.ofNullable(
                switch (name) {
                    case DURABILITY ->
                        new UnsafeSetting(Kind.TRANSLOG, name, value, "loses acknowledged writes when a node crashes");
                    case "index.default_pipeline", "index.final_pipeline" ->
                        new UnsafeSetting(Kind.PIPELINE, name, value, "may change or drop documents");
                    case "index.mode", "index.mapping.source.mode", "index.derived_source.enabled" ->
                        new UnsafeSetting(Kind.STATIC, name, value, REWRITES);
                    case "index.append_only.enabled" -> new UnsafeSetting(Kind.STATIC, name, value, "takes no updates");
                    default -> null;
                });
        return hazard.filter(one -> !given.isNull() && !one.harmless());
    }

    private boolean harmless() {
        return switch (kind) {
            case TRANSLOG -> value.equalsIgnoreCase(SAFE.get(name));
            case PIPELINE -> value.equals(NO_PIPELINE);
            case STATIC -> Set.of("standard", "lookup", "stored", "false").contains(value.toLowerCase(Locale.ROOT));
        };
    }

    String refusalOfNewIndex(String table) {
        return "A new index of " + table + " would have " + this + ".\n"
                + (kind == Kind.PIPELINE ? TRUST + " Otherwise take" : "Take")
                + " it out of --index-mapping. If it comes from an index template, add one of higher priority: PUT _index_template/literatim {\"index_patterns\":[\"literatim~*\"],\"priority\":1000}";
    }

    @Override
    public String toString() {
        return name + " = " + value + ", which " + harm;
    }
}
