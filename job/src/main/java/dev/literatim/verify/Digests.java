package dev.literatim.verify;

import dev.literatim.compare.Rows;
import dev.literatim.compare.View;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** What one side holds in each view of a table, by bucket. The buckets of all views are numbered in one series. */
final class Digests {
    static final int BUCKETS = 1 << 17;

    private static final int CELLS_AT_ONCE = 200_000;

    private final List<View> views;
    private final int buckets;
    private final List<BucketDigests> digests;

    Digests(List<View> views, int buckets) {
        this.views = views;
        this.buckets = buckets;
        digests = views.stream()
                .map(view -> new BucketDigests(view.key(), view.names().size(), buckets))
                .toList();
    }

    /** What takes each view's rows. The listener hears of each of the table's own. */
    List<Rows> adding(Runnable listener) {
        return IntStream.range(0, views.size())
                .<Rows>mapToObj(i -> i > 0
                        ? digests.get(i)::add
                        : row -> {
                            digests.get(0).add(row);
                            listener.run();
                        })
                .toList();
    }

    /** Passes on those of each view's rows that fall into these buckets. */
    List<Rows> within(BitSet some, IntFunction<Rows> next) {
        return IntStream.range(0, views.size())
                .mapToObj(i -> digests.get(i).within(some.get(i * buckets, (i + 1) * buckets), next.apply(i)))
                .toList();
    }

    long rows() {
        return digests.get(0).rows();
    }

    BitSet differingFrom(Digests other) {
        BitSet all = new BitSet();
        for (int i = 0; i < views.size(); i++) {
            int first = i * buckets;
            digests.get(i).differingFrom(other.digests.get(i)).stream().forEach(bucket -> all.set(first + bucket));
        }
        return all;
    }

    /** Takes out as many buckets as fit into memory with their rows on both sides, and at least one. */
    BitSet takeFitting(BitSet left, int most, Digests other) {
        BitSet some = new BitSet();
        long cells = 0;
        for (int taken = 0; !left.isEmpty() && taken < most && cells < CELLS_AT_ONCE; taken++) {
            int next = left.nextSetBit(0);
            left.clear(next);
            some.set(next);
            int view = next / buckets;
            cells += (digests.get(view).rowsIn(next % buckets)
                            + other.digests.get(view).rowsIn(next % buckets))
                    * views.get(view).names().size();
        }
        return some;
    }

    /** Takes out so many buckets, however large, for a side that cannot be read again. */
    static BitSet take(BitSet left, int most) {
        BitSet some = new BitSet();
        left.stream().limit(most).forEach(some::set);
        left.andNot(some);
        return some;
    }
}
