package dev.literatim.table;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import java.util.Iterator;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.flink.api.common.state.MapState;
import org.jspecify.annotations.Nullable;

/**
 * The change that made each of a scan's rows. Flink finds a retracted row by all its values, so a retraction must
 * repeat that change's metadata. Equal rows of a table without a key form a stack: its top is under their identity,
 * with the number of those below.
 */
final class RowVersions {
    /** No identity has this character, since each of theirs is a byte. */
    private static final char BELOW = '\u0100';

    private final MapState<String, byte[]> versions;

    /** The state is keyed by bucket. */
    RowVersions(MapState<String, byte[]> versions) {
        this.versions = versions;
    }

    void push(ScanChange change) throws Exception {
        String identity = identity(change);
        byte[] top = versions.get(identity);
        int below = top == null ? 0 : below(top) + 1;
        if (top != null) {
            versions.put(identity + BELOW + below(top), top);
        }
        ScanChange kept = new ScanChange(change.kind(), change.origin(), new Cursor(new byte[0]), change.row());
        versions.put(identity, kept.write(new Bytes().putPacked(below)).toArray());
    }

    /** Forgets the row that the change removes, and returns what made it. Null if it is not known. */
    @Nullable
    ScanChange pop(ScanChange change) throws Exception {
        String identity = identity(change);
        byte[] top = versions.get(identity);
        if (top == null) {
            return null;
        } else if (below(top) == 0) {
            versions.remove(identity);
        } else {
            String next = identity + BELOW + (below(top) - 1);
            versions.put(identity, versions.get(next));
            versions.remove(next);
        }
        return change(top);
    }

    /** Hands over what made each row that the change covers, and forgets it. */
    void empty(ScanChange emptied, Consumer<ScanChange> made) throws Exception {
        for (Iterator<Map.Entry<String, byte[]>> all = versions.iterator(); all.hasNext(); ) {
            ScanChange change = change(all.next().getValue());
            if (emptied.covers(change.row())) {
                made.accept(change);
                all.remove();
            }
        }
    }

    private static String identity(ScanChange change) {
        return new String(change.identity().copy().rest(), ISO_8859_1);
    }

    private static int below(byte[] version) {
        return (int) new Cursor(version).packed();
    }

    private static ScanChange change(byte[] version) {
        Cursor in = new Cursor(version);
        in.packed();
        return ScanChange.read(in);
    }
}
