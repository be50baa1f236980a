package dev.literatim.source;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.literatim.catalog.PipelineState;
import dev.literatim.delivery.Ledger;
import dev.literatim.source.snapshot.ChunkTask;
import java.util.List;
import org.apache.flink.api.connector.source.SourceSplit;
import org.jspecify.annotations.Nullable;

/** A reader's work. Only the log's split is checkpointed, since the target records the chunks. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
@JsonSubTypes({
    @JsonSubTypes.Type(value = Split.Log.class, name = "log"),
    @JsonSubTypes.Type(value = Split.Chunks.class, name = "chunks")
})
public sealed interface Split extends SourceSplit {
    /**
     * The log, after the completed transactions of a state.
     *
     * @param epoch 0 in a checkpoint
     * @param state null for a new pipeline
     * @param requests to be acted on before any of the log is read
     */
    record Log(long epoch, @Nullable PipelineState state, List<Ledger.Request> requests) implements Split {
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
    }
}
