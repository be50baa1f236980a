package dev.literatim.sink.sql;

import dev.literatim.apply.NetChanges;
import dev.literatim.bytes.Cursor;
import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.CatalogChange;
import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.Progress;
import dev.literatim.catalog.Scope;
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

    SqlLogWriter(Control control, long epoch, boolean overwrite) {
        this.control = control;
        this.epoch = epoch;
        PipelineState state = control.state();
        catalog = state == null ? new Catalog(Scope.UNKNOWN, List.of()) : new Catalog(state.scope(), state.tables());
        spool = new SqlSpool(control);
        live = new RowChanges(control, catalog, NetChanges.Baseline.EXACT);
        steps = new Steps(control, catalog, spool, overwrite);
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
            steps.take(change.steps());
            catalog.apply(change);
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
