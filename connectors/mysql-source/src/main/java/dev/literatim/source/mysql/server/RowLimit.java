package dev.literatim.source.mysql.server;

import dev.literatim.schema.Refusal;
import dev.literatim.schema.TableName;

/** The largest row that this heap can take. A target may spell it at twice its size, and an update logs two. */
public final class RowLimit {
    /** Over an eighth, since the JVM leaves a survivor space out of what it reports. */
    private static final long BYTES = Math.min(Runtime.getRuntime().maxMemory() * 2 / 13, 256 << 20);

    private RowLimit() {}

    public static void requireRow(long bytes, TableName table) {
        if (bytes > BYTES) {
            throw tooLarge(table.toString()).about(table);
        }
    }

    private static Refusal tooLarge(String where) {
        return new Refusal(
                "%s has a row of more than %d MB. The limit is an eighth of the heap, up to 256 MB.%nGive the job more, %s, or leave the table out with --exclude."
                        .formatted(where, BYTES >> 20, Refusal.MORE_HEAP));
    }

    /** For bytes whose table and kind are not known yet. */
    public static void requireEvent(long bytes) {
        if (bytes / 2 > BYTES) {
            throw tooLarge("The source");
        }
    }
}
