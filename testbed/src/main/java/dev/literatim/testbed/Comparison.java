package dev.literatim.testbed;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Compares a source database with its copy, value by value, from what the two servers print. */
public record Comparison(Server source, Server target, String database) {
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
                    Contents.read(target.flavor(), to, database, table, kinds)
                            .differenceFrom(Contents.read(source.flavor(), from, database, table, kinds))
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
}
