package dev.literatim.engine;

import static java.util.Objects.requireNonNull;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.catalog.Chunk;
import dev.literatim.change.RangedChange;
import dev.literatim.change.Segment;
import dev.literatim.position.Gtid;
import dev.literatim.position.Position;
import dev.literatim.schema.Collator;
import dev.literatim.schema.KeyOrder;
import dev.literatim.schema.ShapedColumns;
import dev.literatim.schema.Table;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Finds the range in which a copy has read a key, in the source's order. */
final class KeyRanges {
    private final KeyOrder order;
    private final List<Chunk.Range> ranges;
    private final List<List<Cursor>> bounds;

    KeyRanges(Table table, List<Chunk.Range> ranges, Collator collator) {
        this.ranges = ranges;

        order = new KeyOrder(
                table.keyColumns().stream()
                        .filter(column -> !ShapedColumns.isAdded(column))
                        .toList(),
                collator);
        bounds = ranges.subList(0, ranges.size() - 1).stream()
                .map(range -> requireNonNull(range.upTo()).stream()
                        .map(hex -> new Cursor(HexFormat.of().parseHex(hex)))
                        .toList())
                .toList();
    }

    /** The position at which each key was read. All are bisected together, so the source is asked only a few times. */
    List<Position> readAt(List<List<Cursor>> keys) {
        int[] low = new int[keys.size()];
        int[] high = new int[keys.size()];
        Arrays.fill(high, bounds.size());
        for (int[] open = unsettled(low, high); open.length > 0; open = unsettled(low, high)) {
            int[] signs = order.compare(
                    IntStream.of(open).mapToObj(keys::get).toList(),
                    IntStream.of(open)
                            .mapToObj(i -> bounds.get((low[i] + high[i]) / 2))
                            .toList());
            for (int asked = 0; asked < open.length; asked++) {
                int i = open[asked];
                int middle = (low[i] + high[i]) / 2;
                if (signs[asked] > 0) {
                    low[i] = middle + 1;
                } else {
                    high[i] = middle;
                }
            }
        }
        return IntStream.of(low).mapToObj(range -> ranges.get(range).readAt()).toList();
    }

    private static int[] unsettled(int[] low, int[] high) {
        return IntStream.range(0, low.length).filter(i -> low[i] < high[i]).toArray();
    }

    /** Of spooled {@link RangedChange}s, the changes that came after their rows were read, as the target takes them. */
    List<Segment> lacking(List<Segment> spooled) {
        List<List<RangedChange>> changes = new ArrayList<>();
        List<List<Cursor>> keys = new ArrayList<>();
        for (Segment segment : spooled) {
            changes.add(new ArrayList<>());
            while (segment.changes().hasMore()) {
                RangedChange change = RangedChange.read(segment.changes());
                changes.get(changes.size() - 1).add(change);
                keys.add(change.whole().key());
                Optional.ofNullable(change.arriving())
                        .map(RangedChange.Keyed::key)
                        .ifPresent(keys::add);
            }
        }
        Iterator<Position> positions = readAt(keys).iterator();
        List<Segment> lacking = new ArrayList<>();
        for (int i = 0; i < spooled.size(); i++) {
            Segment segment = spooled.get(i);
            Gtid gtid = Gtid.parse(segment.gtid());
            Bytes out = new Bytes();
            for (RangedChange change : changes.get(i)) {
                boolean leaves = !positions.next().contains(gtid);
                boolean arrives =
                        change.arriving() == null ? leaves : !positions.next().contains(gtid);
                if (leaves || arrives) {
                    out.put(requireNonNull(
                                    leaves && arrives ? change.whole() : leaves ? change.leaving() : change.arriving())
                            .encoded());
                }
            }
            lacking.add(segment.holding(out));
        }
        return lacking;
    }
}
