package dev.literatim.mapping;

import dev.literatim.schema.Refusal;
import dev.literatim.schema.TableName;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Refuses two of the source's tables whose rows would meet in the target. */
public final class TakenNames {
    private final Mapping mapping;

    /** For each name in the target, the source's table that last had it: as a whole under "", or else by shard. */
    private final Map<TableName, Map<String, TableName>> takers = new HashMap<>();

    public TakenNames(Mapping mapping) {
        this.mapping = mapping;
    }

    /** The predicate tells whether a table that took a name earlier still has it. */
    public void take(TableName table, Predicate<TableName> present) {

        String shard = Objects.requireNonNullElse(mapping.naming().shard(table), "");
        mapping.placesOf(table, mapping.shaping().hasHistory(table))
                .forEach(inTarget -> take(table, inTarget, shard, present));
    }

    private void take(TableName table, TableName inTarget, String shard, Predicate<TableName> present) {
        Map<String, TableName> parts = takers.computeIfAbsent(inTarget, unused -> new HashMap<>());
        Predicate<TableName> rival = other -> !other.equals(table) && present.test(other);
        TableName sameShard = shard.isEmpty() ? null : parts.get(shard);
        if (sameShard != null && rival.test(sameShard)) {
            throw new Refusal(
                            "%s and %s would both be the shard '%s' of %s.%nPut {db} and {table} into --shard-name, as in --shard-name 'eu/{db}.{table}'."
                                    .formatted(sameShard, table, shard, inTarget))
                    .aboutPipeline();
        }
        (shard.isEmpty() ? parts.values().stream() : Stream.ofNullable(parts.get("")))
                .filter(rival)
                .findFirst()
                .ifPresent(other -> {
                    throw new Refusal(
                                    "%s and %s would both be %s in the target.%nGive one another name with --rename, or leave it out with --exclude."
                                            .formatted(other, table, inTarget))
                            .aboutPipeline();
                });
        parts.put(shard, table);
    }
}
