package dev.literatim.events;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A row's event in any envelope, read back from where it was sent. */
public final class PastEvent {
    private final Map<String, String> members;
    private final Envelope envelope;
    private final Map<String, String> before;
    private final Map<String, String> after;

    /** The schemas of an envelope's fields, where it has them. */
    private final Map<String, Map<String, String>> schemas;

    private PastEvent(Map<String, String> message) {
        boolean wrapped = message.keySet().equals(Set.of("schema", "payload"));
        members = wrapped ? Members.of(message.get("payload")) : message;
        schemas = wrapped ? ConnectSchemas.byName(message.get("schema")) : Map.of();
        if (wrapped || members.containsKey("op")) {
            envelope = wrapped
                    ? Envelope.CONNECT
                    : Members.of(members.get("source")).containsKey("connector")
                            ? Envelope.DEBEZIUM
                            : Envelope.LITERATIM;
            before = Members.of(members.get("before"));
            after = Members.of(members.get("after"));
            return;
        }
        envelope = members.containsKey("isDdl") ? Envelope.CANAL : Envelope.MAXWELL;
        String type = members.getOrDefault("type", "").toLowerCase(Locale.ROOT);
        Map<String, String> data = row(members.get("data"));
        after = type.equals("\"delete\"") ? Map.of() : data;
        before = type.equals("\"insert\"") ? Map.of() : new LinkedHashMap<>(data);
        if (type.equals("\"update\"")) {
            before.putAll(row(members.get("old")));
        }
    }

    /** Canal has each row in an array. */
    private static Map<String, String> row(@Nullable String json) {
        return Members.of(json != null && json.startsWith("[") ? json.substring(1) : json);
    }

    /** Empty if the message is anything else. */
    public static Optional<PastEvent> read(byte[] message) {
        return Optional.of(new PastEvent(Members.of(new String(message, UTF_8))))
                .filter(event -> !(event.before.isEmpty() && event.after.isEmpty()));
    }

    /** The row that it takes away, as text that is the same for equal rows. */
    public Optional<String> removed() {
        return image(before, "before");
    }

    /** The row that it leaves, in the form of {@link #removed}. */
    public Optional<String> added() {
        return image(after, "after");
    }

    private Optional<String> image(Map<String, String> row, String side) {
        return row.isEmpty()
                ? Optional.empty()
                : Optional.of(Members.print(row) + (envelope == Envelope.CONNECT ? fields(side) : jsonNulls(side)));
    }

    /** Those of the schema of the row before or after, which say what its values mean. */
    String fields(String side) {
        return schemas.getOrDefault(Events.quoted(side), Map.of()).getOrDefault("fields", ConnectSchemas.NO_FIELDS);
    }

    String jsonNulls(String side) {
        return Members.of(members.get(JsonNulls.MEMBER)).getOrDefault(side, "[]");
    }

    Envelope envelope() {
        return envelope;
    }

    Map<String, String> members() {
        return members;
    }

    Map<String, String> after() {
        return after;
    }
}
