package dev.literatim.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.literatim.schema.DataType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Set;
import java.util.UUID;

/** Turns a cell into a Java value. Text and labels are in UTF-8 by then. */
final class JavaValues {
    private JavaValues() {}

    static boolean temporal(Values.Field field) {
        return Set.of(DataType.DATE, DataType.TIME, DataType.DATETIME, DataType.TIMESTAMP)
                .contains(field.type());
    }

    static Object of(Values.Field field, byte[] cell) {
        return switch (field.type().family()) {
            case BYTES, GEOMETRY -> cell.clone();
            case BIT -> new BigInteger(1, cell);
            case VECTOR -> vector(cell);
            default -> of(field, new String(cell, UTF_8));
        };
    }

    private static Object of(Values.Field field, String text) {
        return switch (field.type().family()) {
            case INTEGER, YEAR ->
                field.type() == DataType.BIGINT && field.unsigned() ? new BigInteger(text) : Long.valueOf(text);
            case DECIMAL -> new BigDecimal(text);
            case FLOAT -> Float.valueOf(text);
            case DOUBLE -> Double.valueOf(text);
            case DATE -> LocalDate.parse(text);
            case DATETIME -> LocalDateTime.parse(text.replace(' ', 'T'));
            case TIMESTAMP -> LocalDateTime.parse(text.replace(' ', 'T')).toInstant(ZoneOffset.UTC);
            case TIME -> Duration.parse(text.replaceFirst("(-?)(\\d+):(\\d+):(.*)", "$1PT$2H$3M$4S"));
            case SET -> text.isEmpty() ? List.of() : List.of(text.split(",", -1));
            case UUID -> UUID.fromString(text);
            default -> text;
        };
    }

    private static float[] vector(byte[] cell) {
        float[] numbers = new float[cell.length / Float.BYTES];
        ByteBuffer.wrap(cell).order(ByteOrder.LITTLE_ENDIAN).asFloatBuffer().get(numbers);
        return numbers;
    }
}
