package dev.literatim.text;

import dev.literatim.bytes.Bytes;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;

/** UTF-8 and UTF-16, on which Java and the servers agree. */
record UnicodeForm(Charset form, int lastCodePoint) implements Transcoder {
    @Override
    public boolean toUtf8(byte[] bytes, int offset, int length, Bytes out) {
        try {
            String text = form.newDecoder()
                    .decode(ByteBuffer.wrap(bytes, offset, length))
                    .toString();
            out.putUtf8(text);
            return holds(text);
        } catch (CharacterCodingException e) {
            return false;
        }
    }

    @Override
    public byte @Nullable [] encode(String text) {
        return holds(text) ? text.getBytes(form) : null;
    }

    private boolean holds(String text) {
        return text.codePoints().allMatch(point -> point <= lastCodePoint);
    }
}
