package dev.literatim.api;

import static java.util.Objects.requireNonNull;

import dev.literatim.bytes.Cursor;
import dev.literatim.change.Batch;
import dev.literatim.flink.sequence.SequenceOperator;
import dev.literatim.flink.sequence.Subscription;
import dev.literatim.schema.TableName;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/** Emits a sequencer's changes, each with the timestamp of the batch that brought it. */
final class ChangeOperator extends SequenceOperator<Change> {
    private static final long serialVersionUID = 1;

    private transient @Nullable StreamRecord<Batch> current;

    ChangeOperator(Subscription subscription) {
        super(subscription);
    }

    @Override
    public void processElement(StreamRecord<Batch> element) {
        current = element;
        super.processElement(element);
        current = null;
    }

    private ChangeReader reader() {
        return new ChangeReader(change -> output.collect(requireNonNull(current).replace(change)));
    }

    @Override
    public void changes(Cursor encoded) {
        reader().changes(encoded);
    }

    @Override
    public void emptied(TableName table, long epochMillis, String cause) {
        reader().emptied(table, epochMillis, cause);
    }
}
