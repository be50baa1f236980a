package dev.literatim.table;

import dev.literatim.schema.Column;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.Table;
import java.util.List;
import java.util.UUID;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.DecimalType;

/** The types of Flink that hold every value of the source's. */
final class CatalogTypes {
    private static final DataType UNSIGNED_64 = DataTypes.DECIMAL(20, 0);

    private CatalogTypes() {}

    static DataType of(ColumnType type) {
        return switch (type.family()) {
            case INTEGER -> integer(type.base().width() * Byte.SIZE + (type.unsigned() ? 1 : 0));
            case BIT -> type.length() == 1 ? DataTypes.BOOLEAN() : integer(type.length() + 1);
            case YEAR -> DataTypes.SMALLINT();
            case DECIMAL ->
                type.length() <= DecimalType.MAX_PRECISION
                        ? DataTypes.DECIMAL(type.length(), type.scale())
                        : DataTypes.STRING();
            case FLOAT -> DataTypes.FLOAT();
            case DOUBLE -> DataTypes.DOUBLE();
            case DATE -> DataTypes.DATE();
            case DATETIME -> DataTypes.TIMESTAMP(type.scale());
            case TIMESTAMP -> DataTypes.TIMESTAMP_LTZ(type.scale());
            // Flink's TIME is a time of day in milliseconds, and MySQL's is up to 838 hours either way in microseconds.
            case TIME, TEXT, ENUM, SET, JSON, UUID, INET -> DataTypes.STRING();
            case BYTES, GEOMETRY -> DataTypes.BYTES();
            case VECTOR -> DataTypes.ARRAY(DataTypes.FLOAT().notNull());
        };
    }

    /** @param bits with the sign's */
    private static DataType integer(int bits) {
        if (bits <= Short.SIZE) {
            return bits <= Byte.SIZE ? DataTypes.TINYINT() : DataTypes.SMALLINT();
        }
        return bits <= Integer.SIZE ? DataTypes.INT() : bits <= Long.SIZE ? DataTypes.BIGINT() : UNSIGNED_64;
    }

    /** The key is the one by which the source's rows are known, which may be a unique index. */
    static Schema schema(Table table, RowOptions options) {
        Schema.Builder schema = Schema.newBuilder();
        List<Column> key = table.keyColumns();
        for (Column column : table.columns()) {
            boolean nullable = column.nullable() || (options.nullForZeroDates() && FieldEncoders.isDate(column.type()));
            DataType type = of(column.type());
            schema.column(column.name(), nullable && !key.contains(column) ? type : type.notNull());
        }
        if (!key.isEmpty() && !options.appends()) {
            schema.primaryKeyNamed("PRIMARY", key.stream().map(Column::name).toList());
        }
        return schema.build();
    }
}
