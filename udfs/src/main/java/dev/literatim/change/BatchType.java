package dev.literatim.change;

import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.jspecify.annotations.Nullable;

/** Tells Flink to move batches with {@link BatchSerializer}. */
public final class BatchType extends TypeInformation<Batch> {
    public static final BatchType INSTANCE = new BatchType();
    private static final long serialVersionUID = 1;

    private BatchType() {}

    @Override
    public TypeSerializer<Batch> createSerializer(SerializerConfig config) {
        return BatchSerializer.INSTANCE;
    }

    @Override
    public Class<Batch> getTypeClass() {
        return Batch.class;
    }

    @Override
    public boolean isBasicType() {
        return false;
    }

    @Override
    public boolean isTupleType() {
        return false;
    }

    @Override
    public boolean isKeyType() {
        return false;
    }

    @Override
    public int getArity() {
        return 1;
    }

    @Override
    public int getTotalFields() {
        return 1;
    }

    @Override
    public boolean canEqual(Object other) {
        return other instanceof BatchType;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof BatchType;
    }

    @Override
    public int hashCode() {
        return 1;
    }

    @Override
    public String toString() {
        return "Batch";
    }
}
