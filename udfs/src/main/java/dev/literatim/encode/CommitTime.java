package dev.literatim.encode;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import java.util.OptionalLong;

/** The mark that comes first among one transaction's changes to a table that has a history. Spools have it too. */
public final class CommitTime {
    private CommitTime() {}

    /** It has the form of a SQL target's change, with the time for its key and no line. */
    public static void write(long epochMillis, Bytes out) {
        int mark = out.put(Operation.COMMITTED_AT.code()).openSized();
        out.putFixed(epochMillis, Long.BYTES).closeSized(mark);
        out.closeSized(out.openSized());
    }

    /** Moves past the mark, if one comes next, and gives its milliseconds. */
    public static OptionalLong read(Cursor changes) {
        if (!changes.hasMore() || changes.array()[changes.position()] != Operation.COMMITTED_AT.code()) {
            return OptionalLong.empty();
        }
        changes.u8();
        long millis = changes.sized().fixed(Long.BYTES);
        changes.sized();
        return OptionalLong.of(millis);
    }
}
