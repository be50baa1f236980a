package dev.literatim.source.mysql.server;

import dev.literatim.schema.Refusal;
import java.util.function.Supplier;

/** The largest row that this heap can take. A target may spell it at twice its size, and an update logs two. */
public final class RowLimit {
    /** Over an eighth, since the JVM leaves a survivor space out of what it reports. */
    private static final long BYTES = Math.min(Runtime.getRuntime().maxMemory() * 2 / 13, 256 << 20);

    private RowLimit() {}

    public static void requireRow(long bytes, Supplier<String> where) {
        if (bytes > BYTES) {
            throw new Refusal(
                    "%s has a row of more than %d MB. The limit is an eighth of the heap, up to 256 MB.%nGive the job more, %s, or leave the table out with --exclude."
                            .formatted(where.get(), BYTES >> 20, Refusal.MORE_HEAP));
        }
    }

    /** For bytes whose table and kind are not known yet. */
    public static void requireEvent(long bytes) {
        requireRow(bytes / 2, () -> "The source");
    }
}
