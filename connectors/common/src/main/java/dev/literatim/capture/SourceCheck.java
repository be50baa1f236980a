package dev.literatim.capture;

import dev.literatim.catalog.PipelineState;
import dev.literatim.connector.ControlRecord;
import dev.literatim.connector.Finding;
import dev.literatim.connector.StateStore;
import dev.literatim.schema.Table;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A connection on which a source is checked, before a job starts or for {@code check}. */
public interface SourceCheck extends AutoCloseable {
    /** As {@link StateStore#serverIdentity} has it. Empty if no one server answers. */
    Optional<String> serverIdentity();

    /** A sentence for each pattern or rule of the pipeline that applies to nothing. */
    List<String> unmatched();

    /**
     * The settings under which the log would not tell all, each with its remedy. A loss that has happened is recorded.
     */
    List<String> problems(Supplier<StateStore> stateStores);

    /**
     * Adds all that is wrong with the settings, the privileges and the tables, and returns the tables that can be
     * copied.
     */
    List<Table> review(Supplier<StateStore> stateStores, List<Finding> findings);

    /** Adds what keeps the log from being followed from where the pipeline stands, or from where it is to start. */
    void reviewHistory(
            @Nullable PipelineState state, Optional<ControlRecord.Unlogged> unlogged, List<Finding> findings);

    @Override
    void close();
}
