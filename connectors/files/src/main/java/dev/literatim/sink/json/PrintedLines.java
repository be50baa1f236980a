package dev.literatim.sink.json;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.connector.StandardOutput;
import dev.literatim.schema.Refusal;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Standard output. Each write is of whole lines, so that two writers never mix theirs. */
final class PrintedLines implements Lines {

    /** More than this is printed as it comes, and not gathered. */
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

    private static void print(byte[] lines, int offset, int length) {
        try {
            StandardOutput.OF_PROCESS.print(lines, offset, length);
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
