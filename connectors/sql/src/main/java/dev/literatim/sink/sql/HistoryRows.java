package dev.literatim.sink.sql;

import dev.literatim.apply.NetChanges;
import dev.literatim.apply.Slice;
import dev.literatim.bytes.Cursor;
import dev.literatim.catalog.Catalog;
import dev.literatim.change.Segment;
import dev.literatim.encode.CommitTime;
import dev.literatim.encode.Operation;
import dev.literatim.history.ChangeClock;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.OptionalLong;

/** Collects the log's changes to tables that have a history, and writes them as versions. */
final class HistoryRows {
    private static final long FULL_BYTES = 8 << 20;
    private static final int OVERHEAD = 160;

    private final Control control;
    private final Catalog catalog;
    private final ChangeClock clock;
    private final TargetRows rows;
    private final boolean exact;
    private final Map<Long, VersionChanges> tables = new LinkedHashMap<>();
    private long time;
    private long lastWritten;
    private long bytes;

    HistoryRows(Control control, Catalog catalog, ChangeClock clock, NetChanges.Baseline baseline) {
        this.control = control;
        this.catalog = catalog;
        this.clock = clock;
        rows = control.session().dialect().rows(control.session());
        exact = baseline == NetChanges.Baseline.EXACT;
    }

    /** Moves the segment on past its {@link CommitTime}, if it has one. */
    void add(Segment segment) {
        Cursor changes = segment.changes();
        OptionalLong millis = CommitTime.read(changes);
        if (millis.isEmpty()) {
            return;
        }
        time = clock.timeOf(segment.gtid(), millis.getAsLong());
        VersionChanges versions = tables.computeIfAbsent(
                segment.table(),
                id -> new VersionChanges(control, rows, catalog.get(id).table(), exact));
        bytes += changes.remaining();
        for (Cursor in = changes.copy(); in.hasMore(); bytes += OVERHEAD) {
            versions.add(Operation.of(in.u8()), Slice.of(in.sized()), Slice.of(in.sized()), time);
        }
        if (bytes >= FULL_BYTES) {
            write();
        }
    }

    /** The guard must approve before the commit. */
    void write() {
        tables.values().forEach(versions -> versions.write(lastWritten));
        tables.clear();
        lastWritten = time;
        bytes = 0;
    }
}
