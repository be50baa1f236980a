package dev.literatim.filter;

import dev.literatim.bytes.Bytes;
import dev.literatim.encode.Cell;
import dev.literatim.encode.CellEncoder;
import dev.literatim.encode.Cells;
import dev.literatim.encode.Unfit;
import dev.literatim.schema.ColumnType;
import dev.literatim.text.Transcoder;
import java.util.function.Function;
import java.util.function.Predicate;

/** Gives a test the bytes that the source compares. Those of an ENUM or a SET are its labels. */
final class StringCells {
    private StringCells() {}

    static Predicate<Cell> matcher(ColumnType type, Function<String, Transcoder> transcoders, Predicate<byte[]> test) {
        Bytes value = new Bytes();
        CellEncoder reader =
                type.members().isEmpty() ? CellEncoder.VERBATIM : labels(type, transcoders.apply(type.charset()));
        return cell -> {
            cell.write(reader, value.clear());
            return test.test(value.toArray());
        };
    }

    private static CellEncoder labels(ColumnType type, Transcoder transcoder) {
        Bytes labels = new Bytes();
        CellEncoder inUtf8 = Cells.asText(type, charset -> transcoder, CellEncoder.VERBATIM);
        return Transcoder.isUtf8(type.charset())
                ? inUtf8
                : (cell, offset, length, out) -> {
                    inUtf8.write(cell, offset, length, labels.clear());
                    byte[] stored = transcoder.encode(labels.toString());
                    if (stored == null) {
                        throw new Unfit(
                                "a label that " + type.charset()
                                        + " can spell in several ways, so --where cannot compare it",
                                "Convert DB.TABLE.COLUMN to utf8mb4 on the source, or filter on another column.");
                    }
                    out.put(stored);
                };
    }
}
