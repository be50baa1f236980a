package dev.literatim.sink.sql;

import dev.literatim.apply.NetChanges;
import dev.literatim.apply.Slice;
import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.SchemaOperation;
import dev.literatim.change.Segment;
import dev.literatim.encode.Fields;
import dev.literatim.encode.Operation;
import dev.literatim.engine.SpoolReplay;
import dev.literatim.schema.Refusal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Collects changes and writes their net effect, table by table. No foreign key acts in the target, so the order between
 * tables matters only around a cascade.
 */
final class RowChanges {
    private static final long FULL_BYTES = 8 << 20;

    /** What a small change really costs in memory, and the share of its batch that it keeps alive. */
    private static final int OVERHEAD = 96;

    private final Control control;
    private final Catalog catalog;
    private final NetChanges.Baseline baseline;
    private final TargetRows rows;
    private final Cascades cascades;
    private final Map<Long, TableChanges> tables = new LinkedHashMap<>();
    private final Bytes lines = new Bytes();
    private long bytes;

    RowChanges(Control control, TargetRows rows, Catalog catalog, NetChanges.Baseline baseline) {
        this.control = control;
        this.catalog = catalog;
        this.baseline = baseline;
        this.rows = rows;
        cascades = new Cascades(control, rows, catalog);
    }

    /** Applies the changes that have waited for a copy. */
    static void replay(Control control, Catalog catalog, SchemaOperation.FinishCopy copy, SpoolReplay replay) {
        RowChanges rows = new RowChanges(
                control,
                control.session().dialect().rows(control.session()),
                catalog,
                copy.exactAt() == null ? NetChanges.Baseline.UNCERTAIN : NetChanges.Baseline.EXACT);
        replay.inRuns(run -> run.forEach(rows::add));
        rows.flush();
    }

    void add(Segment segment) {
        Cursor in = segment.changes();
        bytes += in.remaining();
        while (in.hasMore()) {
            Operation operation = Operation.of(in.u8());
            Cursor key = in.sized();
            Slice line = Slice.of(in.sized());
            bytes += OVERHEAD;
            if (operation == Operation.PARENT_DELETED || operation == Operation.PARENT_UPDATED) {
                int foreignKey = (int) key.fixed(2);
                cascades.add(
                        segment.table(),
                        foreignKey,
                        Fields.readLine(key),
                        operation == Operation.PARENT_UPDATED ? line.fields() : null);
            } else if (operation != Operation.COMMITTED_AT) {
                if (cascades.reach(segment.table())) {
                    write();
                }
                changesOf(segment.table()).add(operation, Slice.of(key), line);
            }
        }
        if (bytes >= FULL_BYTES) {
            write();
        }
    }

    private TableChanges changesOf(long table) {
        TableChanges changes = tables.get(table);
        if (changes == null) {
            changes = new TableChanges(control, rows, catalog.get(table), baseline, lines);
            tables.put(table, changes);
        }
        return changes;
    }

    /** Writes what is left, and refuses if a table was not fit for its rows. A commit or DDL may follow. */
    void flush() {
        write();
        control.guard().approve();
    }

    private void write() {
        tables.forEach(
                (id, changes) -> Refusal.withinTarget(List.of(catalog.get(id).name()), changes::flush));
        tables.clear();
        cascades.flush();
        bytes = 0;
    }
}
