package dev.literatim.flink.source;

import dev.literatim.catalog.StateJson;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/** Stores checkpointed state in the same versioned form as the control records. */
record JsonSerializer<T>(Class<T> type) implements SimpleVersionedSerializer<T> {
    @Override
    public int getVersion() {
        return StateJson.VERSION;
    }

    @Override
    public byte[] serialize(T value) {
        return StateJson.write(value);
    }

    @Override
    public T deserialize(int version, byte[] json) {
        StateJson.requireReadable(version, "The checkpoint");
        return StateJson.read(json, type);
    }
}
