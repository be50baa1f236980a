package dev.literatim.api;

import dev.literatim.catalog.StateJson;
import dev.literatim.schema.TableName;
import java.io.IOException;
import org.apache.flink.api.common.typeutils.SimpleTypeSerializerSnapshot;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.jspecify.annotations.Nullable;

/** Writes a change as a format version and its sized bytes. */
final class ChangeSerializer extends TypeSerializer<Change> {
    private static final long serialVersionUID = 1;

    @Override
    public void serialize(Change change, DataOutputView out) throws IOException {
        out.writeByte(StateJson.VERSION);
        byte[] encoded = change.encoded();
        out.writeInt(encoded.length);
        out.write(encoded);
    }

    @Override
    public Change deserialize(DataInputView in) throws IOException {
        StateJson.requireReadable(in.readUnsignedByte(), "A stored change");
        byte[] encoded = new byte[in.readInt()];
        in.readFully(encoded);
        return new Change(encoded);
    }

    @Override
    public Change deserialize(Change reuse, DataInputView in) throws IOException {
        return deserialize(in);
    }

    @Override
    public Change copy(Change from) {
        return from;
    }

    @Override
    public Change copy(Change from, Change reuse) {
        return from;
    }

    @Override
    public void copy(DataInputView in, DataOutputView out) throws IOException {
        serialize(deserialize(in), out);
    }

    @Override
    public Change createInstance() {
        return ChangeFormat.truncation(new TableName("", ""), 0);
    }

    @Override
    public boolean isImmutableType() {
        return true;
    }

    @Override
    public int getLength() {
        return -1;
    }

    @Override
    public TypeSerializerSnapshot<Change> snapshotConfiguration() {
        return new Snapshot();
    }

    @Override
    public TypeSerializer<Change> duplicate() {
        return this;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof ChangeSerializer;
    }

    @Override
    public int hashCode() {
        return ChangeSerializer.class.getName().hashCode();
    }

    /** Savepoints name this class. */
    public static final class Snapshot extends SimpleTypeSerializerSnapshot<Change> {
        public Snapshot() {
            super(ChangeSerializer::new);
        }
    }
}
