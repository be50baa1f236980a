package dev.literatim.capture;

import dev.literatim.connector.ApplicationDatabase;
import dev.literatim.connector.Finding;
import dev.literatim.position.Position;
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

    /** The first transaction since then that has changed one of these tables. */
    Optional<String> firstChange(Set<TableName> tables);

    boolean readOnly();

    /** Why writes could still reach the source from another server, with the remedy. */
    Optional<String> upstream(boolean writesStopped);

    /** The definitions of those of the tables that exist. */
    List<Table> definitions(List<TableName> tables);

    /** The columns that are set to the present time by every update. */
    Set<String> stampedColumns(TableName table);

    /** The next value of the table's AUTO_INCREMENT. */
    BigInteger counter(TableName table);

    Transcoder transcoder(String characterSet);

    /** What is not carried over to this target, such as triggers. */
    List<Finding> leftovers(ApplicationDatabase target, List<Table> tables);

    @Override
    void close();
}
