package dev.literatim.sink.search;

import dev.literatim.documents.DocumentFormat;
import dev.literatim.keyvalue.CommitRecord;
import dev.literatim.mapping.Shaping;
import dev.literatim.schema.ShapedColumns;
import dev.literatim.schema.TableName;
import dev.literatim.union.Contribution;
import dev.literatim.union.Joining;
import dev.literatim.union.UnionTable;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The other pipelines' indexes of merged tables. Each pipeline keeps its shards in an index of its own, and the table's
 * alias leads to them all. So none writes where another does, and they only have to agree on the shards and the fields.
 * It remembers what it has seen.
 */
final class Peers {
    private final SearchTarget target;
    private final Indexes indexes;
    private final Function<TableName, Set<String>> shards;
    private final Map<TableName, List<Peer>> seen = new HashMap<>();

    /** @param union empty if its pipeline has been removed, or has not yet recorded the index */
    private record Peer(String index, String pipeline, Optional<UnionTable> union) {}

    /** @param shards this pipeline's in a table; none unless that is merged */
    Peers(SearchTarget target, Indexes indexes, Function<TableName, Set<String>> shards) {
        this.target = target;
        this.indexes = indexes;
        this.shards = shards;
    }

    /** The unions may change meanwhile. A table of gaps has the shards of the table that it belongs to. */
    static Peers of(SearchTarget target, Indexes indexes, Collection<Placement.Shared> unions) {
        return new Peers(
                target,
                indexes,
                table -> unions.stream()
                        .map(Placement.Shared::union)
                        .filter(union -> table.equals(union.table().name())
                                || table.equals(Shaping.gapsOf(union.table().name())))
                        .flatMap(union -> union.members().keySet().stream())
                        .filter(shard -> !shard.equals(UnionTable.WHOLE))
                        .collect(Collectors.toSet()));
    }

    /** Those of the indexes behind a table's alias that can stay beside this pipeline's. */
    List<String> staying(TableName table) {
        return fitting(table).map(Peer::index).toList();
    }

    /** Refuses a shard that another pipeline has too, or whose columns do not go with those of another's shards. */
    void admit(Contribution joining, Joining.Context context) {
        TableName table = joining.table().name();
        fitting(table)
                .flatMap(peer -> peer.union().stream())
                .forEach(union -> Joining.join(table, union, joining, null, context));
    }

    private Stream<Peer> fitting(TableName table) {
        Set<String> own = shards.apply(table);
        return own.isEmpty()
                ? Stream.empty()
                : seen.computeIfAbsent(table, this::look).stream().filter(peer -> {
                    Optional<String> common = commonShard(peer, own);
                    if (common.isPresent() && !target.overwrite()) {
                        throw UnionTable.writtenBy(peer.pipeline(), table, common.get());
                    }
                    return common.isEmpty();
                });
    }

    private List<Peer> look(TableName table) {
        return indexes.behind(DocumentFormat.alias(table)).keySet().stream()
                .filter(index -> !target.names().own(index))
                .flatMap(index ->
                        Names.pipelineOf(index)
                                .map(pipeline -> new Peer(index, pipeline, unionOf(pipeline, table)))
                                .stream())
                .filter(peer -> peer.union()
                        .map(union -> ShapedColumns.isMerged(union.table()))
                        .orElseGet(() -> indexes.describe(peer.index())
                                .mappings()
                                .path("properties")
                                .path(ShapedColumns.SHARD_NAME)
                                .path("type")
                                .asText()
                                .equals("keyword")))
                .toList();
    }

    private Optional<UnionTable> unionOf(String pipeline, TableName table) {
        try (ControlIndex control = target.openControlOf(pipeline)) {
            Optional<Placement> placement;
            CommitRecord head = CommitRecord.of(control);
            while ((placement = Placement.at(control, head)).isEmpty()) {
                CommitRecord later = CommitRecord.of(control);
                if (later.changes() == head.changes()) {
                    return Optional.empty();
                }
                head = later;
            }
            return placement.get().shared().stream()
                    .map(Placement.Shared::union)
                    .filter(union -> union.table().name().equals(table))
                    .findAny();
        }
    }

    private Optional<String> commonShard(Peer peer, Set<String> own) {
        Optional<Set<String>> recorded = peer.union()
                .map(union -> union.members().keySet())
                .filter(members -> !members.contains(UnionTable.WHOLE));
        if (recorded.isPresent()) {
            return recorded.get().stream().filter(own::contains).findFirst();
        }
        new Reads(indexes.client()).refresh(peer.index());
        return Optional.ofNullable(indexes.client()
                .call(
                        "search " + peer.index(),
                        "POST",
                        "/" + Client.escaped(peer.index()) + "/_search?allow_partial_search_results=false",
                        Map.of(
                                "size",
                                1,
                                "_source",
                                ShapedColumns.SHARD_NAME,
                                "query",
                                Map.of("terms", Map.of(ShapedColumns.SHARD_NAME, own))))
                .at("/hits/hits/0/_source")
                .path(ShapedColumns.SHARD_NAME)
                .textValue());
    }
}
