package dev.literatim.decode;

import dev.literatim.bytes.Bytes;

/** Turns one column's bytes in a row image into its cell form. */
@FunctionalInterface
interface CellReader {
    /** For a column whose bytes are its cell form already. Callers pass those on without copying them. */
    CellReader VERBATIM = (image, offset, length, cell) -> cell.put(image, offset, length);

    void read(byte[] image, int offset, int length, Bytes cell);
}
