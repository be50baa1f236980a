package dev.literatim.keyvalue;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.JsonNode;
import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.CatalogChange;
import dev.literatim.catalog.Progress;
import dev.literatim.catalog.Scope;
import dev.literatim.catalog.StateJson;
import dev.literatim.catalog.TableState;
import dev.literatim.connector.CommandInbox;
import dev.literatim.schema.TableName;
import java.util.Comparator;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The record whose replacement is a commit.
 *
 * @param progress null until the first commit
 * @param spools for each open copy, how many parts its spool has
 * @param unfinished a change that is decided, and whose steps may not all have been taken
 * @param changes how many changes to the catalog have been finished
 * @param clock the last time that has been given to a version in a history, or 0
 */
public record CommitRecord(
        int version,
        @Nullable Progress progress,
        Scope scope,
        Map<Long, Long> spools,
        @Nullable CatalogChange unfinished,
        long changes,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) long clock) {
    public static final String KEY = "head";

    /** For a pipeline that has never had a history. */
    public CommitRecord(
            int version,
            @Nullable Progress progress,
            Scope scope,
            Map<Long, Long> spools,
            @Nullable CatalogChange unfinished,
            long changes) {
        this(version, progress, scope, spools, unfinished, changes, 0);
    }

    public static CommitRecord of(KeyValueStore store) {
        return store.get(KEY)
                .map(json -> {
                    StateJson.requireReadable(
                            StateJson.read(json, JsonNode.class).path("version").asInt(), "The pipeline");
                    return StateJson.read(json, CommitRecord.class);
                })
                .orElse(new CommitRecord(StateJson.VERSION, null, Scope.UNKNOWN, Map.of(), null, 0));
    }

    /** Each table has a record of its own, so that DDL rewrites only that. */
    public Catalog catalog(KeyValueStore store) {
        Catalog catalog = new Catalog(
                scope,
                store.list(RecordKeys.TABLES, TableState.class).stream()
                        .sorted(Comparator.comparingLong(TableState::id))
                        .toList());
        if (unfinished != null) {
            catalog.apply(unfinished);
        }
        return catalog;
    }

    /** The source's tables for which a new copy has been asked and not yet begun. */
    public Set<TableName> requested(KeyValueStore store) {
        return progress == null
                ? Set.of()
                : new KeyValueCommandInbox(store)
                        .requestsAfter(progress.lastRequest()).stream()
                                .map(CommandInbox.Request::table)
                                .collect(Collectors.toSet());
    }
}
