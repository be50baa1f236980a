package dev.literatim.filter;

import dev.literatim.change.Layout;
import dev.literatim.encode.Cell;
import dev.literatim.encode.CellEncoder;
import dev.literatim.encode.RowEncoder;
import dev.literatim.encode.TypedEncoder;
import dev.literatim.schema.Collator;
import dev.literatim.schema.Column;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.Table;
import dev.literatim.text.Transcoder;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Applies a pipeline's filters to logged rows. It belongs to one thread.
 *
 * <p>Row state holds no value of a hidden column. Where a filter reads one, it holds the outcome of each of the
 * filter's tests on it, one byte each, in front of the masked value.
 */
public final class Sieve implements AutoCloseable {
    private final RowFilters filters;

    private final SourceText text;

    /** The collator is first used when a filter compares text. */
    public Sieve(RowFilters filters, Collator collator) {
        this(filters, new SourceText(collator));
    }

    Sieve(RowFilters filters, SourceText text) {
        this.filters = filters;
        this.text = text;
    }

    /** Empty if the table has no filter. */
    public Optional<FilteredRows> before(RowEncoder encoder, Layout layout, Function<String, Transcoder> transcoders) {
        Table table = layout.table();
        if (!filters.filters(table.name())) {
            return Optional.empty();
        }
        filters.requireFit(table, transcoders);
        Criterion criterion = filters.criterion(table);
        List<List<Criterion.Tested>> outcomes = table.columns().stream()
                .map(column -> layout.masked() && filters.mapping().hides(table.name(), column.name())
                        ? testsOf(criterion, column)
                        : List.<Criterion.Tested>of())
                .toList();
        return Optional.of(new FilteredRows(
                encoder,
                criterion,
                new RowReaders(table, outcomes, test -> outcome(test, transcoders)),
                outcomes.stream().mapToInt(List::size).toArray()));
    }

    /** What row state keeps of a hidden column's value, given what it would keep without a filter. */
    public CellEncoder stored(Table table, Column column, CellEncoder mask, Function<String, Transcoder> transcoders) {
        if (!filters.reads(table, column)) {
            return mask;
        }
        filters.requireFit(table, transcoders);
        List<CellEncoder> parts = Stream.concat(
                        testsOf(filters.criterion(table), column).stream().map(test -> outcome(test, transcoders)),
                        Stream.of(mask).filter(unused -> !filters.mapping().leavesOut(table.name(), column.name())))
                .toList();
        return new TypedEncoder(column.type(), (cell, out) -> parts.forEach(part -> cell.write(part, out)));
    }

    private static List<Criterion.Tested> testsOf(Criterion criterion, Column column) {
        return criterion
                .leaves()
                .filter(leaf ->
                        leaf instanceof Criterion.Tested && leaf.columns().contains(column))
                .map(Criterion.Tested.class::cast)
                .toList();
    }

    private CellEncoder outcome(Criterion.Tested tested, Function<String, Transcoder> transcoders) {
        ColumnType type = tested.column().type();
        Predicate<Cell> matcher = tested.test().matcher(type, text, transcoders);
        return new TypedEncoder(
                type, (cell, out) -> out.put(matcher.test(cell) ? RowReaders.PASSED : RowReaders.FAILED));
    }

    /** It rises whenever the source has had to be asked about one value by itself. */
    public long misses() {
        return text.answers().misses();
    }

    /** Runs calls of {@link FilteredRows#expect}, and asks the source at once for all that those rows will need. */
    public void lookAhead(Runnable expecting) {
        text.answers().gather(expecting);
    }

    /** Lets go of the connection. It can be used again, and forgets nothing. */
    @Override
    public void close() {
        text.disconnect();
    }
}
