package dev.literatim.contract;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.literatim.Rig;
import dev.literatim.testbed.Server;
import dev.literatim.testbed.Sql;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Each table's rows, in a form that is the same for every target: sorted, with each value as text. A NULL is left out,
 * since older documents and events lack a column that was added after them.
 */
record Tables(Map<String, List<String>> rows) {
    /** The name that the scenarios give to a JSON column. Each server prints those in its own way. */
    static final String JSON_COLUMN = "doc";

    Tables() {
        this(new TreeMap<>());
    }

    static Tables in(Server server, String database) {
        Tables tables = new Tables();
        columnsIn(server, database)
                .forEach((table, columns) -> tables.put(
                        table,
                        server
                                .rows("SELECT %s FROM %s.%s".formatted(String.join(", ", columns), database, table))
                                .stream()
                                .map(cells -> row(columns, cells))
                                .toList()));
        return tables;
    }

    /** By table. */
    static Map<String, List<String>> columnsIn(Server server, String database) {
        Map<String, List<String>> columns = new TreeMap<>();
        server.rows("SELECT table_name, column_name FROM information_schema.columns WHERE table_schema = '%s'"
                        .formatted(database))
                .forEach(found -> columns.computeIfAbsent(found.get(0), unused -> new ArrayList<>())
                        .add(found.get(1)));
        return columns;
    }

    private static JsonNode row(List<String> columns, List<String> cells) {
        ObjectNode row = JsonNodeFactory.instance.objectNode();
        for (int i = 0; i < columns.size(); i++) {
            String cell = cells.get(i);
            if (!cell.equals(Sql.NULL)) {
                row.set(columns.get(i), columns.get(i).equals(JSON_COLUMN) ? Rig.json(cell) : row.textNode(cell));
            }
        }
        return row;
    }

    void put(String table, Collection<? extends JsonNode> held) {
        rows.put(table, held.stream().map(Tables::text).sorted().toList());
    }

    private static String text(JsonNode row) {
        Map<String, String> cells = new TreeMap<>();
        row.propertyStream()
                .filter(cell -> !cell.getValue().isNull())
                .forEach(cell -> cells.put(
                        cell.getKey(),
                        cell.getValue().isObject()
                                ? text(cell.getValue())
                                : cell.getValue().asText()));
        return cells.toString();
    }
}
