package dev.literatim.table;

import static java.util.Objects.requireNonNull;

import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.operators.OutputTypeConfigurable;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/** The last operator of a scan, which the planner takes for the table. */
final class ScanFunction extends RichFlatMapFunction<byte[], RowData> implements OutputTypeConfigurable<RowData> {
    private static final long serialVersionUID = 1;

    private final Scan scan;
    private final transient SharedSource source;
    private transient @Nullable Changelog changelog;

    ScanFunction(Scan scan, SharedSource source) {
        this.scan = scan;
        this.source = source;
    }

    /** Flink calls this for just the operators that are in a job. */
    @Override
    public void setOutputType(TypeInformation<RowData> type, ExecutionConfig config) {
        source.join(scan);
    }

    @Override
    public void open(OpenContext context) {
        changelog = new Changelog(scan, getRuntimeContext());
    }

    @Override
    public void flatMap(byte[] packet, Collector<RowData> out) throws Exception {
        requireNonNull(changelog).take(Packet.read(packet), out);
    }
}
