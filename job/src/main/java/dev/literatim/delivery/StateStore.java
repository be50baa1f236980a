package dev.literatim.delivery;

import dev.literatim.catalog.Chunk;
import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.Progress;
import dev.literatim.catalog.TableState;
import dev.literatim.follow.Policy;
import dev.literatim.schema.TableName;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A pipeline's record in its target. It alone is enough to resume. */
public interface StateStore extends AutoCloseable {
    /** Tells one MySQL or MariaDB server from another, whatever address leads to it. */
    String MYSQL_IDENTITY = "SELECT CONCAT_WS(' ', @@hostname, @@port, @@datadir, @@server_id)";

    /** The state is null for a new pipeline. */
    record Takeover(long epoch, @Nullable PipelineState state) {}

    /** The user has asked for a table to be copied again. */
    record Request(long number, TableName table) {}

    /** The answer to {@link #MYSQL_IDENTITY}, if the target is such a server. */
    default Optional<String> serverIdentity() {
        return Optional.empty();
    }

    /** Fails as an outage if the target takes no writes just now. */
    default void requireWritable() {}

    /** Whether the target has lost that takeover, as it does when it is restored or fails over to an older state. */
    default boolean predates(long epoch) {
        return false;
    }

    /** Follows a takeover, and does what the last attempt recorded and left undone. */
    default void resume(Takeover takeover, Policy policy) {}

    /** Refuses to go on if one of the pipeline's tables is no longer fit to hold the source's rows. */
    default void requireFitTables(Takeover takeover, Policy policy) {}

    /**
     * Returns this state store, once it is sure to be on the server where that takeover was made. Otherwise closes it.
     */
    default StateStore besideTakeover(long epoch) {
        return this;
    }

    /** Fences off every earlier writer. A job that held the pipeline before is refused if another has it now. */
    Takeover takeOver(String owner, boolean heldBefore);

    /** As {@link #takeOver}, but only if no job is running, and so that the pipeline's own job can come back. */
    default Takeover standIn() {
        throw new IllegalStateException("This target cannot tell whether a job is running");
    }

    /**
     * The job that has the pipeline calls this about every second. It fails if the target has changed under the job.
     */
    default void watch() {}

    /** Whether a job is connected, where that can be told. */
    default Optional<Boolean> running() {
        return Optional.empty();
    }

    /** Positions beyond the pipeline's own, of which the target holds some changes. */
    default List<String> partlyApplied() {
        return List.of();
    }

    /** Refuses a pipeline that has been cut over. */
    default void requireOpen() {}

    <T extends ControlRecord> Optional<T> note(Class<T> kind);

    /** Replaces the note of its kind. The pipeline must have been taken over once. */
    void leave(ControlRecord note);

    void erase(Class<? extends ControlRecord> kind);

    /** Null before the first commit, and while recorded DDL has still to be run. */
    @Nullable
    Progress progress();

    @Nullable
    PipelineState state();

    /** The tables of every open copy with a higher id, in the order of the copies. */
    List<TableState> copyingAfter(long copy);

    /** In the order of their numbers. */
    List<Chunk> chunks(long copy);

    /** Does the slow work that can follow a table's last chunk, such as building indexes. */
    void loaded(TableState table);

    List<Request> requestsAfter(long number);

    void requestCopy(TableName table);

    @Override
    void close();
}
