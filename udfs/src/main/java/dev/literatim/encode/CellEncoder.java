package dev.literatim.encode;

import dev.literatim.bytes.Bytes;

/**
 * Appends one column's value, given in cell form, as the target spells it. One that needs a number is a
 * {@link TypedEncoder}.
 */
@FunctionalInterface
public interface CellEncoder {
    CellEncoder VERBATIM = (cell, offset, length, out) -> out.put(cell, offset, length);

    void write(byte[] cell, int offset, int length, Bytes out);

    default byte[] encode(byte[] cell) {
        Bytes out = new Bytes();
        write(cell, 0, cell.length, out);
        return out.toArray();
    }
}
