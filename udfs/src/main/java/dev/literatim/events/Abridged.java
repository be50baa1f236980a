package dev.literatim.events;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import java.util.Arrays;
import java.util.function.Consumer;

/**
 * Gives Connect's keys or values their schemas back. A schema can be hundreds of times the size of its row, so a batch
 * has it only in the first of a run of events. The others begin at the comma after it, and a target's writer completes
 * them one by one. Those of other envelopes pass as they are.
 */
public final class Abridged {
    private static final byte[] START = Events.utf8(ConnectSchemas.START);
    private static final byte[] PAYLOAD = Events.utf8(ConnectSchemas.PAYLOAD);
    private static final String PARTED = "An event was parted from its schema";
    private static final int LINES_AT_ONCE = 256 << 10;

    private byte[] lastWhole = {};
    private int headLength = -1;

    /** Takes each key, or each value, in its order. */
    public byte[] complete(byte[] next) {
        if (next.length == 0) {
            return next;
        } else if (next[0] != ',') {
            lastWhole = next;
            headLength = -1;
            return next;
        }
        if (headLength < 0) {
            headLength = headLength(new Cursor(lastWhole));
        }
        byte[] whole = Arrays.copyOf(lastWhole, headLength + next.length);
        System.arraycopy(next, 0, whole, headLength, next.length);
        return whole;
    }

    /** Passes on the lines, complete, some at a time. */
    public static void completeLines(Cursor lines, Consumer<Cursor> complete) {
        if (!isConnects(lines)) {
            complete.accept(lines);
            return;
        }
        byte[] bytes = lines.array();
        Bytes some = new Bytes();
        if (!has(lines, 0, START)) {
            throw new IllegalStateException(PARTED);
        }
        Cursor head = new Cursor(bytes, lines.position(), headLength(lines));
        while (lines.hasMore()) {
            int start = lines.position();
            int end = start;
            while (bytes[end] != '\n') {
                end++;
            }
            if (bytes[start] == ',') {
                some.put(head);
            } else {
                head = new Cursor(bytes, start, headLength(lines));
            }
            some.put(bytes, lines.take(end + 1 - start), end + 1 - start);
            if (some.size() > LINES_AT_ONCE || !lines.hasMore()) {
                complete.accept(new Cursor(some.array(), 0, some.size()));
                some.clear();
            }
        }
    }

    /** Whether an event, abridged or not, has its payload one level down. */
    static boolean isConnects(Cursor event) {
        return has(event, 0, START) || has(event, 0, PAYLOAD);
    }

    /** A name in a schema has its quotes escaped, and so cannot be taken for the end. */
    private static int headLength(Cursor whole) {
        for (int at = 0; at < whole.remaining(); at++) {
            if (has(whole, at, PAYLOAD)) {
                return at;
            }
        }
        throw new IllegalStateException(PARTED);
    }

    private static boolean has(Cursor bytes, int at, byte[] wanted) {
        int from = bytes.position() + at;
        return at + wanted.length <= bytes.remaining()
                && Arrays.equals(bytes.array(), from, from + wanted.length, wanted, 0, wanted.length);
    }
}
