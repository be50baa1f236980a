package dev.literatim.testbed;

import static java.util.stream.Collectors.joining;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The rows of a table and how often each is there, in a form in which equal values are equal. */
public record Contents(List<String> columns, Map<List<Object>, Long> rows) {
    private static final int LONGEST_SHOWN = 400;

    public static Contents read(
            Flavor server, Sql session, String database, String table, Map<String, ValueKind> kinds) {
        String mark = server == Flavor.POSTGRES ? "\"" : "`";
        UnaryOperator<String> quoted = name -> mark + name.replace(mark, mark + mark) + mark;
        session.execute(server == Flavor.POSTGRES ? "SET TIME ZONE 'UTC'" : "SET time_zone = '+00:00', sql_mode = ''");
        String cells = kinds.entrySet().stream()
                .map(column -> column.getValue().expression(server, quoted.apply(column.getKey())))
                .collect(joining(", "));
        List<ValueKind> inOrder = List.copyOf(kinds.values());
        return new Contents(
                List.copyOf(kinds.keySet()),
                session.rows("SELECT " + cells + " FROM " + quoted.apply(database) + "." + quoted.apply(table)).stream()
                        .map(row -> IntStream.range(0, row.size())
                                .mapToObj(i -> inOrder.get(i).comparable(row.get(i)))
                                .toList())
                        .collect(Collectors.groupingBy(row -> row, Collectors.counting())));
    }

    public Optional<String> differenceFrom(Contents expected) {
        List<List<Object>> missing = beyond(expected.rows, rows);
        List<List<Object>> extra = beyond(rows, expected.rows);
        if (missing.isEmpty() && extra.isEmpty()) {
            return Optional.empty();
        }
        String example = (missing.isEmpty() ? extra : missing).get(0).toString();
        if (!missing.isEmpty() && !extra.isEmpty()) {
            List<Object> wanted = missing.get(0);
            example = extra.stream()
                    .limit(1000)
                    .map(row -> IntStream.range(0, row.size())
                            .filter(i -> !row.get(i).equals(wanted.get(i)))
                            .mapToObj(i -> columns.get(i) + " is " + row.get(i) + ", not " + wanted.get(i))
                            .toList())
                    .min(Comparator.comparingInt(List::size))
                    .orElseThrow()
                    .toString();
        }
        return Optional.of(missing.size() + " rows are missing and " + extra.size() + " are extra, such as "
                + example.substring(0, Math.min(example.length(), LONGEST_SHOWN)));
    }

    private static List<List<Object>> beyond(Map<List<Object>, Long> these, Map<List<Object>, Long> those) {
        return these.entrySet().stream()
                .filter(row -> row.getValue() > those.getOrDefault(row.getKey(), 0L))
                .map(Map.Entry::getKey)
                .toList();
    }
}
