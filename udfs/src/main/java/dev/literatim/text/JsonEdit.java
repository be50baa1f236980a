package dev.literatim.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.literatim.bytes.Damaged;
import java.util.List;

/**
 * One step of a partial JSON update.
 *
 * @param path in MySQL's syntax, such as {@code $."a b"[1]}
 * @param value JSON text; empty for a removal
 */
public record JsonEdit(Operation operation, String path, String value) {
    /** In the binlog's order. */
    public enum Operation {
        REPLACE,
        INSERT,
        REMOVE
    }

    /**
     * Returns the edited document as MySQL would print it. Numbers keep their spelling, and values their
     * {@link JsonTypes}.
     */
    public static byte[] applyAll(List<JsonEdit> edits, byte[] document) {
        JsonTree tree = JsonTypes.parse(document);
        for (JsonEdit edit : edits) {
            tree = edit.applyTo(tree);
        }
        return JsonTypes.cell(tree);
    }

    private JsonTree applyTo(JsonTree root) {
        List<JsonPath.Leg> legs = JsonPath.parse(path);
        if (legs.isEmpty()) {
            return newValue();
        }
        JsonTree parent = root;
        for (JsonPath.Leg leg : legs.subList(0, legs.size() - 1)) {
            parent = child(parent, leg);
        }
        JsonPath.Leg last = legs.get(legs.size() - 1);
        if (operation != Operation.INSERT) {
            child(parent, last);
        }
        if (parent instanceof JsonTree.Members object && last instanceof JsonPath.Member member) {
            if (operation == Operation.REMOVE) {
                object.members().remove(member.name());
            } else {
                object.members().put(member.name(), newValue());
            }
        } else if (parent instanceof JsonTree.Items array && last instanceof JsonPath.Item item) {
            int index = Math.max(0, Math.min(item.in(array), array.items().size()));
            switch (operation) {
                case REPLACE -> array.items().set(index, newValue());
                case INSERT -> array.items().add(index, newValue());
                case REMOVE -> array.items().remove(index);
            }
        } else {
            throw mismatch();
        }
        return root;
    }

    private JsonTree child(JsonTree parent, JsonPath.Leg leg) {
        if (parent instanceof JsonTree.Members object
                && leg instanceof JsonPath.Member member
                && object.members().containsKey(member.name())) {
            return object.members().get(member.name());
        }
        if (parent instanceof JsonTree.Items array
                && leg instanceof JsonPath.Item item
                && item.in(array) >= 0
                && item.in(array) < array.items().size()) {
            return array.items().get(item.in(array));
        }
        throw mismatch();
    }

    private JsonTree newValue() {
        return JsonTypes.parse(value.getBytes(UTF_8));
    }

    private Damaged mismatch() {
        return new Damaged("a partial JSON update of " + path + ", which the document does not have");
    }
}
