package dev.literatim.capture;

import dev.literatim.connector.Finding;
import dev.literatim.connector.Leftover;
import dev.literatim.ddl.TableClauses;
import dev.literatim.position.Position;
import dev.literatim.schema.Column;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import dev.literatim.text.Transcoder;
import java.math.BigInteger;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** A connection on which the cut-over learns what the application relies on, and whether it has stopped writing. */
public interface CutoverSource extends AutoCloseable {
    interface Opener {
        CutoverSource open(SourceSettings settings);
    }

    /** All that the source had logged when this was opened. */
    Position loggedAtFirst();

    /**
     * To be called before the copy is verified. It refuses if {@link #firstChange} could miss a write that is under
     * way.
     *
     * @param writesStopped the user's word stands in for what the source does not show
     */
    void watchWrites(boolean writesStopped);

    /** The first transaction since then that has changed one of these tables. */
    Optional<String> firstChange(Set<TableName> tables);

    boolean readOnly();

    /** How the user makes it so, in lower case and without a full stop. */
    String toMakeReadOnly();

    /** Why writes could still reach the source from another server, with the remedy. */
    Optional<String> upstream(boolean writesStopped);

    /** The definitions of those of the tables that exist. */
    List<Table> definitions(List<TableName> tables);

    /** The columns that are set to the present time by every update. */
    Set<String> stampedColumns(TableName table);

    TableClauses clauses(TableName table);

    /**
     * The columns of a table to which its triggers give a value of their own on an INSERT, as far as the user may see.
     */
    List<Column> filledByTriggers(Table table);

    /** The value of an expression without columns. Empty if it is null, or refused. */
    Optional<byte[]> evaluate(String expression);

    /** The next value of the table's AUTO_INCREMENT. */
    BigInteger counter(TableName table);

    Transcoder transcoder(String characterSet);

    /** What is carried over to no target, such as triggers. */
    List<Finding> leftovers(List<Table> tables);

    /** The same, one by one. */
    List<Leftover> leftoverDefinitions(List<Table> tables);

    @Override
    void close();
}
