package dev.literatim.table;

import static java.util.Objects.requireNonNull;

import dev.literatim.bytes.Cursor;
import dev.literatim.change.Batch;
import dev.literatim.flink.sequence.SequenceOperator;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.TableName;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.OutputTypeConfigurable;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.OutputTag;
import org.jspecify.annotations.Nullable;

/**
 * Sends a shared source's changes to its scans. It holds none back from one batch to the next, and so none at a
 * checkpoint.
 */
final class PacketOperator extends SequenceOperator<byte[]> implements OutputTypeConfigurable<byte[]> {
    private static final long serialVersionUID = 1;

    private final SharedSource source;
    private transient @Nullable Running running;

    PacketOperator(SharedSource source) {
        super(source);
        this.source = source;
    }

    @Override
    public void setOutputType(TypeInformation<byte[]> type, ExecutionConfig config) {
        source.beginGraph();
    }

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        running = new Running(context);
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        running().save();
    }

    @Override
    public void processElement(StreamRecord<Batch> element) {
        super.processElement(element);
        running().packer.flush();
    }

    @Override
    public void processWatermark(Watermark watermark) throws Exception {
        // The last one only says that the job ends, and another may go on from its savepoint.
        if (watermark.getTimestamp() != Long.MAX_VALUE) {
            running().times.watermark(watermark.getTimestamp());
        }
        super.processWatermark(watermark);
    }

    @Override
    public void changes(Cursor encoded) {
        running().packer.add(encoded);
    }

    @Override
    public void emptied(TableName table, long epochMillis, String cause) {
        running().emptied(table, epochMillis, cause);
    }

    private Running running() {
        return requireNonNull(running);
    }

    private final class Running {
        final ScanFormat format = source.format();
        final List<OutputTag<byte[]>> outputs =
                format.scans().stream().map(SharedSource::outputOf).toList();
        final ChangeTimes times;
        final Packer packer;
        final BitSet fed = new BitSet();
        final ListState<String> savedScans;
        final ListState<Integer> savedFed;
        final ListState<Long> savedEarliest;

        Running(StateInitializationContext context) throws Exception {
            savedScans = context.getOperatorStateStore().getListState(new ListStateDescriptor<>("scans", Types.STRING));
            savedFed = context.getOperatorStateStore().getListState(new ListStateDescriptor<>("fed", Types.INT));
            savedEarliest =
                    context.getOperatorStateStore().getListState(new ListStateDescriptor<>("earliest", Types.LONG));
            savedFed.get().forEach(fed::set);

            List<String> saved = new ArrayList<>();
            savedScans.get().forEach(saved::add);
            if (!saved.isEmpty() && !saved.equals(signatures())) {
                throw new Refusal(
                        "The job's state is of a query that read%n  %s%nand this one reads%n  %s%nRun the query as it was, or start the job again without its state."
                                .formatted(String.join("\n  ", saved), String.join("\n  ", signatures())));
            }
            List<Long> earliest = new ArrayList<>();
            savedEarliest.get().forEach(earliest::add);
            times = new ChangeTimes(format.scans(), earliest);
            packer = new Packer(format.scans(), times, this::send);
        }

        List<String> signatures() {
            return format.scans().stream().map(Scan::signature).toList();
        }

        void save() throws Exception {
            savedScans.update(signatures());
            savedFed.update(fed.stream().boxed().toList());
            savedEarliest.update(times.saved());
        }

        void send(byte[] packet, int scan) {
            fed.set(scan);
            output.collect(outputs.get(scan), new StreamRecord<>(packet));
        }

        void emptied(TableName table, long epochMillis, String cause) {
            packer.flush();
            format.numbersOf(table).forEach(number -> {
                Scan scan = format.scans().get(number);
                if (!scan.options().copied()) {
                    throw new Refusal(
                            "%s %s. A query without a copy does not know the table's rows, and cannot retract them.%nStart the job again without its state, with a later 'from' or with none."
                                    .formatted(table, cause));
                } else if (fed.get(number) && !scan.retractsTables()) {
                    throw new Refusal(
                            "%s %s, and 'on-truncate' = 'stop' keeps no rows to retract.%nEmpty what the query has written, and start the job again without its state."
                                    .formatted(table, cause));
                } else if (fed.get(number)) {
                    packer.addToEveryBucket(
                            number, ScanChange.emptied(scan, table, times.emptied(number, epochMillis)));
                }
            });
        }
    }
}
