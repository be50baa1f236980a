package dev.literatim.delivery;

import dev.literatim.catalog.Chunk;
import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.Progress;
import dev.literatim.catalog.TableState;
import dev.literatim.schema.TableName;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A pipeline's record in its target. It alone is enough to resume. */
public interface Ledger extends AutoCloseable {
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

    /** Fences off every earlier writer. A job that held the pipeline before is refused if another has it now. */
    Takeover takeOver(String owner, boolean heldBefore);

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
