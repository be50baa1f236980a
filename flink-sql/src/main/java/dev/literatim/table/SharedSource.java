package dev.literatim.table;

import dev.literatim.capture.SourceSettings;
import dev.literatim.config.StartupOptions;
import dev.literatim.flink.sequence.ReadOptions;
import dev.literatim.flink.sequence.Rewording;
import dev.literatim.flink.sequence.Subscription;
import dev.literatim.mapping.Mapping;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Set;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.util.OutputTag;

/**
 * The one reader of all the tables that a job has from a server. Flink's planner translates each scan on its own, and
 * says neither which job it is for nor which scan is the last. So all scans with the same options hang on the same
 * operators, and those learn of theirs only while a job's graph is made: that visits them first, and then each scan
 * that the job has. They are serialized after that.
 */
final class SharedSource implements Subscription {
    private static final long serialVersionUID = 1;

    private final ReadOptions options;
    private final Set<Scan> members = new HashSet<>();
    private transient volatile boolean inGraph;

    SharedSource(ReadOptions options) {
        this.options = options;
    }

    void beginGraph() {
        inGraph = true;
        members.clear();
    }

    boolean isInGraph() {
        return inGraph;
    }

    void join(Scan scan) {
        members.add(scan);
    }

    /** A scan's number is its place here. That is the same in each run of a query, as checkpoints need. */
    ScanFormat format() {
        return new ScanFormat(members.stream()
                .sorted(Comparator.comparing(Scan::signature).thenComparing(Scan::toString))
                .toList());
    }

    static OutputTag<byte[]> outputOf(Scan scan) {
        return new OutputTag<>(scan.toString(), PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO);
    }

    @Override
    public SourceSettings settings() {
        ScanFormat format = format();
        return options.settings(format.filter(), format, Mapping.NONE);
    }

    @Override
    public ReadOptions options() {
        return options;
    }

    @Override
    public Rewording rewording() {
        return new OptionWording(options.startup().mode() == StartupOptions.Mode.STREAM_ONLY);
    }

    @Override
    public boolean watermarks() {
        return members.stream().anyMatch(scan -> scan.watermarks() == Scan.Watermarks.SOURCE);
    }
}
