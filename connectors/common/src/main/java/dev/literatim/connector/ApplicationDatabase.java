package dev.literatim.connector;

import dev.literatim.encode.Format;
import dev.literatim.position.Position;
import dev.literatim.schema.Column;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A target that the source's application can move to. */
public interface ApplicationDatabase {
    /**
     * The statements that create the control tables and these mapped tables. A table that cannot be made is a finding.
     */
    List<String> script(List<Table> tables, List<Finding> findings);

    /** Whether the table is of an application's own schema, and so keeps its definition. */
    boolean isApplications(TableName table);

    /** Whether the cut-over will try to carry over a constraint, or else the expression of this generated column. */
    boolean translates(Formula formula, @Nullable Column generated);

    Session openCutover();

    /** What an INSERT gives a column that it leaves out. */
    enum Omission {
        /** The next number of a sequence. */
        COUNTED,
        /** A default, or what an expression or a trigger computes. */
        FILLED,
        NULL,
        REJECTED
    }

    /** A connection for the cut-over. All tables have been mapped. */
    interface Session extends AutoCloseable {
        /**
         * Keeps any job from committing until {@link #finishPipeline}. Empty unless the whole copy is at one position.
         */
        Optional<Position> lock();

        /** The format of their cells. */
        Format format();

        boolean isApplications(TableName table);

        /** By the ids of the table's columns, and with the triggers that the job has set aside. */
        Map<Integer, Omission> omissions(Table table);

        /** Whether a trigger gives the column a value in an UPDATE, be it set aside or not. */
        boolean setsOnUpdate(Table table, Column column);

        /**
         * The ways to bring back what the job has set aside, by a name for each. What cannot come back is a finding.
         */
        Map<String, List<Finishing.Way>> restorations(Set<TableName> tables, List<Finding> left);

        /** Ends the locked pipeline for good. */
        void finishPipeline();

        /** Lets the reader work out statements, and then lets go of all that it has read. */
        <T> T plan(Function<Finishing, T> reader);

        /** Runs its statements as one transaction, as far as the server can. Returns its answer if it refuses one. */
        Optional<String> run(Finishing.Way way);

        @Override
        void close();
    }
}
