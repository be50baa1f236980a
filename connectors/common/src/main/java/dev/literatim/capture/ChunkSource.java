package dev.literatim.capture;

import dev.literatim.bytes.Cursor;
import dev.literatim.capture.signal.BatchOutput;
import dev.literatim.position.Position;
import dev.literatim.schema.Generator;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/** A source whose tables are copied in chunks, by several readers, beside its log. */
public interface ChunkSource {
    Planner openPlanner(SourceSettings settings);

    Generator generator(SourceSettings settings);

    /**
     * Connects a reader.
     *
     * @param keyOfTable gives the key under which a table's batches go to a decoder
     * @param readers how many share the limit on the copy's rate
     */
    Reader openReader(SourceSettings settings, BatchOutput output, LongUnaryOperator keyOfTable, int readers);

    /**
     * Reads all the included tables as they are at one moment, for which it needs no log. The rows are handed over in
     * the policy's format, some at a time.
     */
    void readSnapshot(SourceSettings settings, Consumer<Cursor> rows);

    /** A connection on which chunks are planned. */
    interface Planner extends AutoCloseable {
        /** Transactions that every query from now on will see. */
        Position atMostVisible();

        /** Includes every transaction that a query has seen so far. */
        Position atLeastVisible();

        /** By the source's own clock. */
        long currentMillis();

        TableSize size(TableName table);

        /**
         * The key that lies so many rows after another, or after the table's start. Empty if there are fewer rows.
         *
         * @throws TableChanged if the table is not as it is defined here
         */
        Optional<List<String>> keyAhead(Table table, @Nullable List<String> after, long rows);

        @Override
        void close();
    }

    /** A connection on which chunks are read. Only {@link #close} may be called from another thread. */
    interface Reader extends AutoCloseable {
        /** Sends a chunk's rows to the output. False if its table is not as the task defines it. */
        boolean read(ChunkTask task);

        /** Ends the chunk's snapshot and its locks. */
        void release();

        @Override
        void close();
    }

    /** DDL has come between the start of a copy and the planning of a chunk. */
    final class TableChanged extends RuntimeException {
        private static final long serialVersionUID = 1;

        public TableChanged(Throwable cause) {
            super(cause);
        }
    }
}
