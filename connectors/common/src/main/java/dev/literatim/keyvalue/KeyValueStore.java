package dev.literatim.keyvalue;

import dev.literatim.catalog.StateJson;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One pipeline's records in its target, by key. A value may be of any size. */
public interface KeyValueStore extends AutoCloseable {
    Optional<byte[]> get(String key);

    /** In no order. */
    List<byte[]> list(String prefix);

    /** For records that any command may write. It takes effect at once. Null removes the record. */
    void put(String key, byte @Nullable [] value);

    @Override
    void close();

    default <T> Optional<T> get(String key, Class<T> type) {
        return get(key).map(json -> StateJson.read(json, type));
    }

    default <T> List<T> list(String prefix, Class<T> type) {
        return list(prefix).stream().map(json -> StateJson.read(json, type)).toList();
    }
}
