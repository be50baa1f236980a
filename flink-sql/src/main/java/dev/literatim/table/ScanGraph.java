package dev.literatim.table;

import dev.literatim.change.Batch;
import dev.literatim.flink.sequence.ReadOptions;
import dev.literatim.flink.source.EmbeddedSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.CheckpointConfig;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.transformations.PartitionTransformation;
import org.apache.flink.streaming.api.transformations.StreamExchangeMode;
import org.apache.flink.streaming.runtime.partitioner.RebalancePartitioner;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.data.RowData;

/** Adds a scan's operators to a job, behind those of its {@link SharedSource}. */
final class ScanGraph {
    /** The planner wraps the user's environment anew for each translation, but hands on its checkpoint settings. */
    private static final Map<CheckpointConfig, List<ScanGraph>> OPEN = new WeakHashMap<>();

    private final SharedSource source;
    private final boolean batch;
    private final SingleOutputStreamOperator<byte[]> packets;

    /**
     * The planner takes only the last operator, and finds the others from that. In the user's environment, they would
     * join its next job too.
     */
    private final StreamExecutionEnvironment scratch = new StreamExecutionEnvironment();

    private ScanGraph(ReadOptions options, boolean batch, ProviderContext ids) {
        this.batch = batch;
        source = new SharedSource(options);
        TypeInformation<byte[]> type = PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO;
        if (batch) {
            packets = scratch.fromSequence(0, 0)
                    .forceNonParallel()
                    .name("Start")
                    .process(new SnapshotFunction(source))
                    .forceNonParallel()
                    .name("Snapshot of " + options.server());
        } else {
            SingleOutputStreamOperator<Batch> batches = EmbeddedSource.addTo(scratch, source);
            ids.generateUid("binlog").ifPresent(batches::uid);
            packets = new PacketOperator(source).after(batches, type);
            ids.generateUid("decode").ifPresent(packets::uid);
        }
    }

    static synchronized DataStream<RowData> add(
            Scan scan,
            ReadOptions options,
            TypeInformation<RowData> type,
            ProviderContext ids,
            StreamExecutionEnvironment flink) {
        List<ScanGraph> graphs = OPEN.computeIfAbsent(flink.getCheckpointConfig(), unused -> new ArrayList<>());
        graphs.removeIf(graph -> graph.source.isInGraph());
        ScanGraph graph = graphs.stream()
                .filter(one -> one.batch == scan.batch() && one.source.options().equals(options))
                .findFirst()
                .orElse(null);
        if (graph == null) {
            graph = new ScanGraph(options, scan.batch(), ids);
            graphs.add(graph);
        }
        graph.scratch.getConfig().setParallelism(flink.getParallelism());
        return graph.spread(scan).flatMap(new ScanFunction(scan, graph.source), type);
    }

    private DataStream<byte[]> spread(Scan scan) {
        DataStream<byte[]> own = packets.getSideOutput(SharedSource.outputOf(scan));
        // A batch join reads one side to its end before the other. Both come from one task, which must not wait for it.
        return batch
                ? new DataStream<>(
                        scratch,
                        new PartitionTransformation<>(
                                own.getTransformation(), new RebalancePartitioner<>(), StreamExchangeMode.BATCH))
                : own.keyBy(packet -> Packet.read(packet).bucket(), Types.INT);
    }
}
