package dev.literatim.compare;

import dev.literatim.bytes.Bytes;
import dev.literatim.position.Position;
import dev.literatim.schema.Column;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.math.BigInteger;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads a source's tables as they are at one position. */
public interface SourceSnapshots {
    /** Begins a snapshot, and returns its position. Empty if it has given way to a lock, and should be tried later. */
    Optional<Position> open(List<Table> tables);

    /** Shuts DDL out of these tables until the release. False if some has run since the snapshot's position. */
    boolean pin(Position position, Set<TableName> tables);

    void release();

    /** The first transaction after this position that has changed one of the tables. */
    Optional<String> firstChange(Position position, Set<TableName> tables);

    /** Whether the snapshot of a table keeps others from writing to it. */
    boolean locks(Table table);

    /** The least and the greatest value of an integer column, or none if the table is empty. */
    List<BigInteger> bounds(Table table, Column column);

    /** What keeps a table from being compared row by row: a definition that is not this one. */
    Optional<String> obstacle(Table table);

    void scan(String select, Rows rows);

    /** Reads the rows with these locators, and hands them over in the target's format, some at a time. */
    void encode(Table table, List<List<byte @Nullable []>> locators, Consumer<Bytes> rows);
}
