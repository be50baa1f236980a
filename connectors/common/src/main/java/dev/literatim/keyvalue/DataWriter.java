package dev.literatim.keyvalue;

import dev.literatim.bytes.Cursor;
import dev.literatim.catalog.TableState;
import dev.literatim.engine.SchemaChange;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Takes a pipeline's rows and records, for one epoch. All tables and operations are the target's own, as the mapping
 * has made them.
 */
public interface DataWriter extends AutoCloseable {
    /** Takes logged changes to a table that is live, or whose copy is being finished. */
    void apply(TableState table, Cursor changes);

    /** Empty if the target keeps no histories. */
    default Optional<Histories.Versions> versions() {
        return Optional.empty();
    }

    /** Takes copied rows. */
    void load(TableState table, Cursor rows);

    /** The parts of a copy's spool count from 1. One that was written and never committed may be written again. */
    void spool(long copy, long part, byte[] segments);

    void replay(long copy, long parts, Consumer<byte[]> segments);

    /**
     * Takes a change's operations, which after a crash is asked for again. The head is as it was stored before them.
     */
    void take(CommitRecord head, SchemaChange change, Histories histories);

    /** Makes all so far durable, then these records, of which null removes one, and last the head. */
    void commit(Map<String, byte @Nullable []> records, CommitRecord head);

    Duration linger();

    Duration commitInterval();

    @Override
    void close();
}
