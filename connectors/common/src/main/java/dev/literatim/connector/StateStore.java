package dev.literatim.connector;

import dev.literatim.catalog.Chunk;
import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.Progress;
import dev.literatim.catalog.TableState;
import dev.literatim.encode.Format;
import dev.literatim.position.Position;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A pipeline's record in its target. It alone is enough to resume. */
public interface StateStore extends AutoCloseable {
    /** It shares this store's connection, as the inbox does. */
    Lease lease();

    CommandInbox inbox();

    /** The answer to {@link dev.literatim.net.ServerIdentity#QUERY}, if the target is such a server. */
    default Optional<String> serverIdentity() {
        return Optional.empty();
    }

    /**
     * Returns this state store, once it is sure to be on the server where that takeover was made. Otherwise closes it.
     */
    default StateStore besideTakeover(long epoch) {
        return this;
    }

    /** The {@link Target#recordedFormat}, if that is not the target's own. Only {@link #besideTakeover} reads it. */
    default Optional<Format> format() {
        return Optional.empty();
    }

    /** Positions beyond the pipeline's own, of which the target holds some changes. */
    default List<Position> partlyApplied() {
        return List.of();
    }

    /** Null before the first commit, and while recorded DDL has still to be run. */
    @Nullable
    Progress progress();

    @Nullable
    PipelineState state();

    /** The tables of every open copy with a higher id, in the order of the copies. */
    List<TableState> copyingAfter(long copy);

    /** In the order of their numbers. */
    List<Chunk> chunks(long copy);

    /** As {@link #chunks(long)} for each, which a target may do with one request. */
    default Map<Long, List<Chunk>> chunks(List<Long> copies) {
        return copies.stream().collect(Collectors.toMap(copy -> copy, this::chunks));
    }

    /** Does the slow work that can follow a table's last chunk, such as building indexes. */
    void loaded(TableState table);

    /** Makes a {@link #loaded} that another thread is in fail soon, if it can. The store is of no further use. */
    default void abortLoaded() {}

    @Override
    void close();
}
