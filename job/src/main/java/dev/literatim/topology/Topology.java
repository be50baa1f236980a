package dev.literatim.topology;

import dev.literatim.change.Batch;
import dev.literatim.change.BatchType;
import dev.literatim.change.Header;
import dev.literatim.change.Stripes;
import dev.literatim.config.SourceSettings;
import dev.literatim.decode.Decode;
import dev.literatim.delivery.Target;
import dev.literatim.sink.ChunkSink;
import dev.literatim.sink.OrderedSink;
import dev.literatim.source.ChangeSource;
import java.time.Duration;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Builds the job. It opens no connection. The uids are in users' checkpoints, and must never change. */
public final class Topology {
    private Topology() {}

    public static void build(StreamExecutionEnvironment flink, SourceSettings source, Target target) {
        flink.configure(settingsThatTheJobRestsOn());

        DataStream<Batch> raw = flink.fromSource(
                        new ChangeSource(source, target),
                        WatermarkStrategy.noWatermarks(),
                        "Chunks and binlog of " + source.server(),
                        BatchType.INSTANCE)
                .uid("source");
        DataStream<Batch> schemas =
                raw.filter(Topology::isSchema).name("Schema versions").uid("schemas");
        DataStream<Batch> rows =
                raw.filter(batch -> !isSchema(batch)).name("Raw rows").uid("rows");

        SingleOutputStreamOperator<Batch> log = rows.keyBy(Batch::key, Types.LONG)
                .connect(schemas.broadcast(Decode.SCHEMAS))
                .process(new Decode(target.format()), BatchType.INSTANCE)
                .name("Decode and encode")
                .uid("decode");

        log.getSideOutput(Decode.PIECES)
                .sinkTo(new ChunkSink(target))
                .name("Load chunks")
                .uid("chunk-writer");
        log.global()
                .sinkTo(new OrderedSink(target))
                .name("Apply the log in order")
                .uid("ordered-writer")
                .setParallelism(1);
    }

    private static boolean isSchema(Batch batch) {
        return batch.header() instanceof Header.Announcement;
    }

    private static Configuration settingsThatTheJobRestsOn() {
        return new Configuration()
                .set(PipelineOptions.GENERIC_TYPES, false)
                .set(PipelineOptions.OBJECT_REUSE, true)
                .set(PipelineOptions.MAX_PARALLELISM, Stripes.MAX_PARALLELISM)
                .set(CheckpointingOptions.ENABLE_UNALIGNED, false)
                // Each record is a whole batch already.
                .set(ExecutionOptions.BUFFER_TIMEOUT, Duration.ZERO);
    }
}
