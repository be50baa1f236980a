package dev.literatim.encode;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.bytes.Decimal;

/** A value that is already in cell form. */
public record TextCell(CellParser parser, Cursor text) implements Cell {
    @Override
    public long asLong() {
        return parser.asLong(text.array(), text.position(), text.remaining());
    }

    @Override
    public double asDouble() {
        return parser.asDouble(text.array(), text.position(), text.remaining());
    }

    @Override
    public Decimal asDecimal() {
        return parser.asDecimal(text.array(), text.position(), text.remaining());
    }

    @Override
    public void write(CellEncoder encoder, Bytes out) {
        encoder.write(text.array(), text.position(), text.remaining(), out);
    }
}
