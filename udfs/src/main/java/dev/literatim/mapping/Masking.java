package dev.literatim.mapping;

import dev.literatim.bytes.Bytes;
import dev.literatim.encode.CellEncoder;
import dev.literatim.encode.Cells;
import dev.literatim.schema.ColumnType;
import dev.literatim.text.Transcoder;
import java.util.function.Function;

/** Puts a mask's text in the place of one column's values. It belongs to one thread. */
final class Masking implements CellEncoder {
    private final CellEncoder replacer;
    private final Bytes text = new Bytes();
    private CellEncoder next = VERBATIM;

    Masking(Mask mask, ColumnType type, Function<String, Transcoder> transcoders) {
        replacer = mask instanceof Mask.Hash && type.collation() != null
                ? Cells.asText(type, transcoders, mask.replacer())
                : mask.replacer();
    }

    CellEncoder before(CellEncoder spelling) {
        next = spelling;
        return this;
    }

    @Override
    public void write(byte[] cell, int offset, int length, Bytes out) {
        replacer.write(cell, offset, length, text.clear());
        next.write(text.array(), 0, text.size(), out);
    }
}
