package dev.literatim.table;

import dev.literatim.capture.SourceSettings;
import dev.literatim.flink.source.Preflight;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.RetriableException;
import java.util.List;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.streaming.api.operators.OutputTypeConfigurable;
import org.apache.flink.util.Collector;
import org.apache.flink.util.OutputTag;

/** For a batch job: reads all of a shared source's tables at one moment, when its one input arrives. */
final class SnapshotFunction extends ProcessFunction<Long, byte[]> implements OutputTypeConfigurable<byte[]> {
    private static final long serialVersionUID = 1;

    private final SharedSource source;

    SnapshotFunction(SharedSource source) {
        this.source = source;
    }

    @Override
    public void setOutputType(TypeInformation<byte[]> type, ExecutionConfig config) {
        source.beginGraph();
    }

    @Override
    public void processElement(Long start, Context context, Collector<byte[]> unused) {
        SourceSettings settings = source.settings();
        List<Scan> scans = source.format().scans();
        List<OutputTag<byte[]>> outputs =
                scans.stream().map(SharedSource::outputOf).toList();
        Packer packer = new Packer(
                scans, new ChangeTimes(scans, List.of()), (packet, scan) -> context.output(outputs.get(scan), packet));
        try {
            Preflight.checkNames(settings);
            settings.chunks().readSnapshot(settings, rows -> {
                packer.add(rows);
                packer.flush();
            });
        } catch (Refusal | RetriableException e) {
            throw source.rewording().of(e);
        }
    }
}
