package dev.literatim.testbed;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Compares a source database with its copy, value by value, from what the two servers print. */
public record Comparison(Server source, Server target, String database) {
    private static final int LONGEST_SHOWN = 400;

    /** One line for each table that is missing, left over or different. */
    public List<String> differences() {
        try (Sql from = source.connect();
                Sql to = target.connect()) {
            Map<String, Map<String, String>> expected = tables(from);
            Map<String, Map<String, String>> actual = tables(to);
            if (!expected.keySet().equals(actual.keySet())) {
                return List.of("the tables are " + actual.keySet() + ", not " + expected.keySet());
            }
            List<String> found = new ArrayList<>();
            expected.forEach((table, columns) -> {
                Map<String, String> copied = requireNonNull(actual.get(table));
                if (columns.keySet().equals(copied.keySet())) {
                    Map<String, ValueKind> kinds = new TreeMap<>();
                    columns.forEach((name, type) -> kinds.put(name, ValueKind.of(type)));
                    describe(
                                    List.copyOf(kinds.keySet()),
                                    contents(source, from, table, kinds),
                                    contents(target, to, table, kinds))
                            .ifPresent(how -> found.add(table + ": " + how));
                } else {
                    found.add(table + " has the columns " + copied.keySet() + ", not " + columns.keySet());
                }
            });
            return found;
        }
    }

    private Map<String, Map<String, String>> tables(Sql session) {
        String where = " WHERE table_schema = '" + database + "'";
        Map<String, Map<String, String>> tables = new TreeMap<>();
        session.rows("SELECT table_name FROM information_schema.tables" + where
                        + " AND table_type IN ('BASE TABLE', 'SYSTEM VERSIONED')")
                .forEach(row -> tables.put(row.get(0), new TreeMap<>()));
        session.rows("SELECT table_name, column_name, data_type FROM information_schema.columns" + where)
                .forEach(row -> tables.getOrDefault(row.get(0), new TreeMap<>()).put(row.get(1), row.get(2)));
        return tables;
    }

    private Map<List<Object>, Long> contents(Server server, Sql session, String table, Map<String, ValueKind> kinds) {
        String mark = server.flavor() == Flavor.POSTGRES ? "\"" : "`";
        UnaryOperator<String> quoted = name -> mark + name.replace(mark, mark + mark) + mark;
        session.execute(
                server.flavor() == Flavor.POSTGRES ? "SET TIME ZONE 'UTC'" : "SET time_zone = '+00:00', sql_mode = ''");
        String cells = kinds.entrySet().stream()
                .map(column -> column.getValue().expression(server.flavor(), quoted.apply(column.getKey())))
                .collect(joining(", "));
        List<ValueKind> inOrder = List.copyOf(kinds.values());
        return session.rows("SELECT " + cells + " FROM " + quoted.apply(database) + "." + quoted.apply(table)).stream()
                .map(row -> IntStream.range(0, row.size())
                        .mapToObj(i -> inOrder.get(i).comparable(row.get(i)))
                        .toList())
                .collect(Collectors.groupingBy(row -> row, Collectors.counting()));
    }

    private static Optional<String> describe(
            List<String> columns, Map<List<Object>, Long> expected, Map<List<Object>, Long> actual) {
        List<List<Object>> missing = beyond(expected, actual);
        List<List<Object>> extra = beyond(actual, expected);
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
