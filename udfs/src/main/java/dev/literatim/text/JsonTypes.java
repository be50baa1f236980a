package dev.literatim.text;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.stream.Collectors.joining;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Damaged;
import java.util.Arrays;
import java.util.Locale;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * The types of the values in a MySQL JSON document that its text does not tell: dates, times, bytes, decimals, and
 * integers of the other signedness than the server's parser gives. A cell may carry them after its text, between
 * control characters, which the text never holds.
 *
 * <p>A value is named as {@link JsonTypeQuery} finds it: as the root, or by its number among all the members, or all
 * the items, of the document. Each object or array is counted through before those within it.
 */
public final class JsonTypes {
    /** The server's parser makes a smaller integer signed, and one from here on unsigned. */
    public static final long FIRST_UNSIGNED = 1L << 32;

    public static final String SIGNED = "INTEGER";
    public static final String UNSIGNED = "UNSIGNED INTEGER";
    public static final String DECIMAL = "DECIMAL";
    public static final String DOUBLE = "DOUBLE";

    static final char FENCE = 1;
    static final char UNKNOWN = '?';

    private static final Pattern ENTRY = Pattern.compile("([rmi])(\\d+) ([A-Z ]+)");
    private static final String LETTERS = "rmi";

    public enum Role {
        ROOT(0),
        MEMBER(1),
        ITEM(2);

        private final int index;

        Role(int index) {
            this.index = index;
        }
    }

    /** By role and number, under the names that JSON_TYPE gives. */
    private final SortedMap<Long, String> types = new TreeMap<>();

    private final int[] counted = new int[Role.values().length];

    /** Counts the values of one object or array, or the root. Returns the first one's place; the others follow it. */
    public long count(Role role, int values) {
        counted[role.index] += values;
        return place(role.index, counted[role.index] - values + 1);
    }

    private static long place(int role, int number) {
        return ((long) role << Integer.SIZE) + number;
    }

    public void put(long place, String type) {
        types.put(place, type);
    }

    public void clear() {
        types.clear();
        Arrays.fill(counted, 0);
    }

    /** Appends them to a document's text, just as the query does. */
    public void print(Bytes out) {
        for (int role = 0; role < LETTERS.length() && !types.isEmpty(); role++) {
            char letter = LETTERS.charAt(role);
            SortedMap<Long, String> some = types.subMap(place(role, 0), place(role + 1, 0));
            if (!some.isEmpty()) {
                out.put(FENCE)
                        .putUtf8(some.entrySet().stream()
                                .map(one -> "\"" + letter + one.getKey().intValue() + " " + one.getValue() + "\"")
                                .collect(joining(", ", "[", "]")))
                        .put(FENCE);
            }
        }
    }

    public static boolean areIn(byte[] cell, int offset, int length) {
        return length > 0 && cell[offset + length - 1] == FENCE;
    }

    /** Whether the server could not list the document's types. */
    public static boolean areUnknown(byte[] cell, int offset, int length) {
        return areIn(cell, offset, length)
                && IntStream.range(offset + 1, offset + length)
                        .anyMatch(at -> cell[at] == UNKNOWN && cell[at - 1] == FENCE);
    }

    /** The cell without its types. */
    public static byte[] text(byte[] cell) {
        if (!areIn(cell, 0, cell.length)) {
            return cell;
        }
        int end = 0;
        while (cell[end] != FENCE) {
            end++;
        }
        return Arrays.copyOf(cell, end);
    }

    public static JsonTypes of(byte[] cell) {
        JsonTypes listed = new JsonTypes();
        int start = text(cell).length;
        ENTRY.matcher(new String(cell, start, cell.length - start, US_ASCII))
                .results()
                .forEach(entry -> listed.put(
                        place(LETTERS.indexOf(entry.group(1)), Integer.parseInt(entry.group(2))), entry.group(3)));
        return listed;
    }

    public JsonTypes withoutNumbers() {
        types.values().removeAll(Set.of(SIGNED, UNSIGNED, DECIMAL, DOUBLE));
        return this;
    }

    /** The cell's document, in which each value that has such a type is a {@link JsonTree.Typed}. */
    public static JsonTree parse(byte[] cell) {
        if (areUnknown(cell, 0, cell.length)) {
            throw new Damaged("a JSON document that is too large for its types to be listed");
        }
        JsonTypes listed = of(cell);
        JsonTree tree = JsonTree.parse(text(cell));
        return listed.types.isEmpty() ? tree : listed.walk(tree, listed.count(Role.ROOT, 1));
    }

    /** The reverse of {@link #parse}. */
    public static byte[] cell(JsonTree tree) {
        JsonTypes found = new JsonTypes();
        Bytes out = new Bytes();
        found.walk(tree, found.count(Role.ROOT, 1)).print(out);
        found.print(out);
        return out.toArray();
    }

    /** Gives the tree's values their listed types, and lists those that they have. */
    private JsonTree walk(JsonTree value, long place) {
        if (value instanceof JsonTree.Members object) {
            long next = count(Role.MEMBER, object.members().size());
            for (var member : object.members().entrySet()) {
                member.setValue(walk(member.getValue(), next++));
            }
        } else if (value instanceof JsonTree.Items array) {
            long first = count(Role.ITEM, array.items().size());
            for (int i = 0; i < array.items().size(); i++) {
                array.items().set(i, walk(array.items().get(i), first + i));
            }
        } else if (value instanceof JsonTree.Typed typed) {
            put(place, typed.type());
            return value;
        }
        String type = types.get(place);
        return type == null ? value : new JsonTree.Typed(type, value);
    }

    /** For a person. */
    @Override
    public String toString() {
        return types.entrySet().stream()
                .map(one -> Role.values()[(int) (one.getKey() >> Integer.SIZE)]
                                .name()
                                .toLowerCase(Locale.ROOT) + " " + one.getKey().intValue() + " is " + one.getValue())
                .collect(joining(", "));
    }
}
