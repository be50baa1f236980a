package dev.literatim.sink.search;

import static java.util.Objects.requireNonNull;

import dev.literatim.documents.DocumentFormat;
import dev.literatim.keyvalue.CommitRecord;
import dev.literatim.mapping.Shaping;
import dev.literatim.schema.ShapedColumns;
import dev.literatim.schema.TableName;
import dev.literatim.union.Contribution;
import dev.literatim.union.Joining;
import dev.literatim.union.UnionTable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * The other pipelines' indexes of merged tables. Each pipeline keeps its shards in an index of its own, and the table's
 * alias leads to them all. So none writes where another does, and they only have to agree on the shards and the fields.
 * It remembers what it has read of each index.
 */
final class Peers {
    private static final Duration POLL = Duration.ofMillis(100);
    private static final int POLLS_FOR_A_RECORD = 50;

    private final SearchTarget target;
    private final Indexes indexes;
    private final Function<TableName, Set<String>> shards;
    private final Map<String, Optional<Peer>> seen = new HashMap<>();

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

    /**
     * The indexes behind a table's alias, as one listing has them. Another pipeline may add its own at any moment.
     *
     * @param staying the peers' that can stay beside this pipeline's
     * @param overwritten the peers' that have one of its shards
     * @param others its own, and those of no peer
     */
    record Listing(List<String> staying, List<String> overwritten, List<String> others) {}

    Listing behind(TableName table) {
        Listing listing = new Listing(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
        Set<String> own = shards.apply(table);
        for (String index : indexes.behind(DocumentFormat.alias(table)).keySet()) {
            Optional<Peer> peer =
                    own.isEmpty() ? Optional.empty() : seen.computeIfAbsent(index, unused -> read(index, table));
            Optional<String> common = peer.flatMap(other -> commonShard(other, own));
            if (common.isPresent() && !target.overwrite()) {
                throw UnionTable.writtenBy(peer.orElseThrow().pipeline(), table, common.get());
            }
            (peer.isEmpty() ? listing.others : common.isEmpty() ? listing.staying : listing.overwritten).add(index);
        }
        return listing;
    }

    /** Refuses a shard that another pipeline has too, or whose columns do not go with those of another's shards. */
    void admit(Contribution joining, Joining.Context context) {
        TableName table = joining.table().name();
        behind(table).staying().stream()
                .flatMap(index -> requireNonNull(seen.get(index)).flatMap(Peer::union).stream())
                .forEach(union -> Joining.join(table, union, joining, null, context));
    }

    private Optional<Peer> read(String index, TableName table) {
        return Names.pipelineOf(index)
                .filter(unused -> !target.names().own(index))
                .map(pipeline -> new Peer(index, pipeline, unionOf(pipeline, table)))
                .filter(peer -> peer.union()
                        .map(union -> ShapedColumns.isMerged(union.table()))
                        .orElseGet(() -> indexes.describe(index)
                                .mappings()
                                .path("properties")
                                .path(ShapedColumns.SHARD_NAME)
                                .path("type")
                                .asText()
                                .equals("keyword")));
    }

    /** A pipeline records its index a moment after it has put it behind the alias. */
    private Optional<UnionTable> unionOf(String pipeline, TableName table) {
        try (ControlIndex control = target.openControlOf(pipeline)) {
            for (int polls = 0; ; ) {
                CommitRecord head = CommitRecord.of(control);
                Optional<UnionTable> union = Placement.at(control, head).stream()
                        .flatMap(placement -> placement.shared().stream())
                        .map(Placement.Shared::union)
                        .filter(one -> one.table().name().equals(table))
                        .findAny();
                if (union.isPresent()) {
                    return union;
                }
                if (CommitRecord.of(control).changes() == head.changes()) {
                    if (head.unfinished() == null || polls++ == POLLS_FOR_A_RECORD) {
                        return union;
                    }
                    LockSupport.parkNanos(POLL.toNanos());
                }
            }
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
