package dev.literatim.mapping;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.encode.Cell;
import dev.literatim.encode.CellEncoder;
import dev.literatim.encode.CellParser;
import dev.literatim.encode.Cells;
import dev.literatim.encode.TextCell;
import dev.literatim.encode.TypedEncoder;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.DataType;
import dev.literatim.text.Transcoder;
import java.util.function.Function;

/** Puts a mask's text in the place of one column's values. It belongs to one thread. */
final class Masking {
    private final CellEncoder replacer;
    private final CellEncoder masked;
    private final CellParser parser = new CellParser(ColumnType.of(DataType.VARCHAR, 0, 0));
    private final Bytes text = new Bytes();
    private CellEncoder next = CellEncoder.VERBATIM;

    Masking(Mask mask, ColumnType type, Function<String, Transcoder> transcoders) {
        replacer = mask instanceof Mask.Hash && type.collation() != null
                ? Cells.asText(type, transcoders, mask.replacer())
                : mask.replacer();
        masked = new TypedEncoder(type, (cell, out) -> {
            cell.write(replacer, text.clear());
            next.write(text.array(), 0, text.size(), out);
        });
    }

    CellEncoder before(CellEncoder spelling) {
        next = spelling;
        return masked;
    }

    /** Unlike other cells, a masked one is a new object. Encoders go through {@link #before}, which makes none. */
    Cell over(Cell cell) {
        Bytes replaced = new Bytes();
        cell.write(replacer, replaced);
        return new TextCell(parser, new Cursor(replaced.array(), 0, replaced.size()));
    }
}
