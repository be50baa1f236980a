package dev.literatim.verify;

import dev.literatim.schema.TableName;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;

/**
 * Compares a table that cannot be read at one position on both sides. Each round reads the source, lets the target
 * catch up, and reads that. A bucket is cleared once it has been equal, and differs for certain if it was the same in
 * the source before and after the target was read.
 */
record LooseComparison(
        TableName table,
        List<String> names,
        List<Reading.Look> looks,
        int[] key,
        Consumer<TableScan.Rows> source,
        Consumer<TableScan.Rows> target) {
    private static final int BUCKETS = 1 << 17;
    private static final int ROUNDS = 6;

    Verdict verdict(Runnable catchUp, int most, Runnable eachRow) {
        BucketDigests before = new BucketDigests(key, names.size(), BUCKETS);
        source.accept(row -> {
            before.add(row);
            eachRow.run();
        });
        Verdict equal = new Verdict(table, before.rows(), List.of(), false, List.of());
        BitSet doubtful = new BitSet();
        doubtful.set(0, BUCKETS);
        BucketDigests earlier = before;
        for (int round = 0; round < ROUNDS; round++) {
            catchUp.run();
            doubtful.and(earlier.differingFrom(tally(target)));
            if (doubtful.isEmpty()) {
                return equal;
            }
            BucketDigests later = tally(source);
            BitSet wrong = new BitSet();
            wrong.or(doubtful);
            wrong.andNot(earlier.differingFrom(later));
            Verdict found = wrong.isEmpty() ? equal : equal.and(explain(wrong, later, most), most);
            if (!found.equal()) {
                return found;
            }
            earlier = later;
        }
        return equal.and(
                Verdict.ofTable(
                        table,
                        "some of its rows changed during each of " + ROUNDS + " readings, and could not be compared"),
                most);
    }

    private BucketDigests tally(Consumer<TableScan.Rows> side) {
        BucketDigests tally = new BucketDigests(key, names.size(), BUCKETS);
        side.accept(tally::add);
        return tally;
    }

    private Verdict explain(BitSet wrong, BucketDigests buckets, int most) {
        BitSet some = new BitSet();
        wrong.stream().limit(most + 1L).forEach(some::set);
        MismatchedRows suspects = new MismatchedRows(table, names, looks, key, false);
        source.accept(buckets.within(some, suspects::inSource));
        target.accept(buckets.within(some, suspects::inTarget));
        return suspects.verdict();
    }
}
