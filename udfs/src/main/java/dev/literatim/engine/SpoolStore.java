package dev.literatim.engine;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import java.util.function.Consumer;

/**
 * Where a target keeps the logged changes to tables that are still being copied: one spool for each copy. A spool
 * commits with the position like any rows, so a copy may outlast the source's binlog.
 */
public interface SpoolStore {
    void begin(long copy);

    /** The run consists of whole segments. */
    void append(long copy, Bytes run);

    /** Gives back all that was appended, in order and in runs of whole segments. The consumer may hold on to them. */
    void read(long copy, Consumer<Cursor> runs);

    /** Forgets the spool, and the record of the copy's chunks. */
    void discard(long copy);
}
