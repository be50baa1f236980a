package dev.literatim.sink.iceberg;

import static java.util.Objects.requireNonNull;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** What some changes to one table come to: a row that is added and removed again is never written. */
final class ChangeBuffer implements RowBuffer {

    private static final class Net {
        byte @Nullable [] row;
        int added;
        int removed;
    }

    private final Map<RowKey, Net> byKey = new LinkedHashMap<>();
    private final boolean upserts;
    private long bytes;

    /** @param upserts a row that is added takes the place of any with its key */
    ChangeBuffer(boolean upserts) {
        this.upserts = upserts;
    }

    @Override
    public long bytes() {
        return bytes;
    }

    @Override
    public void take(Cursor changes, UnaryOperator<Cursor> widening, long time) {
        int kind = changes.u8();
        boolean adds = (kind & IcebergFormat.ADDS) != 0;
        byte[] unkeyed = (kind & IcebergFormat.UNKEYED) == 0
                ? null
                : widening.apply(changes.sized()).rest();
        Net net = byKey.computeIfAbsent(
                unkeyed == null ? RowKey.read(changes) : RowKey.of(new Bytes(unkeyed.length).put(unkeyed)), unused -> {
                    bytes += ENTRY_BYTES;
                    return new Net();
                });
        if (upserts) {
            net.added = 0;
            net.removed = 1;
        } else if (!adds && net.added > 0) {
            net.added--;
        } else if (!adds) {
            net.removed++;
        }
        if (adds) {
            bytes -= net.row == null ? 0 : net.row.length;
            net.row = unkeyed == null ? widening.apply(changes.sized()).rest() : unkeyed;
            bytes += net.row.length;
            net.added++;
        }
    }

    @Override
    public byte[] write(DataFileWriter files) {
        NavigableMap<RowKey, Integer> removals = new TreeMap<>();
        byKey.forEach((key, net) -> {
            if (net.removed > 0) {
                removals.put(key, net.removed);
            }
            for (int i = 0; i < net.added; i++) {
                files.write(new Cursor(requireNonNull(net.row)));
            }
        });
        return files.finishAsPart(removals);
    }
}
