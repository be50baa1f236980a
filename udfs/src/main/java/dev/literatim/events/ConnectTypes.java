package dev.literatim.events;

import static dev.literatim.events.ConnectSchemas.plain;
import static java.util.stream.Collectors.joining;

import dev.literatim.bytes.Bytes;
import dev.literatim.encode.Cell;
import dev.literatim.encode.CellEncoder;
import dev.literatim.encode.JsonCells;
import dev.literatim.encode.TypedEncoder;
import dev.literatim.encode.Unfit;
import dev.literatim.schema.Column;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.DataType;
import dev.literatim.text.Transcoder;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Each column's type in Kafka Connect, and its spelling. They are Debezium's wherever those lose nothing.
 *
 * @param datesAsText a date is a string, which can also be one such as 0000-00-00
 */
record ConnectTypes(JsonCells usual, boolean datesAsText) {
    static final String DECIMAL = "org.apache.kafka.connect.data.Decimal";
    static final String BITS = "io.debezium.data.Bits";
    static final String DATE = "io.debezium.time.Date";
    static final String DATETIME = "io.debezium.time.MicroTimestamp";

    private static final int UNSIGNED_BIGINT_DIGITS = 20;

    static boolean isDate(ColumnType type) {
        return switch (type.family()) {
            case DATE, DATETIME, TIMESTAMP -> true;
            default -> false;
        };
    }

    private static boolean exceedsInt64(ColumnType type) {
        return type.base() == DataType.BIGINT && type.unsigned();
    }

    private boolean isString(ColumnType type) {
        return isDate(type)
                ? datesAsText
                : usual.largeNumbers() == JsonCells.LargeNumbers.STRING
                        && (exceedsInt64(type) || type.base() == DataType.DECIMAL);
    }

    /**
     * The fields of a struct, as a JSON array. None has a default, which JsonConverter would put in place of NULL. Only
     * the key is required, since a sink can neither add a required column nor do without one that has been dropped.
     */
    String fields(List<Column> columns, List<Column> key) {
        return columns.stream()
                .map(column -> ConnectSchemas.field(column.name(), schema(column.type()), !key.contains(column)))
                .collect(joining(",", "[", "]"));
    }

    /** It has no lengths or labels, so that a key keeps its bytes when those change. */
    private String schema(ColumnType type) {
        if (isString(type)) {
            return plain("string");
        }
        return switch (type.family()) {
            case INTEGER -> exceedsInt64(type) ? decimal(UNSIGNED_BIGINT_DIGITS, 0) : integer(type);
            case DECIMAL -> decimal(type.length(), type.scale());
            case FLOAT -> plain("float");
            case DOUBLE -> plain("double");
            case BIT ->
                type.length() == 1
                        ? plain("boolean")
                        : logical("bytes", BITS) + ",\"parameters\":{\"length\":\"" + type.length() + "\"}";
            case YEAR -> logical("int32", "io.debezium.time.Year");
            case DATE -> logical("int32", DATE);
            // Debezium's MicroTime is a time of day.
            case TIME -> logical("int64", "io.debezium.time.MicroDuration");
            case DATETIME -> logical("int64", DATETIME);
            case TIMESTAMP -> logical("string", "io.debezium.time.ZonedTimestamp");
            case JSON -> logical("string", "io.debezium.data.Json");
            case UUID -> logical("string", "io.debezium.data.Uuid");
            case TEXT, ENUM, SET, INET -> plain("string");
            case BYTES, GEOMETRY -> plain("bytes");
            case VECTOR -> ConnectSchemas.arrayOf(plain("float"));
        };
    }

    private static String integer(ColumnType type) {
        int bytes = type.base().width() + (type.unsigned() ? 1 : 0);
        return plain(bytes <= Short.BYTES ? "int16" : bytes <= Integer.BYTES ? "int32" : "int64");
    }

    private static String decimal(int precision, int scale) {
        return logical("bytes", DECIMAL) + ",\"parameters\":{\"scale\":\"" + scale
                + "\",\"connect.decimal.precision\":\"" + precision + "\"}";
    }

    private static String logical(String type, String name) {
        return plain(type) + ",\"name\":\"" + name + "\",\"version\":1";
    }

    /** Null where the spelling is the usual one. */
    @Nullable
    CellEncoder cell(ColumnType type, Function<String, Transcoder> transcoders) {
        if (isString(type)) {
            return null;
        }
        return switch (type.family()) {
            case INTEGER -> exceedsInt64(type) ? unsigned(type) : CellEncoder.VERBATIM;
            case DATE, DATETIME -> inCalendar(type, (cell, out) -> out.putDecimal(cell.asLong()));
            case TIMESTAMP -> {
                CellEncoder text = usual.of(type, transcoders);
                yield inCalendar(type, (cell, out) -> cell.write(text, out));
            }
            case GEOMETRY -> null;
            default -> DebeziumCells.of(type, usual.largeNumbers());
        };
    }

    private static CellEncoder unsigned(ColumnType type) {
        Bytes bytes = new Bytes();
        return new TypedEncoder(type, (cell, out) -> {
            long number = cell.asLong();
            bytes.clear();
            // The fewest bytes that leave room for a sign.
            for (int i = (Long.SIZE - Long.numberOfLeadingZeros(number)) / Byte.SIZE; i >= 0; i--) {
                bytes.put(i == Long.BYTES ? 0 : (int) (number >>> (Byte.SIZE * i)));
            }
            out.put('"').putBase64(bytes.array(), 0, bytes.size()).put('"');
        });
    }

    /** JsonConverter would read a string in a number's place as 0, which is a day in 1970. */
    private static CellEncoder inCalendar(ColumnType type, TypedEncoder.Spelling spelling) {
        return new TypedEncoder(type, (cell, out) -> {
            if (cell.asLong() == Cell.NOT_IN_CALENDAR) {
                Bytes date = new Bytes();
                cell.write(CellEncoder.VERBATIM, date);
                throw new Unfit(
                        "the date " + date + ", which Kafka Connect's date types cannot hold",
                        "Pass --dates-as-text to write every date as a string.");
            }
            spelling.write(cell, out);
        });
    }
}
