package dev.literatim.decode;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.bytes.Damaged;
import dev.literatim.bytes.Floats;
import dev.literatim.text.JsonText;
import dev.literatim.text.JsonTypes;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Prints MySQL's binary JSON as the server prints it. Values are found by their offsets, because an update in place
 * leaves gaps. Damaged offsets could nest without end or show one value many times, so depth and output are bounded.
 */
final class BinaryJson {
    private static final int SMALL_OBJECT = 0;
    private static final int LARGE_OBJECT = 1;
    private static final int SMALL_ARRAY = 2;
    private static final int LARGE_ARRAY = 3;
    private static final int LITERAL = 4;
    private static final int INT16 = 5;
    private static final int UINT16 = 6;
    private static final int INT32 = 7;
    private static final int UINT32 = 8;
    private static final int INT64 = 9;
    private static final int UINT64 = 10;
    private static final int DOUBLE = 11;
    private static final int STRING = 12;
    private static final int OPAQUE = 15;

    private static final int DEEPEST = 128;
    private static final int MOST_TEXT_PER_BYTE = 8;
    private static final List<byte[]> LITERALS = Stream.of("null", "true", "false")
            .map(word -> word.getBytes(US_ASCII))
            .toList();

    static final BinaryJson CURRENT = new BinaryJson(false, null);

    /** MySQL 5.7 prints the double 1.0 as 1, and every binary string in base64. */
    static final BinaryJson BEFORE_8 = new BinaryJson(true, null);

    private final boolean before8;

    private final @Nullable JsonTypes types;

    private BinaryJson(boolean before8, @Nullable JsonTypes types) {
        this.before8 = before8;
        this.types = types;
    }

    /** A printer, for one thread, that follows each document with its {@link JsonTypes}. */
    BinaryJson withTypes() {
        return new BinaryJson(before8, new JsonTypes());
    }

    void print(byte[] bytes, int at, int length, Bytes out) {
        if (length == 0) {
            // What a NOT NULL column holds when it was never given a value.
            out.put(LITERALS.get(0));
            return;
        }
        long limit = out.size() + 64 + (long) MOST_TEXT_PER_BYTE * length;
        if (types == null) {
            value(bytes[at], bytes, at + 1, at + length, 0, limit, out);
            return;
        }
        types.clear();
        int start = out.size();
        value(bytes[at], bytes, at + 1, at + length, 0, limit, out);
        noteType(types, types.count(JsonTypes.Role.ROOT, 1), bytes[at], bytes, at + 1, out, start);
        types.print(out);
    }

    /** For a value that has just been printed from the given start, and so is known to be sound. */
    private static void noteType(JsonTypes types, long place, int type, byte[] bytes, int at, Bytes out, int start) {
        String untold =
                switch (type) {
                    case UINT16, UINT32 -> JsonTypes.UNSIGNED;
                    case UINT64 ->
                        Long.compareUnsigned(Cursor.littleEndian(bytes, at, 8), JsonTypes.FIRST_UNSIGNED) < 0
                                ? JsonTypes.UNSIGNED
                                : null;
                    case INT64 ->
                        Cursor.littleEndian(bytes, at, 8) >= JsonTypes.FIRST_UNSIGNED ? JsonTypes.SIGNED : null;
                    case DOUBLE -> looksWhole(out, start) ? JsonTypes.DOUBLE : null;
                    case OPAQUE -> OpaqueJson.typeName(bytes[at] & 0xFF);
                    default -> null;
                };
        if (untold != null) {
            types.put(place, untold);
        }
    }

