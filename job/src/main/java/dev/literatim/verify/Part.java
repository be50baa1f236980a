package dev.literatim.verify;

import dev.literatim.catalog.TableState;
import dev.literatim.compare.KeyRange;
import dev.literatim.compare.SourceSession;
import dev.literatim.compare.SourceSnapshots;
import dev.literatim.encode.Format;
import dev.literatim.schema.Column;
import dev.literatim.schema.DataType;
import dev.literatim.schema.Table;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * What is compared at one moment: some small tables, a large one, or a range of a large one. Small parts keep snapshots
 * short.
 */
record Part(List<Long> tables, KeyRange range, long estimatedRows) {
    static final long ROWS = 2_000_000;
    private static final int TABLES = 200;

    static List<Part> plan(SourceSession source, Format format, List<TableState> tables, long most) {
        SourceSnapshots snapshots = source.snapshots().orElseThrow();
        List<Part> parts = new ArrayList<>();
        List<Long> small = new ArrayList<>();
        long smallRows = 0;
        for (TableState table : tables) {
            long rows = source.estimatedRows(table.name());
            if (rows > most || snapshots.locks(table.table())) {
                parts.addAll(ranges(snapshots, format, table, rows, most));
                continue;
            }
            if (small.size() == TABLES || smallRows + rows > most) {
                parts.add(new Part(List.copyOf(small), KeyRange.ALL, smallRows));
                small.clear();
                smallRows = 0;
            }
            small.add(table.id());
            smallRows += rows;
        }
        if (!small.isEmpty()) {
            parts.add(new Part(small, KeyRange.ALL, smallRows));
        }
        parts.sort(Comparator.comparingLong(Part::estimatedRows).reversed());
        return parts;
    }

    private static List<Part> ranges(SourceSnapshots source, Format format, TableState state, long rows, long most) {
        Table table = state.table();
        Optional<Column> first = table.keyColumns().stream()
                .findFirst()
                .filter(column -> column.type().family() == DataType.Family.INTEGER
                        && format.choicesFor(table.withColumns(List.of(column)))
                                .equals(format.choicesFor(table.withColumns(List.of()))));
        List<BigInteger> ends = rows <= most || first.isEmpty() ? List.of() : source.bounds(table, first.get());
        if (ends.isEmpty()) {
            return List.of(whole(state, rows));
        }
        long count = rows / most + 1;
        BigInteger least = ends.get(0);
        BigInteger step =
                ends.get(1).subtract(least).divide(BigInteger.valueOf(count)).add(BigInteger.ONE);
        LongFunction<@Nullable BigInteger> bound =
                i -> i == 0 || i == count ? null : least.add(step.multiply(BigInteger.valueOf(i)));
        return LongStream.range(0, count)
                .mapToObj(i -> new Part(
                        List.of(state.id()),
                        new KeyRange(first.orElseThrow().id(), bound.apply(i), bound.apply(i + 1)),
                        rows / count))
                .toList();
    }

    Part only(long table) {
        return new Part(List.of(table), range, estimatedRows);
    }

    static Part whole(TableState table, long rows) {
        return new Part(List.of(table.id()), KeyRange.ALL, rows);
    }
}
