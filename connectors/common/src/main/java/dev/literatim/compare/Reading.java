package dev.literatim.compare;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** How one column is asked for on each side, and brought to one form. */
public record Reading(Side source, Side target, Look look) {
    public record Side(String expression, Spelling spelling) {
        public static Side plain(String expression) {
            return new Side(expression, Spelling.SAME);
        }
    }

    /** How the common form is shown to a person. */
    public enum Look {
        NUMBER,
        DOUBLE,
        TEXT,
        BYTES;

        public String show(byte @Nullable [] value) {
            if (value == null) {
                return "NULL";
            }
            if (this == DOUBLE && value.length == Double.BYTES) {
                return Double.toString(ByteBuffer.wrap(value).getDouble());
            }
            String text = new String(value, UTF_8);
            if (this == BYTES
                    || text.substring(0, Math.max(0, text.length() - 1)).contains("\uFFFD")) {
                return "0x" + HexFormat.of().formatHex(value);
            }
            return this == NUMBER
                    ? text
                    : "'"
                            + Pattern.compile("\\p{Cc}")
                                    .matcher(text)
                                    .replaceAll(control -> "\\\\x%02x"
                                            .formatted((int) control.group().charAt(0)))
                            + "'";
        }
    }

    public static Reading alike(String source, String target, Spelling spelling, Look look) {
        return new Reading(new Side(source, spelling), new Side(target, spelling), look);
    }
}
