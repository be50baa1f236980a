package dev.literatim.sink.sql;

import dev.literatim.apply.NetChanges;
import dev.literatim.apply.Slice;
import dev.literatim.encode.Operation;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Passes changes on to a net effect, but holds back the lines of updated rows, and remembers which of the target's rows
 * each one replaces. In a table without a key, an update must be the only change.
 */
final class UpdatedRows {
    private static final Slice NO_LINE = new Slice(new byte[0], 0, 0);

    /**
     * @param origin the key of the row that it replaces
     * @param fields its line, without the line feed
     */
    record Heir(Slice origin, Slice fields) {}

    private final NetChanges net;
    private final boolean keyless;
    private final Map<Slice, Heir> heirs = new LinkedHashMap<>();
    private final Set<Slice> touched = new HashSet<>();
    private @Nullable Slice superseded;

    UpdatedRows(NetChanges net, boolean keyless) {
        this.net = net;
        this.keyless = keyless;
    }

    void add(Operation operation, Slice key, Slice line) {
        Heir earlier = heirs.remove(key);
        Slice present = touched.add(key) ? key : earlier == null ? null : earlier.origin();
        Slice origin = operation == Operation.UPDATE ? present : operation == Operation.INSERT ? superseded : null;
        superseded = operation == Operation.SUPERSEDE ? present : null;
        if (origin == null) {
            net.add(operation, key, line);
        } else if (keyless) {
            heirs.put(key, new Heir(origin, key));
        } else {
            net.add(operation, key, NO_LINE);
            heirs.put(key, new Heir(origin, new Slice(line.array(), line.offset(), line.length() - 1)));
        }
    }

    List<Heir> all() {
        return new ArrayList<>(heirs.values());
    }
}
