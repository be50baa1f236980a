package dev.literatim.table;

import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.types.DataType;

/** The metadata columns that a table can declare. */
enum Metadata {
    OPERATION(DataTypes.STRING().notNull()),
    TIME(DataTypes.TIMESTAMP_LTZ(3).notNull()),
    POSITION(DataTypes.STRING()),
    DATABASE(DataTypes.STRING().notNull()),
    TABLE(DataTypes.STRING().notNull());

    @SuppressWarnings("ImmutableEnumChecker")
    private final DataType type;

    Metadata(DataType type) {
        this.type = type;
    }

    static Metadata named(String key) {
        return valueOf(key.toUpperCase(Locale.ROOT));
    }

    static Map<String, DataType> types() {
        Map<String, DataType> types = new LinkedHashMap<>();
        Stream.of(values()).forEach(metadata -> types.put(metadata.key(), metadata.type));
        return types;
    }

    String key() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** Whether it differs between the change that made a row and the change that removes it. */
    boolean ofChange() {
        return this != DATABASE && this != TABLE;
    }
}
