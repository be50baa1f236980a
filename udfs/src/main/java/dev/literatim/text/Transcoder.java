package dev.literatim.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.literatim.bytes.Bytes;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads text in one character set. */
public interface Transcoder {
    /** Appends the text as UTF-8. Returns false if the bytes hold something that has no Unicode character. */
    boolean toUtf8(byte[] bytes, int offset, int length, Bytes out);

    /** The bytes for some text; null if a character has no bytes, or more than one choice of them. */
    byte @Nullable [] encode(String text);

    /** Whether the character set's bytes are UTF-8 already. */
    static boolean isUtf8(String charset) {
        return charset.equals("utf8mb4") || charset.equals("utf8mb3");
    }

    /** The transcoder for a form of Unicode; any other character set needs a {@link CodePage}. */
    static Optional<Transcoder> forUnicode(String charset) {
        return Optional.ofNullable(
                switch (charset) {
                    case "utf8mb4", "binary" -> new UnicodeForm(UTF_8, Character.MAX_CODE_POINT);
                    case "utf8mb3" -> new UnicodeForm(UTF_8, 0xFFFF);
                    case "ucs2" -> new UnicodeForm(StandardCharsets.UTF_16BE, 0xFFFF);
                    case "utf16" -> new UnicodeForm(StandardCharsets.UTF_16BE, Character.MAX_CODE_POINT);
                    case "utf16le" -> new UnicodeForm(StandardCharsets.UTF_16LE, Character.MAX_CODE_POINT);
                    case "utf32" -> new Utf32();
                    default -> null;
                });
    }
}
