package dev.literatim.sink.json;

import dev.literatim.bytes.Cursor;
import dev.literatim.events.Abridged;
import org.jspecify.annotations.Nullable;

/** Somewhere to append whole lines, for one file after another. */
sealed interface Lines extends AutoCloseable permits FiledLines, PrintedLines {
    static Lines of(StateFolder records) {
        return records.toStandardOutput() ? new PrintedLines() : new FiledLines(records);
    }

    /** Abandons any unfinished file. */
    void begin(String name);

    void append(Cursor lines);

    /** For the lines of rows, as they were encoded. */
    default void appendRows(Cursor events) {
        Abridged.completeLines(events, this::append);
    }

    /** Lets a reader have what it may see before a commit. */
    void flush();

    /** Makes the lines durable. Returns the file's name, or null if there is nothing to publish. */
    @Nullable
    String finish();

    @Override
    void close();
}
