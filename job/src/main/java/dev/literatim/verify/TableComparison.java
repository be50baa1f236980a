package dev.literatim.verify;

import static java.util.stream.Collectors.joining;

import dev.literatim.catalog.TableState;
import dev.literatim.compare.KeyRange;
import dev.literatim.compare.Rows;
import dev.literatim.compare.SourceCells;
import dev.literatim.compare.TableCopy;
import dev.literatim.compare.View;
import dev.literatim.query.SourceSql;
import dev.literatim.schema.Table;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Compares one table at one moment. One pass finds the buckets that differ, and further ones look at only their rows.
 */
final class TableComparison {
    private final AlignedSnapshots moment;
    private final Table table;
    private final KeyRange range;
    private final TableCopy copy;
    private final Digests source;
    private final Digests target;

    TableComparison(AlignedSnapshots moment, SourceCells cells, Table table, Part part) {
        this.moment = moment;
        this.table = table;
        range = part.range();
        copy = moment.target()
                .copyOf(table, moment.tables().stream().map(TableState::table).toList(), cells);
        int buckets = part.tables().size() > 1 ? 1 : Digests.BUCKETS;
        source = new Digests(copy.views(), buckets);
        target = new Digests(copy.views(), buckets);
    }

    /** What keeps the two from being compared row by row. */
    Optional<String> obstacle() {
        return moment.source().obstacle(table).or(() -> moment.target().obstacle(table));
    }

    /** Says only whether they differ. */
    Verdict tally(Runnable eachRow) {
        scan(false, source.adding(eachRow), target.adding(() -> {}));
        return new Verdict(
                table.name(),
                source.rows(),
                List.of(),
                !source.differingFrom(target).isEmpty(),
                List.of());
    }

    /** Names up to so many differences. */
    Verdict explain(int most, Runnable eachRow) {
        tally(eachRow);
        BitSet left = source.differingFrom(target);
        Verdict verdict = new Verdict(table.name(), source.rows(), List.of(), false, List.of());
        // Every bucket holds a difference, so one more than the most ends this in one pass.
        while (!left.isEmpty() && !verdict.more()) {
            BitSet some = moment.target().transactional()
                    ? source.takeFitting(left, most + 1, target)
                    : Digests.take(left, most + 1);
            List<MismatchedRows> suspects = copy.views().stream()
                    .map(view -> new MismatchedRows(table.name(), view))
                    .toList();
            scan(
                    true,
                    source.within(some, i -> suspects.get(i)::inSource),
                    target.within(some, i -> suspects.get(i)::inTarget));
            verdict = suspects.stream()
                    .map(MismatchedRows::verdict)
                    .reduce(verdict, (one, other) -> one.and(other, most));
        }
        return verdict;
    }

    /** Reads both sides at once. */
    private void scan(boolean located, List<Rows> fromSource, List<Rows> fromTarget) {
        CompletableFuture<@Nullable Void> other = CompletableFuture.runAsync(
                () -> copy.scan(range, located, fromTarget),
                work -> new Thread(work, "Literatim verify target").start());
        try {
            for (int i = 0; i < fromSource.size(); i++) {
                View view = copy.views().get(i);
                moment.source().scan(select(view, located), view.spelling().apply(fromSource.get(i)));
            }
        } finally {
            // The target's connection must be free again, whatever became of the source's.
            other.exceptionally(failure -> null).join();
        }
        Verifier.join(other);
    }

    private String select(View view, boolean located) {
        return Stream.concat(view.expressions().stream(), located ? view.locators().stream() : Stream.empty())
                        .collect(joining(", ", "SELECT ", " FROM "))
                + view.from() + " WHERE " + range.condition(table, column -> SourceSql.name(column.name()));
    }
}
