package dev.literatim.connector;

import dev.literatim.encode.Format;
import dev.literatim.position.Position;
import dev.literatim.schema.Table;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** A target that the source's application can move to. */
public interface ApplicationDatabase {
    /**
     * The statements that create the control tables and these mapped tables. A table that cannot be made is a finding.
     */
    List<String> script(List<Table> tables, List<Finding> findings);

    /** Whether text compares as in the source, without regard to case where its collation says so. */
    boolean keepsCollations();

    /** The format of the mapped tables' cells. */
    Format unmappedFormat();

    Session openCutover();

    /** A connection for the cut-over. */
    interface Session extends AutoCloseable {
        /**
         * Keeps any job from committing until {@link #finishPipeline}. Empty unless the whole copy is at one position.
         */
        Optional<Position> lock();

        /** Ends the locked pipeline for good. */
        void finishPipeline();

        /** Lets the reader work out statements, and then lets go of all that it has read. */
        <T> T plan(Function<Finishing, T> reader);

        /** Runs these as one transaction, as far as the server can. Returns its answer if it refuses one. */
        Optional<String> run(List<String> statements);

        @Override
        void close();
    }
}
