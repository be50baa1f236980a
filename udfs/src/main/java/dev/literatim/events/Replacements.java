package dev.literatim.events;

import dev.literatim.schema.TableName;
import java.util.LinkedHashMap;
import java.util.Map;

/** Turns a copied row's event into an update of the row that consumers hold under its key. */
public final class Replacements {
    private Replacements() {}

    /** Both are in one envelope. */
    public static byte[] of(TableName table, PastEvent held, PastEvent copied) {
        Map<String, String> event = new LinkedHashMap<>(copied.members());
        Map<String, String> changed = new LinkedHashMap<>(held.after());
        changed.entrySet().removeAll(copied.after().entrySet());
        event.putAll(
                switch (copied.envelope()) {
                    case LITERATIM, DEBEZIUM, CONNECT -> Map.of("op", "\"u\"", "before", Members.print(held.after()));
                    case MAXWELL -> Map.of("type", "\"update\"", "old", Members.print(changed));
                    case CANAL -> Map.of("type", "\"UPDATE\"", "old", "[" + Members.print(changed) + "]");
                });
        if (!held.jsonNulls("after").equals("[]")) {
            event.put(
                    JsonNulls.MEMBER,
                    "{\"before\":" + held.jsonNulls("after") + ",\"after\":" + copied.jsonNulls("after") + "}");
        }
        String payload = Members.print(event);
        // The row before keeps the schema that it was sent with, which the new one could misread.
        return Events.utf8(
                copied.envelope() == Envelope.CONNECT
                        ? ConnectSchemas.message(
                                ConnectSchemas.envelope(table, held.fields("after"), copied.fields("after")), payload)
                        : payload);
    }
}
