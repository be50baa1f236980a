package dev.literatim.compare;

import dev.literatim.position.Position;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A connection on which the commands read a source. */
public interface SourceSession extends SourceCells, AutoCloseable {
    /** All that the source has logged. */
    Position logged();

    /** How many of the source's transactions a position lacks, or bytes of its log if the position is an offset. */
    default long behind(Position position) {
        return position.lacking(logged());
    }

    /** Refuses a position that is not of this source's history. */
    void requireHistory(Position position);

    /** The databases in which tables are included, or would be. */
    default List<String> databases() {
        return tables().stream().map(TableName::database).distinct().toList();
    }

    /** The included tables. */
    List<TableName> tables();

    /** One of those as it is now, unless it has gone. */
    Optional<Table> definition(TableName table);

    /** 0 if the source does not say. */
    long estimatedRows(TableName table);

    /** Reads all of a table's cells as the copy would, at no one moment. */
    void scanAsCopied(Table table, Consumer<List<byte @Nullable []>> rows);

    /** Reads a table as it is, at no one moment. */
    void scan(Table table, List<String> expressions, Rows rows);

    /** Empty if the source cannot show its tables at a known position. */
    Optional<SourceSnapshots> snapshots();

    @Override
    void close();
}
