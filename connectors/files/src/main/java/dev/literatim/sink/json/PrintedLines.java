package dev.literatim.sink.json;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.schema.Refusal;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Standard output. Each write is of whole lines, so that two writers never mix theirs. */
final class PrintedLines implements Lines {
    private static final FileOutputStream STANDARD_OUTPUT = new FileOutputStream(FileDescriptor.out);

    /** The JDK copies each write into a buffer outside the heap, of the same size. */
    private static final int AT_ONCE = 256 << 10;

    private final Bytes waiting = new Bytes();

    @Override
    public void begin(String name) {}

    @Override
    public void append(Cursor lines) {
        if (lines.remaining() < AT_ONCE) {
            waiting.put(lines);
        } else {
            flush();
            print(lines.array(), lines.position(), lines.remaining());
        }
    }

    @Override
    public void flush() {
        print(waiting.array(), 0, waiting.size());
        waiting.clear();
    }

    private static synchronized void print(byte[] lines, int offset, int length) {
        try {
            for (int at = 0; at < length; at += AT_ONCE) {
                STANDARD_OUTPUT.write(lines, offset + at, Math.min(AT_ONCE, length - at));
            }
        } catch (IOException e) {
            throw new Refusal(
                            "Standard output cannot be written to: " + e.getMessage()
                                    + ". The next run goes on from the last commit.",
                            e)
                    .aboutPipeline();
        }
    }

    @Override
    public @Nullable String finish() {
        flush();
        return null;
    }

    @Override
    public void close() {}
}
