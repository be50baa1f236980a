package dev.literatim.sink.sql;

import dev.literatim.apply.NetChanges;
import dev.literatim.bytes.Cursor;
import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.CatalogChange;
import dev.literatim.catalog.Progress;
import dev.literatim.change.Segment;
import dev.literatim.delivery.LogWriter;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes whole source transactions, their changes to the catalog and the position in one target transaction. */
final class SqlLogWriter implements LogWriter {
    private final Control control;
    private final long epoch;
    private final Catalog catalog;
    private final SqlSpool spool;
    private final RowChanges live;
    private final Steps steps;

    SqlLogWriter(Control control, long epoch, SqlTarget target) {
        this.control = control;
        this.epoch = epoch;
        catalog = control.mapped().of(control.state());
        spool = new SqlSpool(control);
        live = new RowChanges(
                control,
                catalog,
                target.rows() == SqlTarget.Rows.EXACT ? NetChanges.Baseline.EXACT : NetChanges.Baseline.UNCERTAIN);
        steps = new Steps(control, catalog, spool, target);
    }

    @Override
    public void write(Cursor segments) {
        control.fenced(epoch, () -> {
            while (segments.hasMore()) {
                Segment segment = Segment.read(segments);
                if (segment.copy() == 0) {
                    live.add(segment);
                } else {
                    spool.add(segment);
                }
            }
            spool.flush();
        });
    }

    @Override
    public void commit(Progress progress, @Nullable CatalogChange change) {
        control.fenced(epoch, () -> {
            live.flush();
            control.record(epoch, progress);
            if (change == null) {
                control.session().commit();
                return;
            }
            // The entries change first, which waits for the chunk writers that are using these tables.
            control.record(epoch, change);
            CatalogChange mapped = control.mapped().of(change);
            steps.take(mapped.steps());
            catalog.apply(mapped);
            List<TargetTables.Deferred> deferred = control.tables().deferred();
            if (!deferred.isEmpty()) {
                control.recordUnfinished(epoch, deferred);
            }
            control.session().commit();
            control.finish(epoch, deferred);
        });
    }

    @Override
    public Duration patience() {
        return Duration.ofMillis(1);
    }

    @Override
    public void close() {
        control.session().close();
    }
}
