package dev.literatim.source.vitess;

import static java.util.Objects.requireNonNull;

import binlogdata.Binlogdata;
import com.fasterxml.jackson.annotation.JsonInclude;
import dev.literatim.catalog.StateJson;
import dev.literatim.position.GtidSet;
import dev.literatim.position.Position;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A keyspace's position. It changes in place, and is stored as its JSON.
 *
 * @param snapshots by shard, where its latest range was read, until the log has passed them all
 * @param ranges by shard, for as long as its snapshot
 * @param exact when it was stored, the target had no row beyond a last key. Format version 1 did not have it, nor the
 *     ranges
 */
record Vgtid(
        SortedMap<String, Shard> shards,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) SortedMap<String, String> snapshots,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) SortedMap<String, Range> ranges,
        @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean exact) {
    public Vgtid {
        // An empty map is not stored.
        snapshots = Objects.requireNonNullElseGet(snapshots, TreeMap::new);
        ranges = Objects.requireNonNullElseGet(ranges, TreeMap::new);
    }

    /**
     * One shard's part.
     *
     * @param gtid empty until its stream has begun
     * @param copying the tables that it has yet to finish, each with Vitess's last key in Base64, or with nothing if it
     *     is not begun. A table stays until the log has passed the snapshot that its last rows came from
     */
    public record Shard(String gtid, SortedMap<String, String> copying) {}

    /**
     * The rows that one snapshot has given. They end at the table's last key.
     *
     * @param after the last key before them, or nothing
     * @param toEnd the snapshot has no rows beyond them
     */
    public record Range(String table, String after, boolean toEnd) {}

    static Vgtid before(List<String> shards) {
        Vgtid position = new Vgtid(new TreeMap<>(), new TreeMap<>(), new TreeMap<>(), false);
        shards.forEach(shard -> position.shards.put(shard, new Shard("", new TreeMap<>())));
        return position;
    }

    public static Vgtid of(Position position) {
        return StateJson.read(position.toString(), Vgtid.class);
    }

    /** The tables that some shard has yet to finish. */
    public Set<String> copying() {
        return shards.values().stream()
                .flatMap(shard -> shard.copying().keySet().stream())
                .collect(Collectors.toSet());
    }

    boolean isCopying() {
        return shards.values().stream().anyMatch(shard -> !shard.copying().isEmpty());
    }

    /** All of a shard's transactions that the target may show. */
    GtidSet shown(String shard) {
        GtidSet shown = GtidSet.parse(shard(shard).gtid());
        shown.addAll(snapshots.getOrDefault(shard, ""));
        return shown;
    }

    Shard shard(String name) {
        return requireNonNull(shards.get(name));
    }

    Binlogdata.ShardGtid.Builder request(String keyspace, String shard) {
        return Binlogdata.ShardGtid.newBuilder()
                .setKeyspace(keyspace)
                .setShard(shard)
                .setGtid(shard(shard).gtid());
    }

    void copy(String table) {
        shards.values().forEach(shard -> shard.copying().put(table, ""));
    }

    /** Takes the key up to which a snapshot has given its rows, or null once it has given all. */
    void copied(String shard, String table, String snapshot, @Nullable String lastKey) {
        SortedMap<String, String> copying = shard(shard).copying();
        Range range = ranges.get(shard);
        snapshots.putIfAbsent(shard, snapshot);
        ranges.put(
                shard,
                new Range(table, range == null ? requireNonNull(copying.get(table)) : range.after(), lastKey == null));
        if (lastKey != null) {
            copying.put(table, lastKey);
        }
    }

    /** To be called once the log has passed every snapshot. Returns whether there were any. */
    boolean passSnapshots() {
        boolean any = !snapshots.isEmpty();
        ranges.forEach((shard, range) -> {
            if (range.toEnd()) {
                shard(shard).copying().remove(range.table());
            }
        });
        dropSnapshots();
        return any;
    }

    void dropSnapshots() {
        snapshots.clear();
        ranges.clear();
    }

    /** As if these tables' copies had not begun, so that none of their keys is stored. */
    Vgtid withoutKeysOf(Predicate<String> tables) {
        Vgtid stored = new Vgtid(new TreeMap<>(), snapshots, new TreeMap<>(ranges), exact);
        stored.ranges.values().removeIf(range -> tables.test(range.table()));
        shards.forEach((name, shard) -> {
            SortedMap<String, String> copying = new TreeMap<>(shard.copying());
            copying.replaceAll((table, key) -> !key.isEmpty() && tables.test(table) ? "" : key);
            stored.shards.put(name, new Shard(shard.gtid(), copying));
        });
        return stored;
    }

    Vgtid markedExact() {
        return new Vgtid(shards, snapshots, ranges, isCopying());
    }

    void keepCopying(Predicate<String> wanted) {
        ranges.values().removeIf(range -> !wanted.test(range.table()));
        shards.values().forEach(shard -> shard.copying().keySet().removeIf(wanted.negate()));
    }

    /** Returns whether the shard was elsewhere. */
    boolean move(String shard, String gtid) {
        Shard former = shards.getOrDefault(shard, new Shard("", new TreeMap<>()));
        shards.put(shard, new Shard(gtid, former.copying()));
        return !former.gtid().equals(gtid);
    }

    Position toPosition() {
        return Position.of(StateJson.writeText(this));
    }
}
