package dev.literatim.sink.search;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.literatim.keyvalue.CommitRecord;
import dev.literatim.keyvalue.KeyValueStore;
import dev.literatim.schema.TableName;
import dev.literatim.union.UnionTable;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Which index holds which table. It is stored under the number of the catalog's changes, so it takes effect with the
 * head.
 *
 * @param building by table id, the indexes that copies are filling
 */
record Placement(
        List<Live> live,
        Map<Long, String> building,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<Shared> shared) {
    Placement {
        shared = Objects.requireNonNullElse(shared, List.of());
    }

    /**
     * What an index of merged shards, or one with deleted rows, has been made from.
     *
     * @param choices the user's mappings for it
     */
    record Shared(UnionTable union, String choices) {}

    static final String KEYS = "indexes/";

    record Live(TableName table, String index) {}

    /** Empty if a later head has replaced this one. */
    static Optional<Placement> at(KeyValueStore store, CommitRecord head) {
        return head.changes() == 0
                ? Optional.of(new Placement(List.of(), Map.of(), List.of()))
                : store.get(KEYS + head.changes(), Placement.class);
    }

    Set<String> indexes() {
        return Stream.concat(live.stream().map(Live::index), building.values().stream())
                .collect(Collectors.toSet());
    }

    Map<TableName, String> byName() {
        return live.stream().collect(Collectors.toMap(Live::table, Live::index));
    }
}
