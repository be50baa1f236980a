package dev.literatim.flink.sink;

import dev.literatim.capture.SourceSettings;
import dev.literatim.change.Batch;
import dev.literatim.connector.Target;
import dev.literatim.engine.Applier;
import dev.literatim.flink.source.BadTables;
import dev.literatim.schema.Collator;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;

/** Applies the log. It must run as one subtask, unchained, since it holds on to the batches that it is given. */
public final class OrderedSink implements Sink<Batch> {
    private static final long serialVersionUID = 1;

    private final SourceSettings source;
    private final Target target;

    public OrderedSink(SourceSettings source, Target target) {
        this.source = source;
        this.target = target;
    }

    @Override
    public SinkWriter<Batch> createWriter(WriterInitContext context) {
        Collator collator = source.collator();
        return new OrderedWriter(
                epoch -> target.openWriter(epoch, collator),
                writer -> new Applier(writer, target.format(), collator),
                context.getProcessingTimeService(),
                new WriterMetrics(context.metricGroup()),
                new BadTables(source, target));
    }
}
