package dev.literatim.encode;

import com.fasterxml.jackson.core.io.NumberInput;
import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Floats;
import dev.literatim.schema.Column;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.DataType;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import dev.literatim.text.JsonText;
import dev.literatim.text.Transcoder;
import java.util.UUID;
import java.util.function.Function;

/** Spells changes as JSON lines with Debezium's field names. */
public record JsonFormat(LargeNumbers largeNumbers) implements Format {
    /** How to write the types that can hold more digits than a double: BIGINT, DECIMAL and wide BIT. */
    public enum LargeNumbers {
        NUMBER,
        STRING
    }

    @Override
    public CellEncoder cellEncoder(TableName table, Column column, Function<String, Transcoder> transcoders) {
        ColumnType type = column.type();
        return switch (type.family()) {
            case INTEGER -> type.base() == DataType.BIGINT ? large(CellEncoder.VERBATIM) : CellEncoder.VERBATIM;
            case DECIMAL -> large(CellEncoder.VERBATIM);
            case BIT -> type.length() > 53 ? large(Cells::bitsAsNumber) : Cells::bitsAsNumber;
            case YEAR, DOUBLE, JSON -> CellEncoder.VERBATIM;
            case FLOAT -> shortestFloat();
            case DATE, TIME, UUID, INET -> quoted(CellEncoder.VERBATIM);
            case DATETIME -> quoted(JsonFormat::iso8601);
            case TIMESTAMP ->
                quoted((cell, offset, length, out) -> {
                    iso8601(cell, offset, length, out);
                    out.put('Z');
                });
            case TEXT, ENUM, SET -> Cells.asText(type, transcoders, JsonText::putString);
            case BYTES, GEOMETRY -> quoted((cell, offset, length, out) -> out.putBase64(cell, offset, length));
            case VECTOR -> Cells.vector('[', ']');
        };
    }

    private CellEncoder large(CellEncoder number) {
        return largeNumbers == LargeNumbers.STRING ? quoted(number) : number;
    }

    private static CellEncoder quoted(CellEncoder inner) {
        return (cell, offset, length, out) -> {
            inner.write(cell, offset, length, out.put('"'));
            out.put('"');
        };
    }

    private static void iso8601(byte[] cell, int offset, int length, Bytes out) {
        out.put(cell, offset, length).array()[out.size() - length + "0000-00-00".length()] = 'T';
    }

    private static CellEncoder shortestFloat() {
        char[] text = new char[64];
        return (cell, offset, length, out) -> {
            for (int i = 0; i < length; i++) {
                text[i] = (char) cell[offset + i];
            }
            Floats.putFloat(NumberInput.parseFloat(text, 0, length, true), out);
        };
    }

    @Override
    public RowEncoder rowEncoder(Table table, Function<String, Transcoder> transcoders) {
        return new JsonRowEncoder(table, cellEncoders(table, transcoders));
    }

    @Override
    public boolean holdsTables() {
        return false;
    }

    /** The event that tells a consumer to forget a table's rows. */
    public static byte[] truncation(TableName table, long epochMillis) {
        Bytes line = new Bytes().putUtf8("{\"op\":\"t\",\"before\":null,\"after\":null");
        JsonRowEncoder.putEnding(JsonRowEncoder.source(table), "", epochMillis, line);
        return line.toArray();
    }
}
