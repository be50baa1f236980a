package dev.literatim.sink.sql;

import static java.util.Objects.requireNonNull;

import dev.literatim.apply.Slice;
import dev.literatim.bytes.Cursor;
import dev.literatim.change.Segment;
import dev.literatim.encode.Operation;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** The rows that some changes touch: by their keys where that is sure, and otherwise by whole tables. */
final class WriteSet {
    static final WriteSet EMPTY = new WriteSet();

    /** Stands for all the tables in which cascades begin or end. */
    private static final long CASCADES = -1;

    /** By the ids of tables, what stands for each in the two below. */
    private final Map<Long, Long> units = new HashMap<>();

    private final Set<Long> whole = new HashSet<>();
    private final Map<Long, Set<Slice>> keys = new HashMap<>();

    private WriteSet() {}

    static WriteSet of(List<Segment> segments, WorkerPartitioner tables) {
        WriteSet set = new WriteSet();
        segments.forEach(segment -> set.add(segment, tables));
        return set;
    }

    private void add(Segment segment, WorkerPartitioner tables) {
        long table = segment.table();
        if (!units.containsKey(table)) {
            long unit = tables.cascades(table) ? CASCADES : table;
            units.put(table, unit);
            if (unit == CASCADES || !tables.hasRowsApart(table)) {
                whole.add(unit);
            } else {
                keys.put(table, new HashSet<>());
            }
        }
        Set<Slice> touched = keys.get(table);
        for (Cursor in = segment.changes().copy(); touched != null && in.hasMore(); ) {
            WorkerPartitioner.Change change = WorkerPartitioner.Change.read(in);
            // A row that gets another key takes along the values that the log does not show.
            if (change.operation() == Operation.SUPERSEDE || tables.movesRow(table, change)) {
                whole.add(table);
                keys.remove(table);
                return;
            }
            touched.add(Slice.of(change.key()));
        }
    }

    /**
     * Parts this set's own changes into those that do not depend on an earlier set's, and the rest. All the changes to
     * one row go the same way, in their order.
     */
    void part(List<Segment> segments, WriteSet earlier, Consumer<Segment> independent, Consumer<Segment> dependent) {
        for (Segment segment : segments) {
            long unit = requireNonNull(units.get(segment.table()));
            Set<Slice> taken = earlier.keys.get(unit);
            if (earlier.whole.contains(unit) || (taken != null && whole.contains(unit))) {
                dependent.accept(segment.over(segment.changes().copy()));
            } else if (taken == null) {
                independent.accept(segment.over(segment.changes().copy()));
            } else {
                for (Cursor in = segment.changes().copy(); in.hasMore(); ) {
                    WorkerPartitioner.Change change = WorkerPartitioner.Change.read(in);
                    (taken.contains(Slice.of(change.key())) ? dependent : independent)
                            .accept(segment.over(change.whole()));
                }
            }
        }
    }
}
