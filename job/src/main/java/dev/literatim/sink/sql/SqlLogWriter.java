package dev.literatim.sink.sql;

import dev.literatim.bytes.Cursor;
import dev.literatim.catalog.Bookmark;
import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.CatalogChange;
import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.Progress;
import dev.literatim.catalog.Step;
import dev.literatim.catalog.TableState;
import dev.literatim.change.Segment;
import dev.literatim.delivery.LogWriter;
import dev.literatim.position.Position;
import dev.literatim.schema.TableName;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes whole source transactions, their changes to the catalog and the position in one target transaction. With
 * several writers the rows go by {@link Lanes}, which are drained before each commit here.
 */
final class SqlLogWriter implements LogWriter {
    private final Control control;
    private final long epoch;
    private final Catalog catalog;
    private final SqlSpool spool;
    private final RowChanges live;
    private final Steps steps;
    private final Newcomers newcomers;
    private final Overlap overlap;
    private final boolean overwrite;
    private final @Nullable Lanes lanes;
    private Duration lastCommit = Duration.ZERO;
    private int gaps;

    SqlLogWriter(Control control, long epoch, SqlTarget target) {
        this.control = control;
        this.epoch = epoch;
        PipelineState state = control.state();
        catalog = control.mapped().of(state);
        gaps = state == null ? 0 : Bookmark.gapsOf(state.progress().bookmark());
        overlap = new Overlap(
                state == null
                        ? List.of()
                        : LaneMark.beyond(
                                control, Position.parse(state.progress().position())));
        lanes = target.writers() == 1 ? null : new Lanes(control, catalog, target, epoch);
        control.guard().learn(catalog);
        spool = new SqlSpool(control);
        overwrite = target.overwrite();
        newcomers = new Newcomers(control, overwrite);
        live = new RowChanges(control, target.dialect().rows(control.session()), catalog, target.baseline());
        steps = new Steps(control, catalog, spool, target);
    }

    @Override
    public void write(Cursor segments) {
        control.fenced(epoch, () -> {
            while (segments.hasMore()) {
                Segment segment = Segment.read(segments);
                if (segment.copy() != 0) {
                    spool.add(segment);
                } else if (lanes != null && overlap.over()) {
                    lanes.add(segment);
                } else {
                    live.add(overlap.rest(segment));
                }
            }
            spool.flush();
        });
    }

    @Override
    public void commit(Progress progress, @Nullable CatalogChange change) {
        control.fenced(epoch, () -> {
            if (lanes != null) {
                lanes.commit(epoch, progress);
            }
            long began = System.nanoTime();
            live.flush();
            overlap.reached(progress);
            if (gaps != Bookmark.gapsOf(progress.bookmark())) {
                // The same GTIDs may name other transactions from here on.
                gaps = Bookmark.gapsOf(progress.bookmark());
                overlap.end();
                LaneMark.eraseAll(control);
            }
            control.record(epoch, progress);
            if (change == null) {
                control.session().commit();
                lastCommit = Duration.ofNanos(System.nanoTime() - began);
                return;
            }
            new Lineages(control).follow(change, catalog);
            // The entries change first, which waits for the chunk writers that are using these tables.
            control.record(epoch, change);
            CatalogChange mapped = control.mapped().of(change);
            control.session().patience().undoing(() -> {
                newcomers.admit(mapped, catalog);
                steps.take(mapped);
            });
            catalog.apply(mapped);
            mapped.steps().forEach(control.guard().extraColumns()::follow);
            List<TargetTables.Deferred> deferred = control.tables().deferred();
            if (!deferred.isEmpty()) {
                control.recordUnfinished(epoch, deferred);
                control.session().commit();
                control.finish(epoch, deferred);
            }
            if (mapped.steps().stream().anyMatch(Step.Rename.class::isInstance)) {
                control.session().inspector().renamed();
            }
            control.guard().requireFit(altered(mapped));
            control.session().commit();
        });
    }

    /** The tables that the change has altered or replaced. A column of another type may have been outgrown. */
    private List<Place> altered(CatalogChange change) {
        Set<TableName> names = change.steps().stream().flatMap(this::altered).collect(Collectors.toSet());
        return change.changed().stream()
                .filter(table -> table.phase() == TableState.Phase.LIVE && names.contains(table.name()))
                .map(control::place)
                .toList();
    }

    private Stream<TableName> altered(Step step) {
        if (step instanceof Step.FinishCopy finish) {
            return finish.tables().stream()
                    .filter(table -> table.shadow() || overwrite)
                    .map(TableState::name);
        }
        if (step instanceof Step.Create create && overwrite) {
            return Stream.of(create.table().name());
        }
        if (step instanceof Step.Rename rename) {
            return rename.moves().stream().map(Step.Rename.Move::to);
        }
        return step instanceof Step.Alter alter ? Stream.of(alter.after().name()) : Stream.empty();
    }

    @Override
    public Duration patience() {
        // On a slow link, whatever has queued up behind one commit must have the time to get into the next.
        return Duration.ofMillis(Math.max(1, Math.min(10, lastCommit.toMillis() / 8)));
    }

    @Override
    public void close() {
        if (lanes != null) {
            lanes.close();
        }
        control.session().close();
    }
}
