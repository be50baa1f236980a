package dev.literatim.verify;

import dev.literatim.compare.KeyRange;
import dev.literatim.compare.Rows;
import dev.literatim.compare.SourceSession;
import dev.literatim.compare.TargetReader;
import dev.literatim.compare.View;
import dev.literatim.schema.Table;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;

/**
 * Compares a table that cannot be read at one position on both sides. Each round reads the source, lets the target
 * catch up, and reads that. A bucket is cleared once it has been equal, and differs for certain if it was the same in
 * the source before and after the target was read.
 */
record LooseComparison(Table table, SourceSession source, TargetReader target) {
    private static final int ROUNDS = 6;

    Verdict verdict(Runnable catchUp, int most, Runnable eachRow) {
        List<View> views = target.copyOf(table, List.of(), source).views();
        Digests before = new Digests(views, Digests.BUCKETS);
        readSource(views.get(0), before.adding(eachRow));
        Verdict equal = new Verdict(table.name(), before.rows(), List.of(), false, List.of());
        BitSet doubtful = new BitSet();
        doubtful.set(0, Digests.BUCKETS);
        Digests earlier = before;
        for (int round = 0; round < ROUNDS; round++) {
            catchUp.run();
            Digests copied = new Digests(views, Digests.BUCKETS);
            Optional<String> obstacle = readTarget(copied.adding(() -> {}));
            if (obstacle.isPresent()) {
                return Verdict.ofTable(table.name(), obstacle.get());
            }
            doubtful.and(earlier.differingFrom(copied));
            if (doubtful.isEmpty()) {
                return equal;
            }
            Digests later = new Digests(views, Digests.BUCKETS);
            readSource(views.get(0), later.adding(() -> {}));
            BitSet wrong = new BitSet();
            wrong.or(doubtful);
            wrong.andNot(earlier.differingFrom(later));
            Verdict found = wrong.isEmpty() ? equal : equal.and(explain(views.get(0), wrong, later, most), most);
            if (!found.equal()) {
                return found;
            }
            earlier = later;
        }
        return equal.and(
                Verdict.ofTable(
                        table.name(),
                        "some of its rows changed during each of " + ROUNDS + " readings, and could not be compared"),
                most);
    }

    private void readSource(View view, List<Rows> rows) {
        source.scan(table, view.expressions(), view.spelling().apply(rows.get(0)));
    }

    /** Returns what keeps it from doing so. */
    private Optional<String> readTarget(List<Rows> rows) {
        try {
            target.openSnapshot();
            // The job may write meanwhile. The rounds allow for that.
            target.pin(table.name());
            Optional<String> obstacle = target.obstacle(table);
            if (obstacle.isEmpty()) {
                target.copyOf(table, List.of(), source).scan(KeyRange.ALL, false, rows);
            }
            return obstacle;
        } finally {
            target.releaseSnapshot();
        }
    }

    private Verdict explain(View view, BitSet wrong, Digests buckets, int most) {
        BitSet some = Digests.take(wrong, most + 1);
        MismatchedRows suspects = new MismatchedRows(table.name(), view);
        readSource(view, buckets.within(some, only -> suspects::inSource));
        return readTarget(buckets.within(some, only -> suspects::inTarget))
                .map(note -> Verdict.ofTable(table.name(), note))
                .orElseGet(suspects::verdict);
    }
}
