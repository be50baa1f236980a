package dev.literatim.source.vitess;

import static java.util.Objects.requireNonNull;

import binlogdata.Binlogdata;
import dev.literatim.bytes.Cursor;
import dev.literatim.position.GtidSet;
import dev.literatim.schema.CharacterSets;
import dev.literatim.schema.Column;
import dev.literatim.schema.KeyOrder;
import dev.literatim.schema.Table;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps from a stream's consumers the changes that a copy brings too. A tablet sends a table's rows in the order of
 * their key, from a snapshot at a known position, and the log stands still meanwhile. So in each shard a change is
 * wanted
 *
 * <ul>
 *   <li>always, for a key before the latest range, since the log had passed every earlier snapshot when that was read;
 *   <li>once the log has passed that range's snapshot, for a key within it;
 *   <li>never, for a key beyond it, since a later snapshot will show the change.
 * </ul>
 */
final class CopyOverlap {
    private static final String NO_KEY = "";

    private final Vgtid position;
    private final CharacterSets charsets;
    private final BiFunction<String, Table, KeyOrder> orderInShard;
    private final Map<String, Ordered> orders = new HashMap<>();

    /** The shards whose current transaction has been taken to be in their snapshot. */
    private final Set<String> assumed = new HashSet<>();

    private record Ordered(Table table, KeyOrder order) {}

    CopyOverlap(Vgtid position, CharacterSets charsets, BiFunction<String, Table, KeyOrder> orderInShard) {
        this.position = position;
        this.charsets = charsets;
        this.orderInShard = orderInShard;
    }

    /**
     * What the copied rows lack of these. An update that moves a row to another range may become a delete or an insert.
     */
    List<LoggedChange> lacking(String shard, Table table, List<LoggedChange> changes) {
        String bound = wantedUpTo(shard, table.name().table());
        if (bound == null) {
            return changes;
        } else if (bound.equals(NO_KEY)) {
            return List.of();
        }
        List<Column> key = ShardColumn.without(table.keyColumns());
        int[] keyAt = table.positionsOf(key);
        List<List<Cursor>> keys = changes.stream()
                .flatMap(LoggedChange::rows)
                .map(row -> IntStream.of(keyAt)
                        .mapToObj(i -> new Cursor(requireNonNull(row.get(i))))
                        .toList())
                .toList();
        int[] signs = order(shard, table)
                .compare(keys, Collections.nCopies(keys.size(), LastKeys.cells(bound, key, charsets)));
        List<LoggedChange> lacking = new ArrayList<>();
        int next = 0;
        for (LoggedChange change : changes) {
            boolean leaves = change.before() != null && signs[next++] <= 0;
            boolean arrives = change.after() != null && signs[next++] <= 0;
            if (leaves || arrives) {
                lacking.add(new LoggedChange(leaves ? change.before() : null, arrives ? change.after() : null));
            }
        }
        return lacking;
    }

    /** The last key whose changes are wanted in the shard's current transaction; null if all are. */
    private @Nullable String wantedUpTo(String shard, String table) {
        Vgtid.Shard known = position.shards().get(shard);
        if (known == null) {
            // After a reshard, every copy that was under way begins again.
            return position.copying().contains(table) ? NO_KEY : null;
        }
        Vgtid.Range range = position.ranges().get(shard);
        if (range != null && range.table().equals(table)) {
            if (!GtidSet.parse(known.gtid()).contains(position.shown(shard))) {
                assumed.add(shard);
                return range.after();
            } else if (range.toEnd()) {
                return null;
            }
        }
        return known.copying().get(table);
    }

    private KeyOrder order(String shard, Table table) {
        Ordered known = orders.get(shard);
        if (known == null || !known.table().equals(table)) {
            known = new Ordered(table, orderInShard.apply(shard, table));
            orders.put(shard, known);
        }
        return known.order();
    }

    /**
     * Takes the position that ends a transaction, before the log moves there. A transaction's GTID comes only after its
     * rows, so it has been taken to be in a snapshot that the log has yet to pass. Another tablet may have logged them
     * in another order.
     *
     * @return the tables for which that was wrong
     */
    List<String> misjudged(Binlogdata.VGtid announced) {
        if (assumed.isEmpty()) {
            return List.of();
        }
        List<String> tables = announced.getShardGtidsList().stream()
                .filter(shard -> assumed.contains(shard.getShard())
                        && !position.shown(shard.getShard()).contains(GtidSet.parse(shard.getGtid())))
                .flatMap(shard -> Stream.ofNullable(position.ranges().get(shard.getShard())))
                .map(Vgtid.Range::table)
                .toList();
        assumed.clear();
        return tables;
    }
}
