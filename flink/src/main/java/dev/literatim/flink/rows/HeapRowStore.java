package dev.literatim.flink.rows;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.resolve.RowStore;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** A row store for a source's reader, which has no keyed state. It is written into each checkpoint whole. */
public final class HeapRowStore implements RowStore {
    private final Map<ByteBuffer, Map<ByteBuffer, byte[]>> groups = new HashMap<>();

    /** Takes what {@link #toBytes} gave. */
    public HeapRowStore(byte[] stored) {
        for (Cursor in = new Cursor(stored); in.hasMore(); ) {
            put(in.sized().rest(), in.sized().rest(), in.sized().rest());
        }
    }

    public byte[] toBytes() {
        Bytes out = new Bytes();
        groups.forEach((group, entries) -> entries.forEach(
                (key, value) -> out.putSized(bytes(group)).putSized(bytes(key)).putSized(value)));
        return out.toArray();
    }

    private static byte[] bytes(ByteBuffer wrapped) {
        byte[] bytes = new byte[wrapped.remaining()];
        wrapped.get(0, bytes);
        return bytes;
    }

    private Map<ByteBuffer, byte[]> entries(byte[] group) {
        return groups.getOrDefault(ByteBuffer.wrap(group), Map.of());
    }

    @Override
    public byte @Nullable [] get(byte[] group, byte[] key) {
        return entries(group).get(ByteBuffer.wrap(key));
    }

    @Override
    public void put(byte[] group, byte[] key, byte[] value) {
        groups.computeIfAbsent(ByteBuffer.wrap(group.clone()), unused -> new HashMap<>())
                .put(ByteBuffer.wrap(key.clone()), value);
    }

    @Override
    public void remove(byte[] group, byte[] key) {
        groups.computeIfPresent(ByteBuffer.wrap(group), (unused, entries) -> {
            entries.remove(ByteBuffer.wrap(key));
            return entries.isEmpty() ? null : entries;
        });
    }

    @Override
    public void scan(byte[] group, BiConsumer<byte[], byte[]> visitor) {
        entries(group).forEach((key, value) -> visitor.accept(bytes(key), value));
    }

    @Override
    public void clear(byte[] group) {
        groups.remove(ByteBuffer.wrap(group));
    }
}
