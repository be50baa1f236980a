package dev.literatim.topology;

import dev.literatim.capture.SourceSettings;
import dev.literatim.change.Batch;
import dev.literatim.change.BatchType;
import dev.literatim.change.SnapshotCredits;
import dev.literatim.connector.Target;
import dev.literatim.decode.DecodeFunction;
import dev.literatim.decode.SchemaSplitter;
import dev.literatim.filter.Sieve;
import dev.literatim.flink.rows.ResolveOperator;
import dev.literatim.flink.sink.ChunkSink;
import dev.literatim.flink.sink.OrderedSink;
import dev.literatim.flink.source.BadTables;
import dev.literatim.flink.source.ChangeSource;
import dev.literatim.flink.source.Ending;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Builds the job. It opens no connection. The uids are in users' checkpoints, and must never change. */
public final class Topology {
    /** Whether {@link dev.literatim.flink.source.Preflight} has passed them. */
    public enum Servers {
        CHECKED,
        UNCHECKED
    }

    private Topology() {}

    public static void build(
            StreamExecutionEnvironment flink, SourceSettings source, Target target, Servers servers, Ending ending) {
        flink.configure(JobSettings.forPipeline(flink.getConfiguration()));

        SnapshotCredits credits = new SnapshotCredits();
        SingleOutputStreamOperator<Batch> raw = flink.fromSource(
                        ChangeSource.forTarget(source, target, credits, servers == Servers.CHECKED, ending),
                        WatermarkStrategy.noWatermarks(),
                        "Tables and binlog",
                        BatchType.INSTANCE)
                .setDescription(
                        "Reads " + String.join(", ", source.policy().filter().include()) + " from " + source.server())
                .uid("source")
                .process(new SchemaSplitter())
                .name("Share out")
                .setDescription("Sends rows to one decoder, and table definitions to all")
                .uid("rows");

        DataStream<Batch> resolved = raw.getSideOutput(SchemaSplitter.UNRESOLVED)
                .keyBy(ResolveOperator.ONE_KEY, Types.INT)
                .transform(
                        "Resolve cascades",
                        BatchType.INSTANCE,
                        new ResolveOperator(source, new BadTables(source, target)))
                .setDescription("Adds the rows and values that the binlog leaves out")
                .uid("resolve")
                .setParallelism(1);
        SingleOutputStreamOperator<Batch> log = raw.union(resolved)
                .keyBy(Batch::key, Types.LONG)
                .connect(raw.getSideOutput(SchemaSplitter.SCHEMAS).broadcast(DecodeFunction.SCHEMAS))
                .process(
                        new DecodeFunction(
                                target::recordedFormat,
                                () -> new Sieve(source.policy().rowFilters(), source.collator()),
                                target.parallelLoad().isPresent(),
                                new BadTables(source, target)),
                        BatchType.INSTANCE)
                .name("Decode rows")
                .setDescription("Gives values their names, signs and labels")
                .uid("decode");

        target.parallelLoad()
                .ifPresent(opener -> log.getSideOutput(DecodeFunction.SNAPSHOT_BATCHES)
                        .sinkTo(new ChunkSink(new BadTables(source, target), opener, credits))
                        .name("Load copied rows")
                        .uid("chunk-writer"));
        log.global()
                .sinkTo(new OrderedSink(source, target))
                .name("Apply changes to " + target.description())
                .uid("ordered-writer")
                .setParallelism(1);
    }
}
