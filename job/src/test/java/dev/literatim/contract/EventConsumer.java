package dev.literatim.contract;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.literatim.Rig;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Folds one table's events into its rows, as the docs tell a consumer to. Rows are found by {@code id}, or by all their
 * values in a table without that column. It fails at an event that comes twice, or that shows an earlier one missing.
 */
final class EventConsumer {
    private final List<ObjectNode> rows = new ArrayList<>();
    private final Set<String> logged = new HashSet<>();

    /** The ids whose last event came from the binlog. A copy may hold the first change after it already. */
    private final Set<JsonNode> followed = new HashSet<>();

    private EventConsumer() {}

    /** No event drops a table or a column, so this leaves out empty tables, and columns that the source lacks now. */
    static Tables fold(Rig rig, List<JsonNode> events) {
        Map<String, EventConsumer> consumers = new HashMap<>();
        events.forEach(event -> consumers
                .computeIfAbsent(event.at("/source/table").asText(), unused -> new EventConsumer())
                .accept(event));
        consumers.values().removeIf(consumer -> consumer.rows.isEmpty());
        Map<String, List<String>> columns = Tables.columnsIn(rig.source, rig.database);
        Tables tables = new Tables();
        consumers.forEach((table, consumer) -> {
            consumer.rows.forEach(row -> row.retain(columns.getOrDefault(table, List.of())));
            tables.put(table, consumer.rows);
        });
        return tables;
    }

    private void accept(JsonNode event) {
        String op = event.get("op").asText();
        JsonNode before = event.path("before");
        JsonNode after = event.path("after");
        JsonNode gtid = event.at("/source/gtid");
        if (op.equals("t")) {
            rows.clear();
            followed.clear();
        } else if (op.equals("r")) {
            put(after.deepCopy());
            followed.remove(after.path("id"));
        } else if (gtid.isTextual()) {
            assertThat(logged.add(gtid + op + before + after))
                    .as("%s comes once", event)
                    .isTrue();
            requireNoGap(event, before.isObject() ? before : after);
            change(before, after);
        } else {
            // A delete for a row that went without one, as in a TRUNCATE.
            assertThat(find(before)).as("the rows before %s", event).isNotEmpty();
            followed.remove(before.path("id"));
            change(before, after);
        }
    }

    private void requireNoGap(JsonNode event, JsonNode subject) {
        if (subject.has("id") && !followed.add(subject.get("id"))) {
            assertThat(find(subject))
                    .as("the rows before %s", event)
                    .hasSize(event.path("before").isObject() ? 1 : 0);
        }
    }

    private void change(JsonNode before, JsonNode after) {
        JsonNode subject = before.isObject() ? before : after;
        List<ObjectNode> held = find(subject);
        ObjectNode row = subject.deepCopy();
        if (before.isObject() && !held.isEmpty()) {
            row = held.get(0).setAll(row);
            rows.remove(row);
        }
        if (after.isObject()) {
            put(row.setAll((ObjectNode) after));
        }
    }

    private void put(ObjectNode row) {
        if (row.has("id")) {
            rows.removeAll(find(row));
        }
        rows.add(row);
    }

    private List<ObjectNode> find(JsonNode image) {
        return rows.stream()
                .filter(row -> image.has("id") ? image.get("id").equals(row.get("id")) : image.equals(row))
                .toList();
    }
}
