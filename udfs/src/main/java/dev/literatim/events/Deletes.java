package dev.literatim.events;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.literatim.schema.TableName;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * Spells deletes for rows of one table that have gone without the log saying so. Each is in the envelope and the
 * spelling in which its row was sent, so that whoever took the row can take it back.
 */
public final class Deletes {
    private final EventFormat format;
    private final TableName table;
    private final long epochMillis;
    private final Map<Envelope, Map<String, String>> templates = new EnumMap<>(Envelope.class);

    public Deletes(EventFormat format, TableName table, long epochMillis) {
        this.format = format;
        this.table = table;
        this.epochMillis = epochMillis;
    }

    /** Of the whole row that an event left. Empty if it left none. */
    public Optional<byte[]> ofRow(PastEvent last) {
        Map<String, String> event = template(last.envelope());
        for (String name : List.of("pkNames", "mysqlType", "sqlType")) {
            event.computeIfPresent(name, last.members()::getOrDefault);
        }
        if (!last.jsonNulls("after").equals("[]")) {
            event.put(JsonNulls.MEMBER, "{\"before\":" + last.jsonNulls("after") + ",\"after\":[]}");
        }
        return spell(last.envelope(), event, last.after(), last.fields("after"));
    }

    /** As {@link #ofRow}, with only the columns that are in the message's key. */
    public Optional<byte[]> ofKey(byte[] key, PastEvent last) {
        Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        names.addAll(
                new KeySpelling(last.envelope(), List.of(), null).columnsIn(key).keySet());
        Map<String, String> row = new LinkedHashMap<>(last.after());
        row.keySet().removeIf(name -> !names.contains(name));
        return ofColumns(last.envelope(), row, key);
    }

    /** Of a row of which nothing is left but its key. */
    public Optional<byte[]> ofKey(byte[] key, KeySpelling spelling) {
        return ofColumns(spelling.envelope(), spelling.columnsIn(key), key);
    }

    private Optional<byte[]> ofColumns(Envelope envelope, Map<String, String> columns, byte[] key) {
        Map<String, String> event = template(envelope);
        event.replace(
                "pkNames",
                "["
                        + String.join(
                                ",",
                                columns.keySet().stream().map(Events::quoted).toList()) + "]");
        return spell(
                envelope,
                event,
                columns,
                ConnectSchemas.fieldsOf(Members.of(new String(key, UTF_8)).get("schema")));
    }

    /** A truncation has all that a delete needs beside its row: the table, the time, and no GTID. */
    private Map<String, String> template(Envelope envelope) {
        return new LinkedHashMap<>(templates.computeIfAbsent(
                envelope,
                unused -> Members.of(new String(
                        format.in(envelope == Envelope.CONNECT ? Envelope.DEBEZIUM : envelope)
                                .truncation(table, epochMillis)
                                .event(),
                        UTF_8))));
    }

    /** The fields are those of the columns' schema, for the envelope that has one. */
    private Optional<byte[]> spell(
            Envelope envelope, Map<String, String> event, Map<String, String> columns, String fields) {
        if (columns.isEmpty()) {
            return Optional.empty();
        }
        String row = Members.print(columns);
        event.putAll(
                switch (envelope) {
                    case LITERATIM, DEBEZIUM, CONNECT -> Map.of("op", "\"d\"", "before", row);
                    case MAXWELL -> Map.of("type", "\"delete\"", "data", row);
                    case CANAL -> Map.of("isDdl", "false", "type", "\"DELETE\"", "data", "[" + row + "]");
                });
        String payload = Members.print(event);
        return Optional.of(Events.utf8(
                envelope == Envelope.CONNECT
                        ? ConnectSchemas.message(ConnectSchemas.envelope(table, fields, fields), payload)
                        : payload));
    }
}
