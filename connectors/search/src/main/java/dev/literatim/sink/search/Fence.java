package dev.literatim.sink.search;

import dev.literatim.connector.Target;
import dev.literatim.keyvalue.LeaseRecord;
import dev.literatim.schema.RetriableException;
import java.net.HttpURLConnection;
import java.util.List;
import java.util.stream.Stream;

/**
 * One epoch's right to write. Documents go through aliases that the next epoch takes away, and changes of aliases name
 * an index that it deletes. What is already under way by then loses to the next epoch's higher versions.
 *
 * @param standIn the epoch is that of another command, which gives way to the pipeline's own job
 */
record Fence(String pipeline, ControlIndex control, long epoch, boolean standIn) {
    private static final int BITS_WITHIN_EPOCH = 40;

    Names names() {
        return control.names();
    }

    Indexes indexes() {
        return control.indexes();
    }

    long firstVersion() {
        return epoch << BITS_WITHIN_EPOCH;
    }

    long lastVersion() {
        return ((epoch + 1) << BITS_WITHIN_EPOCH) - 1;
    }

    String pen(String index) {
        return Names.pen(index, epoch);
    }

    void change(List<Object> actions) {
        if (!actions.isEmpty()) {
            guarded(() -> indexes()
                    .change(Stream.concat(
                                    Stream.of(Indexes.add(names().token(epoch), names().prefix() + "writer")),
                                    actions.stream())
                            .toList()));
        }
    }

    /**
     * A request that is turned down may mean that the pipeline has been taken over. An index or an alias that has gone
     * for another reason is for the next takeover to make good.
     */
    void guarded(Runnable work) {
        try {
            work.run();
        } catch (Client.Rejected e) {
            requireLatest();
            throw e.status == HttpURLConnection.HTTP_NOT_FOUND
                    ? new RetriableException(String.valueOf(e.getMessage()), null)
                    : e;
        }
    }

    void requireLatest() {
        LeaseRecord latest = LeaseRecord.of(control);
        if (latest.epoch() < epoch) {
            throw new RetriableException("The index " + names().control() + " has been deleted or restored.", null);
        }
        if (latest.epoch() > epoch) {
            throw latest.byStandIn() && !standIn
                    ? new RetriableException(
                            "Another command has stood in for this job while it seemed to be gone.", null)
                    : new Target.Fenced(pipeline);
        }
    }
}
