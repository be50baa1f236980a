package dev.literatim.sink.search;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.literatim.documents.FieldNames;
import dev.literatim.schema.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The aliases and settings that the user has given an index, for the one that takes its place. */
record UserIndexSettings(SearchTarget target, Indexes indexes) {
    /** What the cluster sets by itself, what tells of one index's own past, and the limit that we compute. */
    private static final Pattern NOT_CARRIED = Pattern.compile(
            "index\\.(uuid|creation_date.*|provided_name|version\\..*|history\\..*|resize\\..*|shrink\\..*|blocks\\..*|verified_.*"
                    + "|routing\\.allocation\\.initial_recovery\\..*|lifecycle\\.indexing_complete|remote_store\\..*|mapping\\.total_fields\\.limit)");

    /** Adds the settings of the index in service to the body of a new one. Those that the body has win. */
    void withSettings(IndexState serving, ObjectNode body) {
        body.withObjectProperty("settings").setAll(settings(serving, body));
    }

    private ObjectNode settings(IndexState index, ObjectNode body) {
        ObjectNode given = IndexBody.settings(body);
        ObjectNode carried = Client.JSON.createObjectNode();
        index.settings().forEachEntry((name, value) -> {
            if (!NOT_CARRIED.matcher(name).matches()
                    && !given.has(name)
                    && UnsafeSetting.ofSetting(name, value)
                            .filter(target::refuses)
                            .isEmpty()) {
                carried.set(name, value);
            }
        });
        return carried;
    }

    /**
     * Gives the new index the settings that were changed while it was filled, and returns the actions that move the
     * user's aliases to it.
     *
     * @param body what the user's option gives the new index
     * @param own the alias that is the table's name
     */
    List<Object> moving(String from, String to, ObjectNode body, String own) {
        IndexState old = indexes.describe(from);
        IndexState fresh = indexes.describe(to);
        ObjectNode changed = settings(old, body);
        changed.properties()
                .removeIf(one -> one.getValue().equals(fresh.settings().path(one.getKey())));
        // The others can be given only to an index that is being made.
        changed.properties()
                .removeIf(
                        one -> one.getKey()
                                .matches(
                                        "index\\.(number_of_(routing_)?shards|sort\\..*|analysis\\..*|codec|replication\\.type)"));
        if (!changed.isEmpty()) {
            indexes.set(to, changed);
        }
        List<Object> actions = new ArrayList<>();
        old.aliasNames().stream()
                .filter(alias -> !alias.equals(own) && !Names.ofAnyPipeline(alias))
                .forEach(alias -> actions.add(Indexes.remove(from, alias)));
        additions(old, fresh, own, alias -> true).forEach(add -> actions.add(Map.of("add", add)));
        return actions;
    }

    /**
     * The actions that lead to this index the user's aliases that all the other pipelines' indexes have. Any other
     * alias is meant for a part of the table.
     */
    List<Object> sharing(List<String> peers, String to, String own) {
        List<IndexState> others = peers.stream().map(indexes::describe).toList();
        Predicate<String> common =
                alias -> others.stream().allMatch(other -> other.aliasNames().contains(alias));
        return others.stream()
                .limit(1)
                .flatMap(model -> additions(model, indexes.describe(to), own, common).stream())
                .<Object>map(add -> Map.of("add", add.without("is_write_index")))
                .toList();
    }

    private static List<ObjectNode> additions(IndexState old, IndexState fresh, String own, Predicate<String> wanted) {
        List<ObjectNode> additions = new ArrayList<>();
        old.aliases().forEachEntry((alias, definition) -> {
            if (wanted.test(alias) && !Names.ofAnyPipeline(alias) && !(alias.equals(own) && definition.isEmpty())) {
                requireFields(alias, definition.path("filter"), old.mappings(), fresh.mappings());
                ObjectNode add = definition.deepCopy();
                additions.add(add.put("index", fresh.name()).put("alias", alias));
            }
        });
        return additions;
    }

    /** Refuses before the copy what {@link #moving} would refuse after it. */
    static void requireAliasesFit(IndexState serving, ObjectNode body) {
        serving.aliases()
                .forEachEntry((alias, definition) ->
                        requireFields(alias, definition.path("filter"), serving.mappings(), body.path("mappings")));
    }

    /** The cluster spells a dotted name as objects within objects, and we spell it whole. */
    private static Stream<String> fields(JsonNode mappings) {
        return mappings.path("properties")
                .propertyStream()
                .flatMap(field -> field.getValue().has("properties")
                        ? fields(field.getValue()).map(inner -> field.getKey() + "." + inner)
                        : Stream.of(FieldNames.path(field.getKey())));
    }

    // A filter that excludes by a missing field lets every document through.
    private static void requireFields(String alias, JsonNode filter, JsonNode old, JsonNode fresh) {
        List<String> kept = fields(fresh).toList();
        Stream.concat(fields(old), old.path("properties").propertyStream().map(Map.Entry::getKey))
                .forEach(field -> {
                    if (kept.stream().noneMatch(one -> one.equals(field) || one.startsWith(field + "."))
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
