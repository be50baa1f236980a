package dev.literatim.flink.rows;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.literatim.resolve.RowStore;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.RetriableException;
import java.util.Iterator;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeutils.base.StringSerializer;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.jspecify.annotations.Nullable;

/**
 * A row store in one map state, with a namespace for each group. Bytes are kept as Latin-1 strings, since a backend on
 * the heap could not compare arrays.
 */
public final class KeyedRowStore implements RowStore {

    private static final byte[] NOTHING = {};

    private final KeyedStateBackend<?> backend;
    private final MapStateDescriptor<String, byte[]> state;

    /** The name is the state's in savepoints. */
    public KeyedRowStore(KeyedStateBackend<?> backend, String name) {
        state = new MapStateDescriptor<>(name, StringSerializer.INSTANCE, BytePrimitiveArraySerializer.INSTANCE);
        this.backend = backend;
    }

    private interface Access<T> {
        T to(MapState<String, byte[]> map) throws Exception;
    }

    private <T extends @Nullable Object> T use(byte[] group, char part, Access<T> access) {
        try {
            return access.to(backend.getPartitionedState(text(group) + part, StringSerializer.INSTANCE, state));
        } catch (Refusal | RetriableException e) {
            throw e;
        } catch (Exception e) {
            throw new Refusal(
                    "The row state cannot be kept on disk: " + e
                            + "\nMake room in --state-dir, or on a cluster in io.tmp.dirs. The target is intact.",
                    e);
        }
    }

    private static String text(byte[] bytes) {
        return new String(bytes, ISO_8859_1);
    }

    @Override
    public byte @Nullable [] get(byte[] group, byte[] key) {
        return this.<byte @Nullable []>use(group, 'a', map -> map.get(text(key)));
    }

    @Override
    public void put(byte[] group, byte[] key, byte[] value) {
        use(group, 'a', map -> {
            map.put(text(key), value);
            return map;
        });
    }

    @Override
    public void remove(byte[] group, byte[] key) {
        use(group, 'a', map -> {
            map.remove(text(key));
            return map;
        });
    }

    @Override
    public void scan(byte[] group, BiConsumer<byte[], byte[]> entries) {
        iterate(
                group,
                iterator -> iterator.forEachRemaining(
                        entry -> entries.accept(entry.getKey().getBytes(ISO_8859_1), entry.getValue())));
    }

    /** Flink's own way would gather all the deletes in memory. */
    @Override
    public void clear(byte[] group) {
        iterate(group, iterator -> {
            while (iterator.hasNext()) {
                iterator.next();
                iterator.remove();
            }
        });
    }

    /**
     * RocksDB ends a scan at the first live entry beyond it, however many deleted ones lie between. So one is put just
     * behind the group meanwhile, which keeps the cost of many cascades in line with their rows.
     */
    private void iterate(byte[] group, Consumer<Iterator<Map.Entry<String, byte[]>>> work) {
        use(group, 'b', map -> {
            map.put("", NOTHING);
            return map;
        });
        work.accept(use(group, 'a', MapState::iterator));
        use(group, 'b', map -> {
            map.remove("");
            return map;
        });
    }
}
