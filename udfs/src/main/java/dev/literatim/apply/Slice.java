package dev.literatim.apply;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.literatim.bytes.Cursor;
import dev.literatim.encode.Fields;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Some bytes of a batch, compared by content. */
public final class Slice {
    private final byte[] array;
    private final int offset;
    private final int length;
    private int hash;

    public Slice(byte[] array, int offset, int length) {
        this.array = array;
        this.offset = offset;
        this.length = length;
    }

    public static Slice of(Cursor rest) {
        return new Slice(rest.array(), rest.position(), rest.remaining());
    }

    public byte[] array() {
        return array;
    }

    public int offset() {
        return offset;
    }

    public int length() {
        return length;
    }

    public List<Fields.Field> fields() {
        return Fields.readLine(new Cursor(array, offset, length));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Slice slice
                && Arrays.equals(
                        array, offset, offset + length, slice.array, slice.offset, slice.offset + slice.length);
    }

    @Override
    public int hashCode() {
        if (hash == 0) {
            for (int i = offset; i < offset + length; i++) {
                hash = 31 * hash + array[i];
            }
        }
        return hash;
    }

    @Override
    public String toString() {
        return new String(array, offset, length, UTF_8);
    }
}
