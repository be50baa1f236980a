package dev.literatim.source.vitess;

import dev.literatim.query.Queries;
import dev.literatim.query.Selects;
import dev.literatim.query.SourceSql;
import dev.literatim.schema.Column;
import dev.literatim.schema.DataType;
import dev.literatim.schema.Table;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads again the numbers that a copy has rounded. The shard's primary is at least as new as the copy, and the stream
 * will bring whatever has made it newer, including the deletion of a row that it no longer has.
 */
final class ExactFloats {
    private static final int AT_ONCE = 500;

    private ExactFloats() {}

    static boolean rounded(Column column) {
        return column.type().base() == DataType.FLOAT
                || (column.type().base() == DataType.DOUBLE && column.type().length() > 0);
    }

    /** Corrects rows in cell form, and returns those that still exist. */
    static List<List<byte @Nullable []>> of(Queries primary, Table table, List<List<byte @Nullable []>> rows) {
        List<List<byte @Nullable []>> exact = new ArrayList<>();
        for (int from = 0; from < rows.size(); from += AT_ONCE) {
            exact.addAll(inOneQuery(primary, table, rows.subList(from, Math.min(rows.size(), from + AT_ONCE))));
        }
        return exact;
    }

    private static List<List<byte @Nullable []>> inOneQuery(
            Queries primary, Table table, List<List<byte @Nullable []>> rows) {
        List<Column> key = ShardColumn.without(table.keyColumns());
        List<Column> numbers =
                table.columns().stream().filter(ExactFloats::rounded).toList();
        int[] keyAt = table.positionsOf(key);
        int[] numbersAt = table.positionsOf(numbers);
        Map<List<String>, List<byte @Nullable []>> byKey = new LinkedHashMap<>();
        rows.forEach(row -> byKey.put(Selects.key(Arrays.stream(keyAt).mapToObj(row::get)), row));
        List<List<byte @Nullable []>> exact = new ArrayList<>();
        String select =
                Keyspace.select(Stream.concat(key.stream(), numbers.stream()).map(Keyspace::cell))
                        + SourceSql.name(table.name().table())
                        + Selects.where(key, List.copyOf(byKey.keySet()));
        for (List<byte @Nullable []> found : primary.cells(select)) {
            List<byte @Nullable []> row = byKey.get(Selects.key(found.stream().limit(key.size())));
            if (row != null) {
                IntStream.range(0, numbersAt.length).forEach(i -> row.set(numbersAt[i], found.get(key.size() + i)));
                exact.add(row);
            }
        }
        return exact;
    }
}
