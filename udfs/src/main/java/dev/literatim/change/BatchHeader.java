package dev.literatim.change;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.literatim.catalog.CatalogChange;
import dev.literatim.catalog.Chunk;
import dev.literatim.catalog.Progress;
import dev.literatim.catalog.RowState;
import dev.literatim.catalog.TableState;
import dev.literatim.schema.Blame;
import dev.literatim.schema.Refusal;
import dev.literatim.text.CodePage;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Says what a {@link Batch} holds. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME)
@JsonSubTypes({
    @JsonSubTypes.Type(BatchHeader.SchemaVersion.class),
    @JsonSubTypes.Type(BatchHeader.LogBatch.class),
    @JsonSubTypes.Type(BatchHeader.SnapshotBatch.class),
    @JsonSubTypes.Type(BatchHeader.Fragment.class)
})
public sealed interface BatchHeader {
    /** A schema version for every decoder, with any code pages that the sender has not sent before. */
    record SchemaVersion(Layout layout, List<CodePage> codePages) implements BatchHeader {}

    /**
     * A stretch of the log: {@link LoggedRows} before decoding, {@link Segment}s after. The target takes the rows, then
     * the change, then the progress.
     *
     * @param epoch the attempt's right to write to the target
     * @param sequence counts from 0 without gaps
     * @param rows how many rows it inserts, updates and deletes
     * @param progress null if the log batch ends inside a transaction
     * @param quiet the source had nothing more to send
     * @param refusal why the log cannot be followed past this log batch
     * @param resolving present if it goes to the resolver first
     * @param continued the resolver has made several of one, and the next has the same sequence number
     */
    record LogBatch(
            long key,
            long epoch,
            long sequence,
            long rows,
            List<Route> routes,
            @Nullable CatalogChange change,
            @Nullable Progress progress,
            boolean quiet,
            @Nullable Refused refusal,
            @Nullable Resolving resolving,
            boolean continued)
            implements BatchHeader {
        /** A part that the resolver makes of this batch, and that another follows. */
        public LogBatch part(long itsRows, List<Route> itsRoutes) {
            return new LogBatch(key, epoch, sequence, itsRows, itsRoutes, null, null, false, null, null, true);
        }

        /** The last part, which has the catalog's change and the progress. */
        public LogBatch lastPart(long itsRows, List<Route> itsRoutes) {
            return new LogBatch(
                    key, epoch, sequence, itsRows, itsRoutes, change, progress, quiet, refusal, null, false);
        }
    }

    /** A refusal on its way to the writer. */
    record Refused(String message, Blame blame) {
        public Refusal refusal() {
            return new Refusal(message).blaming(blame);
        }
    }

    /**
     * What the resolver is told beside the rows.
     *
     * @param replay the target has these changes already, and only the row state lacks them
     * @param rowStates all that there are once the rows have been taken; null if they are as before
     */
    record Resolving(boolean replay, @Nullable List<RowState> rowStates) {}

    /**
     * Consecutive rows of a chunk: text result rows before decoding, the target's lines after.
     *
     * @param chunk as it stands once the target has these rows
     * @param first no rows of this chunk were sent before in this attempt
     */
    record SnapshotBatch(long key, long epoch, long layout, long rows, TableState table, Chunk chunk, boolean first)
            implements BatchHeader {}

    /** Some of the bytes of the next batch with this {@link Batch#identity}, which is {@link Oversize}. */
    record Fragment(long key, long of, boolean resolving) implements BatchHeader {}
}
