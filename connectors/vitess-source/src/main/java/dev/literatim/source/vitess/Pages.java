package dev.literatim.source.vitess;

import static java.util.stream.Collectors.joining;

import dev.literatim.query.Selects;
import dev.literatim.query.SourceSql;
import dev.literatim.schema.Column;
import dev.literatim.schema.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads results of any size in pieces. By default Vitess answers a query with at most 10,000 rows and 16 MB. */
final class Pages {
    private static final int FIRST_ROWS = 256;
    private static final int MOST_ROWS = 8192;
    private static final long ENOUGH_BYTES = 2 << 20;

    private final Function<String, List<List<byte @Nullable []>>> shard;
    private int limit = FIRST_ROWS;
    private int ceiling = MOST_ROWS;
    private boolean ended;

    private Pages(Function<String, List<List<byte @Nullable []>>> shard) {
        this.shard = shard;
    }

    /** For a result that is held in memory, and seldom too large. */
    static List<List<byte @Nullable []>> ofQuery(Function<String, List<List<byte @Nullable []>>> shard, String sql) {
        try {
            return shard.apply(sql);
        } catch (VitessErrors.TooLarge e) {
            String whole = "SELECT * FROM (" + sql + ") whole";
            String ordered = IntStream.rangeClosed(
                            1, shard.apply(whole + " LIMIT 1").get(0).size())
                    .mapToObj(Integer::toString)
                    .collect(joining(", ", whole + " ORDER BY ", ""));
            List<List<byte @Nullable []>> rows = new ArrayList<>();
            for (Pages pages = new Pages(shard); !pages.ended; ) {
                rows.addAll(pages.next(ordered, " OFFSET " + rows.size()));
            }
            return rows;
        }
    }

    /** Reads some expressions over a shard's rows of a table, in the order of its key. */
    static void ofTable(
            Function<String, List<List<byte @Nullable []>>> shard,
            Table table,
            Optional<String> filter,
            String shardName,
            List<String> expressions,
            Consumer<List<byte @Nullable []>> rows) {
        List<Column> key = ShardColumn.without(table.keyColumns());
        String from = SourceSql.name(table.name().table());
        if (key.size() < table.keyColumns().size()) {
            from = table.columns().stream()
                    .map(column -> (ShardColumn.is(column) ? SourceSql.text(shardName) + " AS " : "")
                            + SourceSql.name(column.name()))
                    .collect(joining(", ", "(SELECT ", " FROM " + from + ")"));
        }
        String select =
                Keyspace.select(Stream.concat(expressions.stream(), key.stream().map(Keyspace::cell))) + from + " t";
        String order = key.stream()
                .map(column -> "t." + SourceSql.name(column.name()))
                .collect(joining(", ", " ORDER BY ", ""));
        String where = filter.map(" WHERE "::concat).orElse("");
        for (Pages pages = new Pages(shard); !pages.ended; ) {
            List<List<byte @Nullable []>> page = pages.next(select + where + order, "");
            if (!page.isEmpty()) {
                where = " WHERE " + filter.map(condition -> condition + " AND ").orElse("")
                        + Selects.after(
                                key,
                                Selects.key(page.get(page.size() - 1).stream().skip(expressions.size())));
            }
            page.forEach(row -> rows.accept(row.subList(0, expressions.size())));
        }
    }

    private List<List<byte @Nullable []>> next(String sql, String offset) {
        while (true) {
            try {
                List<List<byte @Nullable []>> page = shard.apply(sql + " LIMIT " + limit + offset);
                ended = page.size() < limit;
                long bytes = page.stream()
                        .flatMap(List::stream)
                        .mapToLong(cell -> cell == null ? 0 : cell.length)
                        .sum();
                limit = bytes < ENOUGH_BYTES ? Math.min(2 * limit, ceiling) : limit;
                return page;
            } catch (VitessErrors.TooLarge e) {
                if (limit == 1) {
                    throw e;
                }
                limit /= 2;
                ceiling = limit;
            }
        }
    }
}
