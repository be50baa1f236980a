package dev.literatim.compare;

import dev.literatim.bytes.Bytes;
import dev.literatim.catalog.TableState;
import dev.literatim.position.Position;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A connection on which verify reads a target. It takes tables by their names and definitions in the source. */
public interface TargetReader extends AutoCloseable {
    /** Begins to see one moment, and returns its position. Empty while the job is between two positions. */
    Optional<Position> openSnapshot();

    /** What the job had recorded about these tables at that moment. */
    List<TableState> states(Collection<Long> ids);

    void releaseSnapshot();

    /**
     * Whether a snapshot is a transaction, in which any range of any table can be read again and again. If not, it
     * holds only the table that has been pinned, which can be read whole, twice.
     */
    boolean transactional();

    /** Keeps a table as it is, whatever DDL the job runs next. False if it is no longer as it was at the snapshot. */
    boolean pin(TableName table);

    /** Whether the copy of a table holds rows of the other. */
    default boolean joins(TableName table, TableName other) {
        return false;
    }

    /** What keeps a table from being compared row by row, such as its absence. */
    Optional<String> obstacle(Table table);

    /** The copy of a table, with the rows that it holds of the others. */
    TableCopy copyOf(Table table, List<Table> others, SourceCells source);

    /** Empty if only a new copy can mend the table. */
    default Optional<RowRepair> rowRepair(Table table) {
        return Optional.empty();
    }

    @Override
    void close();

    /** Mends a table row by row. */
    interface RowRepair {
        /**
         * Deletes some rows and writes others, all or nothing. False if the job has gone past the position.
         *
         * @param wrong the locators of the rows to delete
         * @param right hands over the rows to write, in the target's format, some at a time
         */
        boolean replace(Position at, List<List<byte @Nullable []>> wrong, Consumer<Consumer<Bytes>> right);
    }
}
