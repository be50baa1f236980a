package dev.literatim.benchmarks;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.literatim.testbed.Contents;
import dev.literatim.testbed.Server;
import dev.literatim.testbed.Sql;
import dev.literatim.testbed.ValueKind;
import java.math.BigDecimal;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What a table held at one moment, which a program's events must amount to. */
record SourceTable(String name, List<Column> columns, Contents contents) {
    record Column(String name, ValueKind kind, int fraction, boolean inKey) {}

    static List<SourceTable> all(Server source, String database) {
        try (Sql session = source.connect()) {
            return session.rows("""
                    SELECT table_name, column_name, data_type, COALESCE(datetime_precision, 0), column_key
                    FROM information_schema.columns JOIN information_schema.tables USING (table_schema, table_name)
                    WHERE table_schema = '%s' AND table_type = 'BASE TABLE' ORDER BY table_name, ordinal_position""".formatted(database)).stream()
                    .collect(Collectors.groupingBy(
                            row -> row.get(0),
                            LinkedHashMap::new,
                            Collectors.mapping(
                                    row -> new Column(
                                            row.get(1),
                                            ValueKind.of(row.get(2)),
                                            Integer.parseInt(row.get(3)),
                                            row.get(4).equals("PRI")),
                                    Collectors.toList())))
                    .entrySet()
                    .stream()
                    .map(table -> {
                        Map<String, ValueKind> kinds = new LinkedHashMap<>();
                        table.getValue().forEach(column -> kinds.put(column.name(), column.kind()));
                        return new SourceTable(
                                table.getKey(),
                                table.getValue(),
                                Contents.read(source.flavor(), session, database, table.getKey(), kinds));
                    })
                    .toList();
        }
    }

    boolean hasKey() {
        return columns.stream().anyMatch(Column::inKey);
    }

    /** Applies the events by key, or without one by all values. A partial image changes the columns that it has. */
    Optional<String> differenceAfter(List<Event> events, Spelling spelling) {
        List<Column> key = hasKey() ? columns.stream().filter(Column::inKey).toList() : columns;
        Map<List<Object>, Deque<ObjectNode>> rows = new HashMap<>();
        for (Event event : events) {
            if (event.truncates()) {
                rows.clear();
            }
            ObjectNode row = JsonNodeFactory.instance.objectNode();
            if (event.before().isObject()) {
                Optional.ofNullable(rows.get(values(event.before(), key, spelling)))
                        .map(Deque::poll)
                        .ifPresent(row::setAll);
            }
            if (event.after() instanceof ObjectNode after) {
                row.setAll(after);
                Deque<ObjectNode> same = rows.computeIfAbsent(values(row, key, spelling), unused -> new ArrayDeque<>());
                if (hasKey()) {
                    same.clear();
                }
                same.add(row);
            }
        }
        return differenceOf(rows.values().stream().flatMap(Deque::stream), spelling);
    }

    Optional<String> differenceOf(Stream<? extends JsonNode> rows, Spelling spelling) {
        return inDoubles(rows.collect(
                        Collectors.groupingBy(row -> values(row, columns, spelling), Collectors.counting())))
                .differenceFrom(inDoubles(contents.rows()))
                .map(how -> name + ": " + how);
    }

    /** A program may write a double within a JSON document in more digits than the source does. */
    private Contents inDoubles(Map<List<Object>, Long> rows) {
        Map<List<Object>, Long> rounded = new HashMap<>();
        rows.forEach((row, count) -> rounded.merge(
                IntStream.range(0, row.size())
                        .mapToObj(i -> columns.get(i).kind() == ValueKind.JSON ? inDoubles(row.get(i)) : row.get(i))
                        .toList(),
                count,
                Long::sum));
        return new Contents(contents.columns(), rounded);
    }

    private static Object inDoubles(Object json) {
        if (json instanceof Map<?, ?> object) {
            return object.entrySet().stream()
                    .collect(Collectors.toMap(Map.Entry::getKey, member -> inDoubles(member.getValue())));
        }
        if (json instanceof List<?> array) {
            return array.stream().map(SourceTable::inDoubles).toList();
        }
        return json instanceof BigDecimal number
                        && (number.scale() > 0 || number.toBigInteger().bitLength() > Long.SIZE)
                ? number.doubleValue()
                : json;
    }

    private static List<Object> values(JsonNode row, List<Column> columns, Spelling spelling) {
        return columns.stream()
                .map(column -> spelling.comparable(column.kind(), column.fraction(), row.path(column.name())))
                .toList();
    }
}
