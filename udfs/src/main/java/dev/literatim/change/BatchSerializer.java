package dev.literatim.change;

import dev.literatim.catalog.StateJson;
import java.io.IOException;
import java.util.List;
import java.util.OptionalLong;
import org.apache.flink.api.common.typeutils.SimpleTypeSerializerSnapshot;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.jspecify.annotations.Nullable;

/**
 * Writes the header as JSON and the rows as they are, unless the {@link LocalExchange} takes the batch. Each batch that
 * it reads has an array of its own.
 */
public final class BatchSerializer extends TypeSerializer<Batch> {
    public static final BatchSerializer INSTANCE = new BatchSerializer();
    private static final long serialVersionUID = 1;

    /** In place of the header's length. */
    private static final int TICKET = -1;

    /** Each task that sends batches has a serializer of its own. */
    private transient @Nullable LocalExchange exchange;

    @Override
    public void serialize(Batch batch, DataOutputView out) throws IOException {
        exchange = exchange == null ? new LocalExchange() : exchange;
        // A schema, which has many receivers and is part of their state, has no bytes and so never gets a ticket.
        OptionalLong ticket = exchange.leave(batch);
        if (ticket.isPresent()) {
            out.writeInt(TICKET);
            out.writeLong(ticket.getAsLong());
            return;
        }
        byte[] header = StateJson.write(batch.header());
        out.writeInt(header.length);
        out.write(header);
        out.writeInt(batch.length());
        out.write(batch.bytes(), 0, batch.length());
    }

    @Override
    public Batch deserialize(DataInputView in) throws IOException {
        int first = in.readInt();
        return first == TICKET
                ? LocalExchange.take(in.readLong())
                : Batch.of(StateJson.read(bytes(first, in), BatchHeader.class), bytes(in.readInt(), in));
    }

    @Override
    public Batch deserialize(Batch reuse, DataInputView in) throws IOException {
        return deserialize(in);
    }

    private static byte[] bytes(int length, DataInputView in) throws IOException {
        byte[] bytes = new byte[length];
        in.readFully(bytes);
        return bytes;
    }

    @Override
    public Batch copy(Batch from) {
        return from.copy();
    }

    @Override
    public Batch copy(Batch from, Batch reuse) {
        return from.copy();
    }

    @Override
    public void copy(DataInputView in, DataOutputView out) throws IOException {
        serialize(deserialize(in), out);
    }

    @Override
    public Batch createInstance() {
        return Batch.of(
                new BatchHeader.LogBatch(0, 0, 0, 0, List.of(), null, null, false, null, null, false), new byte[0]);
    }

    @Override
    public boolean isImmutableType() {
        return false;
    }

    @Override
    public int getLength() {
        return -1;
    }

    @Override
    public TypeSerializerSnapshot<Batch> snapshotConfiguration() {
        return new Snapshot();
    }

    @Override
    public TypeSerializer<Batch> duplicate() {
        return this;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof BatchSerializer;
    }

    @Override
    public int hashCode() {
        return BatchSerializer.class.getName().hashCode();
    }

    /** Checkpoints name this class. */
    public static final class Snapshot extends SimpleTypeSerializerSnapshot<Batch> {
        public Snapshot() {
            super(() -> INSTANCE);
        }
    }
}
