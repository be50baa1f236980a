package dev.literatim.follow;

import static java.util.stream.Collectors.joining;

import dev.literatim.catalog.Catalog;
import java.util.List;

/** Finds the foreign keys whose effects the target will not get. */
public final class MissedCascades {
    private static final int MOST_NAMED = 5;

    private MissedCascades() {}

    public static List<String> describe(Catalog catalog, Policy policy) {
        boolean tables = policy.format().holdsTables();
        List<String> keys = catalog.tables().stream()
                .filter(table -> table.definition() != null)
                .flatMap(table -> table.table().foreignKeys().stream()
                        .filter(key ->
                                key.cascades() && !(tables && policy.filter().includes(key.parent())))
                        .map(key -> table.name() + " (from " + key.parent() + ")"))
                .distinct()
                .toList();
        if (keys.isEmpty()) {
            return List.of();
        }
        String named = keys.stream().limit(MOST_NAMED).collect(joining(", "))
                + (keys.size() > MOST_NAMED ? " and " + (keys.size() - MOST_NAMED) + " more" : "");
        return List.of("Foreign keys cascade into " + named
                + ". Only MySQL 9.6 and later log such changes, so from other servers they will be missing: "
                + (tables
                        ? "include the parent tables to get them."
                        : "a stream of events cannot reproduce them, though a SQL target can."));
    }
}
