package dev.literatim.encode;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.bytes.Floats;
import dev.literatim.bytes.Words;
import dev.literatim.schema.ColumnType;
import dev.literatim.text.Transcoder;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Steps that several formats share, each placed in front of another encoder. */
public final class Cells {
    private static final int REMEMBERED = 64;

    private Cells() {}

    /** Hands on a text, ENUM or SET value as UTF-8. */
    public static CellEncoder asText(ColumnType type, Function<String, Transcoder> transcoders, CellEncoder next) {
        return switch (type.family()) {
            case ENUM -> remembered(type, label(type, next));
            case SET -> remembered(type, labels(type, next));
            default -> transcoded(type.charset(), transcoders, next);
        };
    }

    private static CellEncoder transcoded(String charset, Function<String, Transcoder> transcoders, CellEncoder next) {
        if (Transcoder.isUtf8(charset)) {
            return (cell, offset, length, out) -> {
                refuseSurrogates(charset, cell, offset, length);
                next.write(cell, offset, length, out);
            };
        }
        Transcoder transcoder = transcoders.apply(charset);
        Bytes utf8 = new Bytes();
        return (cell, offset, length, out) -> {
            if (!transcoder.toUtf8(cell, offset, length, utf8.clear())) {
                throw notUnicode(charset);
            }
            next.write(utf8.array(), 0, utf8.size(), out);
        };
    }

    // The servers check UTF-8 on the way in, except that they let halves of surrogate pairs through.
    private static void refuseSurrogates(String charset, byte[] cell, int offset, int length) {
        int end = offset + length - 1;
        for (int i = Words.skipPlain(cell, offset, end); i < end; i = Words.skipPlain(cell, i + 1, end)) {
            if (cell[i] == (byte) 0xED && (cell[i + 1] & 0xE0) == 0xA0) {
                throw notUnicode(charset);
            }
        }
    }

    private static Unfit notUnicode(String charset) {
        return new Unfit(
                "bytes that stand for no Unicode character in " + charset,
                "Correct the value on the source and copy the table again with `literatim recopy`, or leave the column out with --exclude-columns. Only a PostgreSQL target can keep its bytes, with --type DB.TABLE.COLUMN=bytea.");
    }

    /** For cells that are numbers: spells each small one only once. */
    private static CellEncoder remembered(ColumnType type, NumberSpelling spelling) {
        byte[] @Nullable [] spelled = new byte[REMEMBERED][];
        return new TypedEncoder(type, (cell, out) -> {
            long number = cell.asLong();
            if (number < 0 || number >= REMEMBERED) {
                spelling.write(number, out);
                return;
            }
            byte[] known = spelled[(int) number];
            if (known == null) {
                Bytes first = new Bytes();
                spelling.write(number, first);
                known = first.toArray();
                spelled[(int) number] = known;
            }
            out.put(known);
        });
    }

    private interface NumberSpelling {
        void write(long number, Bytes out);
    }

    private static NumberSpelling label(ColumnType type, CellEncoder next) {
        // Ordinal 0 is what a lax server stores for an unknown label, and reads as the empty string.
        byte[][] labels = utf8(Stream.concat(Stream.of(""), type.members().stream()));
        return (ordinal, out) -> {
            byte[] label = labels[ordinal(type, ordinal)];
            next.write(label, 0, label.length, out);
        };
    }

    private static NumberSpelling labels(ColumnType type, CellEncoder next) {
        byte[][] labels = utf8(type.members().stream());
        Bytes joined = new Bytes();
        return (mask, out) -> {
            joined.clear();
            for (long bits = bits(type, mask); bits != 0; bits &= bits - 1) {
                if (joined.size() > 0) {
                    joined.put(',');
                }
                joined.put(labels[Long.numberOfTrailingZeros(bits)]);
            }
            next.write(joined.array(), 0, joined.size(), out);
        };
    }

    /** Refuses an ordinal that the ENUM has no member for. */
    static int ordinal(ColumnType type, long ordinal) {
        if (ordinal < 0 || ordinal > type.members().size()) {
            throw beyondMembers("ENUM ordinal " + ordinal, type);
        }
        return (int) ordinal;
    }

    /** Refuses a bit that the SET has no member for. */
    static long bits(ColumnType type, long bits) {
        int highest = Long.SIZE - Long.numberOfLeadingZeros(bits);
        if (highest > type.members().size()) {
            throw beyondMembers(
                    "SET value " + Long.toUnsignedString(bits) + ", with the bit of member " + highest, type);
        }
        return bits;
    }

    private static Unfit beyondMembers(String value, ColumnType type) {
        return new Unfit(value + ", but the column has " + type.members().size() + " members", "");
    }

    private static byte[][] utf8(Stream<String> labels) {
        return labels.map(label -> label.getBytes(UTF_8)).toArray(byte[][]::new);
    }

    static void bitsAsNumber(byte[] cell, int offset, int length, Bytes out) {
        out.putUnsigned(Cursor.bigEndian(cell, offset, length));
    }

    /** Writes a VECTOR's numbers between two brackets. */
    static CellEncoder vector(char open, char close) {
        return (cell, offset, length, out) -> {
            out.put(open);
            for (Cursor numbers = new Cursor(cell, offset, length); numbers.hasMore(); ) {
                float number = Float.intBitsToFloat((int) numbers.fixed(4));
                if (!Float.isFinite(number)) {
                    throw new Unfit(
                            "a vector with the element " + number,
                            "Correct the value on the source and copy the table again with `literatim recopy`.");
                }
                Floats.putFloat(number, out);
                if (numbers.hasMore()) {
                    out.put(',');
                }
            }
            out.put(close);
        };
    }
}
