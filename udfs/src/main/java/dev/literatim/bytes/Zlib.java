package dev.literatim.bytes;

import java.util.zip.DataFormatException;
import java.util.zip.Inflater;

/** Inflates MariaDB's compressed events and columns, which state their own size. */
public final class Zlib {
    /** Deflate cannot do better than this, so a larger stated size is damage and is never allocated. */
    private static final int BEST_RATIO = 1040;

    private static final int LARGEST = 1 << 30;

    private Zlib() {}

    /** Reads a header byte, the size and the stream. The header's low bits give the width of the size. */
    public static void inflate(Cursor in, Bytes out) {
        int header = in.u8();
        int width = header & 7;
        long size = Cursor.bigEndian(in.array(), in.take(width), width);
        if ((header & 0xF0) != 0x80 || size > LARGEST || size > (long) in.remaining() * BEST_RATIO) {
            throw new Damaged("compressed data with an impossible header");
        }
        Inflater inflater = new Inflater((header & 8) != 0);
        try {
            inflater.setInput(in.array(), in.position(), in.remaining());
            if (inflater.inflate(out.reserve((int) size + 1), out.size(), (int) size + 1) != size
                    || !inflater.finished()) {
                throw new Damaged("compressed data that does not have its stated size");
            }
            out.setSize(out.size() + (int) size);
        } catch (DataFormatException e) {
            throw new Damaged("compressed data that cannot be inflated (" + e.getMessage() + ")");
        } finally {
            inflater.end();
        }
    }
}
