package dev.literatim.encode;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.schema.ColumnType;

/**
 * An encoder that works from the typed value. A {@link Row} hands it the {@link Cell} itself, so a logged value is
 * never printed only to be parsed. It belongs to one thread.
 */
public final class TypedEncoder implements CellEncoder {
    @FunctionalInterface
    public interface Spelling {
        void write(Cell cell, Bytes out);
    }

    private final CellParser parser;
    private final Spelling spelling;

    public TypedEncoder(ColumnType type, Spelling spelling) {
        this.parser = new CellParser(type);
        this.spelling = spelling;
    }

    public void write(Cell cell, Bytes out) {
        spelling.write(cell, out);
    }

    @Override
    public void write(byte[] cell, int offset, int length, Bytes out) {
        spelling.write(new TextCell(parser, new Cursor(cell, offset, length)), out);
    }
}
