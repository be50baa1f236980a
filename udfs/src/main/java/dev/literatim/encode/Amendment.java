package dev.literatim.encode;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntPredicate;

/**
 * An update for which an UPDATE of some columns writes much less than a new row would. It is encoded as the whole row's
 * line, the columns as bits, and the length of those.
 *
 * @param line with its line feed
 * @param changed the positions of the columns that may have changed
 */
public record Amendment(Cursor line, BitSet changed) {
    /** Servers keep values of this size apart from their row, and leave them where they are if they stay the same. */
    static final int SHORTEST_LINE = 4 << 10;

    /** A statement is slower for each byte than a bulk load. */
    private static final int MOST_CHANGED = 64 << 10;

    private static final int CHANGED_SHARE = 4;

    /** Appends the columns to the line that begins there, if it has changed little enough. Returns whether it has. */
    static boolean append(Bytes out, int start, IntPredicate changes) {
        BitSet changed = new BitSet();
        int changedBytes = 0;
        for (int at = start, from = start, column = 0; at < out.size(); at++) {
            if (out.array()[at] == '\t' || out.array()[at] == '\n') {
                if (changes.test(column)) {
                    changed.set(column);
                    changedBytes += at - from;
                }
                column++;
                from = at + 1;
            }
        }
        if (changed.isEmpty() || changedBytes > Math.min(MOST_CHANGED, (out.size() - start) / CHANGED_SHARE)) {
            return false;
        }
        byte[] bits = changed.toByteArray();
        out.put(bits).putFixed(bits.length, Short.BYTES);
        return true;
    }

    public static Amendment read(Cursor in) {
        int end = in.position() + in.remaining() - Short.BYTES;
        int bits = end - (int) Cursor.littleEndian(in.array(), end, Short.BYTES);
        return new Amendment(
                new Cursor(in.array(), in.position(), bits - in.position()),
                BitSet.valueOf(Arrays.copyOfRange(in.array(), bits, end)));
    }

    /** The effect of an earlier amendment to the same row, and then of this one. */
    public Amendment after(Amendment earlier) {
        BitSet either = (BitSet) changed.clone();
        either.or(earlier.changed);
        return new Amendment(line, either);
    }

    /** The line's fields, of which the unchanged ones are {@link Fields#ABSENT}. */
    public List<Fields.Field> fields() {
        List<Fields.Field> fields = new ArrayList<>();
        byte[] bytes = line.array();
        // The unchanged ones are not read, since the heap may have no room for another copy of them.
        for (int at = line.position(), from = at; at < line.position() + line.remaining(); at++) {
            if (bytes[at] == '\t' || bytes[at] == '\n') {
                fields.add(
                        changed.get(fields.size())
                                ? Fields.readLine(new Cursor(bytes, from, at - from))
                                        .get(0)
                                : new Fields.Field(Fields.ABSENT, new byte[0]));
                from = at + 1;
            }
        }
        return fields;
    }
}
