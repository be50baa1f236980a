package dev.literatim.verify;

import dev.literatim.schema.TableName;
import dev.literatim.sink.search.Scroll;
import dev.literatim.source.server.SourceConnection;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Compares one table with its documents. One pass finds the buckets that differ, and a second looks at only their rows.
 */
record IndexComparison(SourceConnection source, TableName table, List<DocumentView> views) {
    private static final int BUCKETS = 1 << 17;

    /** One view's work. */
    private record Sides(DocumentView view, int[] key, BucketDigests source, BucketDigests target) {
        static Sides of(DocumentView view) {
            int[] key = IntStream.range(0, view.key()).toArray();
            return new Sides(
                    view,
                    key,
                    new BucketDigests(key, view.names().size(), BUCKETS),
                    new BucketDigests(key, view.names().size(), BUCKETS));
        }
    }

    Verdict verdict(List<Scroll> passes, int most, Runnable eachRow) {
        List<Sides> all = views.stream().map(Sides::of).toList();
        scan(
                passes.get(0),
                all.stream()
                        .<TableScan.Rows>map(sides -> row -> {
                            sides.source().add(row);
                            eachRow.run();
                        })
                        .toList(),
                all.stream().<TableScan.Rows>map(sides -> sides.target()::add).toList());
        Verdict verdict = new Verdict(table, all.get(0).source().rows(), List.of(), false, List.of());
        if (all.stream()
                .allMatch(sides -> sides.source().differingFrom(sides.target()).isEmpty())) {
            return verdict;
        }
        List<MismatchedRows> suspects = new ArrayList<>();
        List<TableScan.Rows> fromSource = new ArrayList<>();
        List<TableScan.Rows> fromTarget = new ArrayList<>();
        for (Sides sides : all) {
            BitSet some = new BitSet();
            sides.source().differingFrom(sides.target()).stream()
                    .limit(most + 1L)
                    .forEach(some::set);
            MismatchedRows rows = new MismatchedRows(
                    table,
                    sides.view().names(),
                    Collections.nCopies(sides.view().names().size(), Reading.Look.NUMBER),
                    sides.key(),
                    false);
            suspects.add(rows);
            fromSource.add(sides.source().within(some, rows::inSource));
            fromTarget.add(sides.target().within(some, rows::inTarget));
        }
        scan(passes.get(1), fromSource, fromTarget);
        return suspects.stream().map(MismatchedRows::verdict).reduce(verdict, (one, other) -> one.and(other, most));
    }

    private void scan(Scroll documents, List<TableScan.Rows> fromSource, List<TableScan.Rows> fromTarget) {
        documents.pages(page -> page.values()
                .forEach(document -> IntStream.range(0, views.size())
                        .forEach(i -> views.get(i).fromDocument(document, fromTarget.get(i)))));
        IntStream.range(0, views.size()).forEach(i -> views.get(i).fromSource(source, fromSource.get(i)));
    }
}
