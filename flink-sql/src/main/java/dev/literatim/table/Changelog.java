package dev.literatim.table;

import static java.util.Objects.requireNonNull;

import dev.literatim.bytes.Cursor;
import dev.literatim.schema.Refusal;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/** Turns one scan's packets into Flink's changelog. It runs keyed by bucket, except in a batch job. */
final class Changelog {
    private final Scan scan;
    private final RowMaker rows;
    private final @Nullable RowVersions versions;
    private final @Nullable Journal journal;

    Changelog(Scan scan, RuntimeContext state) {
        this.scan = scan;
        rows = new RowMaker(scan);
        TypeInformation<byte[]> bytes = PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO;
        versions = scan.isVersioned()
                ? new RowVersions(state.getMapState(new MapStateDescriptor<>("versions", Types.STRING, bytes)))
                : null;
        journal = versions == null && scan.retractsTables()
                ? new Journal(state.getListState(new ListStateDescriptor<>("journal", bytes)), this::unknownRow)
                : null;
    }

    void take(Packet packet, Collector<RowData> out) throws Exception {
        for (Cursor changes = packet.changes(); changes.hasMore(); ) {
            ScanChange change = ScanChange.read(changes);
            if (versions != null) {
                takeVersioned(versions, change, out);
            } else if (change.kind() == ScanChange.Kind.EMPTIED) {
                requireNonNull(journal)
                        .empty(
                                packet.bucket(),
                                change,
                                row -> emit(
                                        new ScanChange(change.kind(), change.origin(), change.identity(), row), out));
            } else {
                emit(change, out);
                if (journal != null) {
                    journal.add(change);
                }
            }
        }
        if (journal != null) {
            journal.flush(packet.bucket());
        }
    }

    private void emit(ScanChange change, Collector<RowData> out) {
        out.collect(rows.of(scan.options().appends() ? RowKind.INSERT : change.kind().rowKind, change));
    }

    private void takeVersioned(RowVersions known, ScanChange change, Collector<RowData> out) throws Exception {
        if (change.kind().adds()) {
            known.push(change);
            emit(change, out);
        } else if (change.kind() == ScanChange.Kind.EMPTIED) {
            known.empty(change, made -> retract(made, change, out));
        } else {
            ScanChange made = known.pop(change);
            if (made != null) {
                retract(made, change, out);
            } else if (scan.options().copied()) {
                throw unknownRow();
            } else {
                emit(change, out);
            }
        }
    }

    /** A delete first updates the row to its own metadata, since a temporal join must be told when the row ended. */
    private void retract(ScanChange made, ScanChange change, Collector<RowData> out) {
        out.collect(rows.of(RowKind.UPDATE_BEFORE, made));
        if (change.kind() != ScanChange.Kind.UPDATE_BEFORE) {
            ScanChange last = new ScanChange(change.kind(), change.origin(), change.identity(), made.row());
            out.collect(rows.of(RowKind.UPDATE_AFTER, last));
            out.collect(rows.of(RowKind.DELETE, last));
        }
    }

    private Refusal unknownRow() {
        return new Refusal(
                "The binlog has changed a row of %s that the query was never given.%nThe table was probably written with sql_log_bin off. Start the job again without its state."
                        .formatted(scan.tables().pattern()));
    }
}
