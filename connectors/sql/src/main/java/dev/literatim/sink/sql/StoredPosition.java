package dev.literatim.sink.sql;

import dev.literatim.catalog.StateJson;
import dev.literatim.position.Position;
import dev.literatim.schema.Refusal;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A position as a pipeline's row holds it. A long one is mostly of servers that no longer write, so its text is stored
 * once, as a note, and each commit writes only the items that differ from that.
 */
final class StoredPosition {
    static final String NOTE = "position base";

    /** No position begins with this. */
    private static final String AGAINST_BASE = "~";

    private static final int LONGEST_WHOLE = 1000;

    /** @param items by their places between the commas */
    private record Difference(int baseHash, Map<Integer, String> items) {}

    /** What has last been written as the note. A writer that goes on after a rollback must {@link #forget} it. */
    private String[] base = {};

    /** Gives the row's text. The consumer must store a new base in the same transaction. */
    String write(Position position, Consumer<Position> newBase) {
        String text = position.toString();
        if (text.length() <= LONGEST_WHOLE) {
            return text;
        }
        String[] items = text.split(",", -1);
        Map<Integer, String> changed = new TreeMap<>();
        for (int i = 0; items.length == base.length && i < items.length; i++) {
            if (!items[i].equals(base[i])) {
                changed.put(i, items[i]);
            }
        }
        int length = changed.values().stream().mapToInt(String::length).sum();
        if (items.length != base.length || 2 * length > text.length()) {
            newBase.accept(position);
            base = items;
            changed.clear();
        }
        return AGAINST_BASE + StateJson.writeText(new Difference(Arrays.hashCode(base), changed));
    }

    void forget() {
        base = new String[0];
    }

    /** The note is null if there is none. */
    static Position read(String row, @Nullable String note) {
        if (!row.startsWith(AGAINST_BASE)) {
            return Position.of(row);
        }
        Difference difference = StateJson.read(row.substring(AGAINST_BASE.length()), Difference.class);
        String[] items =
                (note == null ? "" : StateJson.read(note, Position.class).toString()).split(",", -1);
        if (Arrays.hashCode(items) != difference.baseHash()) {
            throw new Refusal(
                    "The control tables hold parts of two different positions, as if only some of them had been restored.\nRestore them all from one backup, or start again under another --name with --overwrite.");
        }
        difference.items().forEach((place, item) -> items[place] = item);
        return Position.of(String.join(",", items));
    }
}