    private void value(int type, byte[] bytes, int at, int end, int depth, long limit, Bytes out) {
        if (depth > DEEPEST || out.size() > limit) {
            throw new Damaged("a JSON value that nests or repeats itself without end");
        }
        switch (type) {
            case SMALL_OBJECT, LARGE_OBJECT, SMALL_ARRAY, LARGE_ARRAY ->
                container(type, bytes, at, end, depth, limit, out);
            case LITERAL -> {
                int literal = (int) number(bytes, at, 1, end);
                require(literal < LITERALS.size());
                out.put(LITERALS.get(literal));
            }
            case INT16 -> out.putDecimal((short) number(bytes, at, 2, end));
            case UINT16 -> out.putDecimal(number(bytes, at, 2, end));
            case INT32 -> out.putDecimal((number(bytes, at, 4, end) << 32) >> 32);
            case UINT32 -> out.putDecimal(number(bytes, at, 4, end));
            case INT64 -> out.putDecimal(number(bytes, at, 8, end));
            case UINT64 -> out.putUnsigned(number(bytes, at, 8, end));
            case DOUBLE -> putDouble(Double.longBitsToDouble(number(bytes, at, 8, end)), out);
            case STRING -> JsonText.putString(bytes, afterLength(bytes, at, end), length(bytes, at, end), out);
            case OPAQUE ->
                OpaqueJson.print(
                        (int) number(bytes, at, 1, end),
                        new Cursor(bytes, afterLength(bytes, at + 1, end), length(bytes, at + 1, end)),
                        before8,
                        out);
            default -> throw new Damaged("a JSON value of the unknown type " + type);
        }
    }

    private void container(int type, byte[] bytes, int start, int outerEnd, int depth, long limit, Bytes out) {
        boolean object = type <= LARGE_OBJECT;
        int width = type == LARGE_OBJECT || type == LARGE_ARRAY ? 4 : 2;
        long count = number(bytes, start, width, outerEnd);
        long size = number(bytes, start + width, width, outerEnd);
        int keyEntry = object ? width + 2 : 0;
        require(size <= outerEnd - start && 2L * width + count * (keyEntry + 1 + width) <= size);
        int end = start + (int) size;
        int keys = start + 2 * width;
        int values = keys + (int) count * keyEntry;
        long firstPlace =
                types == null ? 0 : types.count(object ? JsonTypes.Role.MEMBER : JsonTypes.Role.ITEM, (int) count);
        out.put(object ? '{' : '[');
        for (int i = 0; i < count; i++) {
            if (i > 0) {
                out.put(',').put(' ');
            }
            if (object) {
                long offset = number(bytes, keys + i * keyEntry, width, end);
                int length = (int) number(bytes, keys + i * keyEntry + width, 2, end);
                require(offset + length <= size);
                JsonText.putString(bytes, start + (int) offset, length, out);
                out.put(':').put(' ');
            }
            int entry = values + i * (1 + width);
            int itemType = bytes[entry];
            boolean inline = itemType >= LITERAL && itemType <= (width == 4 ? UINT32 : UINT16);
            long offset = inline ? entry + 1 - start : number(bytes, entry + 1, width, end);
            require(offset < size);
            int printedAt = out.size();
            value(itemType, bytes, start + (int) offset, end, depth + 1, limit, out);
            if (types != null) {
                noteType(types, firstPlace + i, itemType, bytes, start + (int) offset, out, printedAt);
            }
        }
        out.put(object ? '}' : ']');
    }

    private void putDouble(double value, Bytes out) {
        int start = out.size();
        Floats.putDouble(value, out);
        if (!before8 && looksWhole(out, start)) {
            out.put('.').put('0');
        }
    }

    private static boolean looksWhole(Bytes out, int start) {
        for (int i = start; i < out.size(); i++) {
            if (out.array()[i] == '.' || out.array()[i] == 'e') {
                return false;
            }
        }
        return true;
    }

    private static long number(byte[] bytes, int at, int width, int end) {
        require(width <= end - at);
        return Cursor.littleEndian(bytes, at, width);
    }

    /** A length takes seven bits from each byte, lowest first, until one has no top bit. */
    private static int afterLength(byte[] bytes, int start, int end) {
        int at = start;
        while (number(bytes, at++, 1, end) >= 0x80) {
            require(at - start < 5);
        }
        return at;
    }

    private static int length(byte[] bytes, int start, int end) {
        int after = afterLength(bytes, start, end);
        long length = 0;
        for (int at = after - 1; at >= start; at--) {
            length = (length << 7) | (bytes[at] & 0x7F);
        }
        require(length <= end - after);
        return (int) length;
    }

    private static void require(boolean sound) {
        if (!sound) {
            throw new Damaged("a JSON value whose parts lie outside it");
        }
    }
}
