package dev.literatim.encode;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Floats;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.DataType;
import dev.literatim.text.JsonText;
import dev.literatim.text.Transcoder;
import java.io.Serializable;
import java.util.UUID;
import java.util.function.Function;

/** The usual JSON spelling of each type. */
public record JsonCells(LargeNumbers largeNumbers) implements Serializable {
    /** How to write the types that can hold more digits than a double: BIGINT, DECIMAL and wide BIT. */
    public enum LargeNumbers {
        NUMBER,
        STRING
    }

    public CellEncoder of(ColumnType type, Function<String, Transcoder> transcoders) {
        return switch (type.family()) {
            case INTEGER -> type.base() == DataType.BIGINT ? large(CellEncoder.VERBATIM) : CellEncoder.VERBATIM;
            case DECIMAL -> large(CellEncoder.VERBATIM);
            case BIT -> type.length() > 53 ? large(Cells::bitsAsNumber) : Cells::bitsAsNumber;
            case YEAR, DOUBLE, JSON -> CellEncoder.VERBATIM;
            case FLOAT -> new TypedEncoder(type, (cell, out) -> Floats.putFloat((float) cell.asDouble(), out));
            case DATE, TIME, UUID, INET -> quoted(CellEncoder.VERBATIM);
            case DATETIME -> quoted(JsonCells::iso8601);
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

    /** For text that needs no escapes. */
    public static CellEncoder quoted(CellEncoder inner) {
        return (cell, offset, length, out) -> {
            inner.write(cell, offset, length, out.put('"'));
            out.put('"');
        };
    }

    /** A SET as an array of its labels. */
    public static CellEncoder labelArray(ColumnType type) {
        return new TypedEncoder(type, (cell, out) -> {
            out.put('[');
            for (long bits = Cells.bits(type, cell.asLong()); bits != 0; bits &= bits - 1) {
                JsonText.putString(type.members().get(Long.numberOfTrailingZeros(bits)), out);
                if (Long.bitCount(bits) > 1) {
                    out.put(',');
                }
            }
            out.put(']');
        });
    }

    private static void iso8601(byte[] cell, int offset, int length, Bytes out) {
        out.put(cell, offset, length).array()[out.size() - length + "0000-00-00".length()] = 'T';
    }
}
