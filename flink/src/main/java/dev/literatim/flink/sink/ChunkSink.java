package dev.literatim.flink.sink;

import dev.literatim.change.Batch;
import dev.literatim.change.SnapshotCredits;
import dev.literatim.connector.ChunkWriter;
import dev.literatim.schema.FailureReporter;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.common.operators.MailboxExecutor;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;

/** Loads chunks. It is chained to the decoder, so copied rows are not serialized on their way here. */
public final class ChunkSink implements Sink<Batch> {
    private static final long serialVersionUID = 1;

    private final FailureReporter failureReporter;
    private final ChunkWriter.Opener opener;
    private final SnapshotCredits credits;

    public ChunkSink(FailureReporter failureReporter, ChunkWriter.Opener opener, SnapshotCredits credits) {
        this.failureReporter = failureReporter;
        this.opener = opener;
        this.credits = credits;
    }

    @Override
    public SinkWriter<Batch> createWriter(WriterInitContext context) {
        TaskInfo task = context.getTaskInfo();
        MailboxExecutor mailbox = context.getMailboxExecutor();
        return new BackgroundChunkWriter(
                opener,
                credits.open(task.getIndexOfThisSubtask(), task.getNumberOfParallelSubtasks()),
                work -> mailbox.execute(work::run, "chunk writer"),
                new WriterMetrics(context.metricGroup()),
                failureReporter);
    }
}
