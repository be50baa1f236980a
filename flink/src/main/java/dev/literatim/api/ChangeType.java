package dev.literatim.api;

import dev.literatim.change.OpaqueType;
import java.util.Map;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.TypeInfoFactory;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;

/** Tells Flink how to move and store a {@link Change}. */
final class ChangeType extends OpaqueType<Change> {
    private static final long serialVersionUID = 1;

    ChangeType() {
        super(Change.class);
    }

    @Override
    public TypeSerializer<Change> createSerializer(SerializerConfig config) {
        return new ChangeSerializer();
    }

    /** Flink makes it by reflection. */
    public static final class Factory extends TypeInfoFactory<Change> {
        @Override
        public TypeInformation<Change> createTypeInfo(
                java.lang.reflect.Type type, Map<String, TypeInformation<?>> parameters) {
            return new ChangeType();
        }
    }
}
