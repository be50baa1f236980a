package dev.literatim.sink.search;

import dev.literatim.keyvalue.CommitRecord;
import dev.literatim.keyvalue.KeyValueStore;
import dev.literatim.schema.TableName;
import java.util.List;
import java.util.Map;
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
record Placement(List<Live> live, Map<Long, String> building) {
    static final String KEYS = "indexes/";

    record Live(TableName table, String index) {}

    /** Empty if a later head has replaced this one. */
    static Optional<Placement> at(KeyValueStore store, CommitRecord head) {
        return head.changes() == 0
                ? Optional.of(new Placement(List.of(), Map.of()))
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
