package dev.literatim.encode;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.bytes.Words;
import dev.literatim.text.JsonEdit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The text that COPY and LOAD DATA both read: fields between tabs, with backslash escapes. Some marks are for our own
 * writers, and never reach a server.
 */
public final class Fields {
    public static final char NULL = 'N';
    /** The update leaves the column as it is. */
    public static final char ABSENT = 'A';
    /** The rest of the field is a list of JSON edits. */
    public static final char EDITS = 'J';
    /** The value that follows would not survive LOAD DATA, so its row must be written with INSERT. */
    public static final char DELICATE = 'E';

    private static final String ESCAPED = "\\\t\n\r";
    private static final String ESCAPES = "\\tnr";

    private static final byte[] LAST_IS_NULL = {'\t', '\\', NULL, '\n'};

    private Fields() {}

    /**
     * One field, read back.
     *
     * @param mark one of the marks, or 0
     */
    public record Field(char mark, byte[] value) {
        public boolean isNull() {
            return mark == NULL;
        }

        public String text() {
            return new String(value, UTF_8);
        }

        public boolean differsFrom(Field other) {
            return mark != ABSENT && (isNull() != other.isNull() || !Arrays.equals(value, other.value));
        }

        public static Field of(byte @Nullable [] value) {
            return value == null ? new Field(NULL, new byte[0]) : new Field((char) 0, value);
        }
    }

    static Bytes mark(char mark, Bytes out) {
        return out.put('\\').put(mark);
    }

    public static void write(Field field, Bytes out) {
        escape(field.value(), 0, field.value().length, field.mark() == 0 ? out : mark(field.mark(), out));
    }

    static void escape(byte[] bytes, int offset, int length, Bytes out) {
        int plainFrom = offset;
        int end = offset + length;
        for (int i = Words.skipUnescaped(bytes, offset, end); i < end; i = Words.skipUnescaped(bytes, i + 1, end)) {
            byte b = bytes[i];
            if (b == '\\' || (b <= '\r' && (b == '\t' || b == '\n' || b == '\r'))) {
                out.put(bytes, plainFrom, i - plainFrom).put('\\').put(ESCAPES.charAt(ESCAPED.indexOf(b)));
                plainFrom = i + 1;
            }
        }
        out.put(bytes, plainFrom, offset + length - plainFrom);
    }

    /** For a field without a mark. */
    static void unescape(byte[] bytes, int offset, int length, Bytes out) {
        for (int i = offset; i < offset + length; i++) {
            out.put(bytes[i] == '\\' ? ESCAPED.charAt(ESCAPES.indexOf(bytes[++i])) : bytes[i]);
        }
    }

    /** Reads fields up to the end of the line or of the input. */
    public static List<Field> readLine(Cursor in) {
        List<Field> fields = new ArrayList<>();
        Bytes value = new Bytes(32);
        char mark = 0;
        while (true) {
            int b = in.hasMore() ? in.u8() : '\n';
            if (b == '\t' || b == '\n') {
                fields.add(new Field(mark, value.toArray()));
                if (b == '\n') {
                    return fields;
                }
                value.clear();
                mark = 0;
            } else if (b == '\\') {
                int escape = in.u8();
                int known = ESCAPES.indexOf(escape);
                if (known >= 0) {
                    value.put(ESCAPED.charAt(known));
                } else {
                    mark = (char) escape;
                }
            } else {
                value.put(b);
            }
        }
    }

    /** The length of the line that starts here, with its line feed; negated if it holds a {@link #DELICATE} field. */
    public static int measureLine(byte[] lines, int start) {
        int sign = 1;
        int at = start;
        for (; lines[at] != '\n'; at = Words.skipUnescaped(lines, at + 1, lines.length)) {
            if (lines[at] == '\\' && lines[++at] == DELICATE) {
                sign = -1;
            }
        }
        return sign * (at + 1 - start);
    }

    /** Whether the last field of a line that has several is NULL. */
    public static boolean endsInNull(byte[] line, int offset, int length) {
        int end = offset + length;
        return length > LAST_IS_NULL.length
                && Arrays.equals(line, end - LAST_IS_NULL.length, end, LAST_IS_NULL, 0, LAST_IS_NULL.length);
    }

    static void putEdits(List<JsonEdit> edits, Bytes out) {
        Bytes packed = new Bytes();
        for (JsonEdit edit : edits) {
            packed.putUtf8(edit.operation().name())
                    .put(0)
                    .putUtf8(edit.path())
                    .put(0)
                    .putUtf8(edit.value())
                    .put(0);
        }
        escape(packed.array(), 0, packed.size(), mark(EDITS, out));
    }

    public static List<JsonEdit> readEdits(Field field) {
        String[] parts = field.text().split("\0", -1);
        List<JsonEdit> edits = new ArrayList<>();
        for (int i = 0; i + 2 < parts.length; i += 3) {
            edits.add(new JsonEdit(JsonEdit.Operation.valueOf(parts[i]), parts[i + 1], parts[i + 2]));
        }
        return edits;
    }
}
