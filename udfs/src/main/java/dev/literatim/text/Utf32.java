package dev.literatim.text;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import java.nio.charset.Charset;

/** Big-endian UTF-32. Java's own decoder would drop a leading U+FEFF, which is data here. */
final class Utf32 implements Transcoder {
    @Override
    public boolean toUtf8(byte[] bytes, int offset, int length, Bytes out) {
        for (int at = offset; at + 4 <= offset + length; at += 4) {
            int point = (int) Cursor.bigEndian(bytes, at, 4);
            if (!Character.isValidCodePoint(point) || Character.getType(point) == Character.SURROGATE) {
                return false;
            }
            out.putCodePoint(point);
        }
        return length % 4 == 0;
    }

    @Override
    public byte[] encode(String text) {
        return text.getBytes(Charset.forName("UTF-32BE"));
    }
}
