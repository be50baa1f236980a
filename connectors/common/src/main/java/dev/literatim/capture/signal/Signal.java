package dev.literatim.capture.signal;

import dev.literatim.catalog.Chunk;
import dev.literatim.catalog.StateJson;
import dev.literatim.catalog.TableState;
import dev.literatim.connector.CommandInbox;
import dev.literatim.position.BinlogOffset;
import dev.literatim.position.Position;
import java.util.List;
import org.apache.flink.api.connector.source.SourceEvent;
import org.jspecify.annotations.Nullable;

/** A message between a reader and the enumerator. */
public sealed interface Signal extends SourceEvent {
    /** A reader has started, with the position from its checkpoint if it had the log. */
    record Hello(@Nullable Position checkpointed) implements Signal {}

    /** The copy will show in the target's state store shortly. */
    record CopyBegun(long copy) implements Signal {}

    record CopyAbandoned(long copy) implements Signal {}

    /** A reader has sent a chunk's last rows on, or given it up, and can take another. */
    record ChunkRead(int reader) implements Signal {}

    /** Every chunk of a copy has been given to a reader. Its table travels as JSON, as it does in a split. */
    record CopyAssigned(String json) implements Signal {
        public static CopyAssigned of(TableState table) {
            return new CopyAssigned(StateJson.writeText(table));
        }

        public TableState table() {
            return StateJson.read(json, TableState.class);
        }
    }

    /** Every chunk is in the target, and none holds a transaction beyond {@code high}. */
    record CopyLoaded(
            long copy,
            Position high,
            @Nullable Position exactAt,
            @Nullable List<Chunk.Range> ranges) implements Signal {}

    /** The copy cannot be finished, and must start again. */
    record CopySpoiled(long copy, String reason) implements Signal {}

    record CopyRequested(long number, String database, String table) implements Signal {
        public static CopyRequested of(CommandInbox.Request request) {
            return new CopyRequested(
                    request.number(),
                    request.table().database(),
                    request.table().table());
        }
    }

    /** Commit and wait once this position has been reached. Null lets the log go on. */
    record Hold(@Nullable Position position) implements Signal {}

    /**
     * A look at the source while the job runs.
     *
     * @param purged what MySQL has executed and does not have in its log
     * @param replicated what MariaDB has applied as a replica; null unless it leaves that out of its log
     * @param end of the log; null while the source has GTIDs
     */
    record SourceSeen(
            Position purged,
            @Nullable Position replicated,
            @Nullable BinlogOffset end) implements Signal {}

    /** Whatever the source logs beyond this position, it logs at this time or later. */
    record SourceTime(Position visible, long epochMillis) implements Signal {}

    /** The log's follower has reached its goal, and its last batch has been emitted. */
    record CaughtUp(boolean withRowState) implements Signal {}

    /** A reader is to fail in the enumerator's place, so that the enumerator outlives the restart. */
    record Failed(RuntimeException failure) implements Signal {}
}
