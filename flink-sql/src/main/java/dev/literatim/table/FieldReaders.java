package dev.literatim.table;

import static java.util.Objects.requireNonNull;

import dev.literatim.bytes.Cursor;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericArrayData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/** Makes Flink's values of what {@link FieldEncoders} have spelled. */
final class FieldReaders {
    private FieldReaders() {}

    static Function<Cursor, Object> of(Field field) {
        return switch (field.type().getTypeRoot()) {
            case BOOLEAN -> in -> in.u8() != 0;
            case TINYINT -> in -> (byte) in.u8();
            case SMALLINT -> in -> (short) in.fixed(Short.BYTES);
            case INTEGER, DATE, TIME_WITHOUT_TIME_ZONE -> in -> (int) in.fixed(Integer.BYTES);
            case BIGINT -> in -> in.fixed(Long.BYTES);
            case DECIMAL -> decimal((DecimalType) field.type());
            case FLOAT -> FieldReaders::readFloat;
            case DOUBLE -> in -> Double.longBitsToDouble(in.fixed(Double.BYTES));
            case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
                in -> {
                    long micros = in.fixed(Long.BYTES);
                    return TimestampData.fromEpochMillis(
                            Math.floorDiv(micros, 1000), Math.floorMod(micros, 1000) * 1000);
                };
            case CHAR, VARCHAR -> FieldReaders::readText;
            case ARRAY -> field.isArrayOf(LogicalTypeRoot.FLOAT) ? FieldReaders::readVector : FieldReaders::readLabels;
            default -> in -> in.bytes(in.packed());
        };
    }

    private static Function<Cursor, Object> decimal(DecimalType type) {
        int precision = type.getPrecision();
        int scale = type.getScale();
        return DecimalData.isCompact(precision)
                ? in -> DecimalData.fromUnscaledLong(in.fixed(Long.BYTES), precision, scale)
                : in -> requireNonNull(DecimalData.fromUnscaledBytes(in.bytes(in.packed()), precision, scale));
    }

    /** The bytes are copied, since a join may keep the value for long. */
    static StringData readText(Cursor in) {
        return StringData.fromBytes(in.bytes(in.packed()));
    }

    private static float readFloat(Cursor in) {
        return Float.intBitsToFloat((int) in.fixed(Float.BYTES));
    }

    private static GenericArrayData readVector(Cursor in) {
        float[] numbers = new float[(int) in.packed() / Float.BYTES];
        for (int i = 0; i < numbers.length; i++) {
            numbers[i] = readFloat(in);
        }
        return new GenericArrayData(numbers);
    }

    private static GenericArrayData readLabels(Cursor in) {
        String labels = in.utf8(in.packed());
        return new GenericArrayData(
                labels.isEmpty()
                        ? new Object[0]
                        : Stream.of(labels.split(",", -1))
                                .map(StringData::fromString)
                                .toArray());
    }
}
