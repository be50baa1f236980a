package dev.literatim.flink.source;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.literatim.capture.ChunkTask;
import dev.literatim.catalog.Chunk;
import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.RowState;
import java.util.List;
import org.apache.flink.api.connector.source.SourceSplit;
import org.jspecify.annotations.Nullable;

/** A reader's work. Only the log's split is checkpointed. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
@JsonSubTypes({
    @JsonSubTypes.Type(value = Split.Log.class, name = "log"),
    @JsonSubTypes.Type(value = Split.Chunks.class, name = "chunks")
})
sealed interface Split extends SourceSplit {
    /**
     * The log, after the completed transactions of a state.
     *
     * @param epoch 0 in a checkpoint
     * @param server the one that this attempt reads from; null in a checkpoint
     * @param state present only in a checkpoint. A reader that is given the log asks the state store, since a catalog
     *     can be larger than Flink's messages
     * @param rowStates in a checkpoint, those that the resolver has at the state's position; null if it has never had
     *     any
     * @param chunks those of the open copies, in the checkpoint of a job that has no target to record them. Format
     *     version 1 did not have them
     */
    record Log(
            long epoch,
            @Nullable String server,
            @Nullable PipelineState state,
            @Nullable List<RowState> rowStates,
            @Nullable List<Chunk> chunks)
            implements Split {
        @Override
        public String splitId() {
            return "log";
        }
    }

    record Chunks(ChunkTask task) implements Split {
        @Override
        public String splitId() {
            return "chunk " + task.chunk().copy() + "/" + task.chunk().number();
        }

        /** Flink prints each split that it assigns. */
        @Override
        public String toString() {
            return splitId();
        }
    }
}
