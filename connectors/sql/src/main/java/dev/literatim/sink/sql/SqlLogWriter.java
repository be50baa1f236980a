package dev.literatim.sink.sql;

import static java.util.Objects.requireNonNull;

import dev.literatim.catalog.Bookmark;
import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.CatalogChange;
import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.Progress;
import dev.literatim.catalog.SchemaOperation;
import dev.literatim.catalog.TableState;
import dev.literatim.change.Segment;
import dev.literatim.engine.SchemaChange;
import dev.literatim.engine.SpoolStore;
import dev.literatim.engine.TargetWriter;
import dev.literatim.history.ChangeClock;
import dev.literatim.history.OpenHistories;
import dev.literatim.schema.TableName;
import dev.literatim.union.LeftRows;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes whole source transactions, their changes to the catalog and the position in one target transaction. With
 * several writers the rows go by {@link ApplyWorkers}, which are drained before each commit here.
 */
final class SqlLogWriter implements TargetWriter {
    private final Control control;
    private final long epoch;
    private final Catalog catalog;
    private final SqlTarget target;
    private final StoredClock stored;
    private final ChangeClock clock;
    private final HistoryRows versions;

    private final boolean timed;
    private final SqlSpool spool;
    private final RowChanges live;
    private final SqlSchemaOperations operations;
    private final ExistingTables existingTables;
    private final PremadeTables premade;
    private final AppliedChangeFilter overlap;
    private final boolean overwrite;
    private final @Nullable ApplyWorkers workers;
    private final GroupCommits groups;
    private OpenHistories histories;
    private final LeftRows left;
    private Duration lastCommit = Duration.ZERO;
    private int gaps;

    /** A spool's rows commit on this connection, and so must the position while a copy is open. */
    private boolean copying;

    SqlLogWriter(Control control, long epoch, SqlTarget target) {
        this.control = control;
        this.epoch = epoch;
        PipelineState state = control.state();
        catalog = control.mapped().of(state);
        gaps = state == null ? 0 : Bookmark.gapsOf(state.progress().bookmark());
        overlap = new AppliedChangeFilter(
                state == null
                        ? List.of()
                        : WorkerOffset.beyond(control, state.progress().position()));
        workers = target.writers() == 1 ? null : new ApplyWorkers(control, catalog, target, epoch);
        this.target = target;
        histories = OpenHistories.of(state);
        timed = target.mapping().shaping().showsCommitTimes()
                || !histories.tables().isEmpty();
        stored = new StoredClock(control, timed);
        clock = stored.clock();
        versions = new HistoryRows(control, catalog, clock, target.baseline());
        left = new LeftRows(control.pipeline(), target.mapping());
        control.guard().learn(catalog);
        spool = new SqlSpool(control, epoch);
        overwrite = target.overwrite();
        existingTables = new ExistingTables(control, overwrite);
        live = new RowChanges(control, control.session().dialect().rows(control.session()), catalog, target.baseline());
        groups = new GroupCommits(
                () -> new GroupWorker(
                        () -> target.connectWriter(epoch).takingTurnsWith(control), catalog, target.baseline(), epoch),
                new WorkerPartitioner(catalog, target.dialect(), 1, Set.of()),
                live::add);
        copying = hasOpenCopies();
        premade = new PremadeTables(control);
        operations = new SqlSchemaOperations(control, catalog, target, premade);
    }

    @Override
    public void apply(List<Segment> segments) {
        control.fenced(epoch, () -> {
            for (Segment segment : segments) {
                versions.add(segment);
                if (workers != null && overlap.over()) {
                    workers.add(segment);
                } else if (inGroups()) {
                    groups.add(segment);
                } else {
                    live.add(overlap.rest(segment));
                }
            }
        });
    }

    private boolean hasOpenCopies() {
        return catalog.tables().stream().anyMatch(table -> table.copy() != 0);
    }

    /** It changes only at a commit. */
    private boolean inGroups() {
        return workers == null
                && overlap.over()
                && !copying
                && histories.tables().isEmpty();
    }

    @Override
    public boolean offerCommit(Progress progress) {
        AtomicBoolean taken = new AtomicBoolean();
        if (inGroups() && gaps == Bookmark.gapsOf(progress.bookmark())) {
            control.fenced(epoch, () -> taken.set(groups.offer(progress)));
        }
        return taken.get();
    }

    @Override
    public SpoolStore spools() {
        return spool;
    }

    @Override
    public void commit(Progress progress) {
        control.fenced(epoch, () -> {
            commitWorkers(progress);
            long began = System.nanoTime();
            record(progress);
            stored.store();
            control.session().commit();
            groups.ownCommitted(false);
            lastCommit = Duration.ofNanos(System.nanoTime() - began);
        });
    }

    @Override
    public void commit(Progress progress, SchemaChange change) {
        control.fenced(epoch, () -> {
            commitWorkers(progress);
            record(progress);
            new Lineages(control).follow(change.edits(), catalog);
            // The entries change first, which waits for the chunk writers that are using these tables.
            control.record(epoch, change.edits());
            if (timed
                    && !(change.edits().operations().isEmpty()
                            && change.edits().changed().isEmpty()
                            && change.edits().removed().isEmpty())) {
                clock.tick(progress.sourceMillis());
            }
            AtomicReference<Taken> taken = new AtomicReference<>();
            try {
                control.session().lockRetry().undoing(() -> taken.set(take(change)));
            } catch (PremadeTables.Outdated outdated) {
                throw premade.catchUp(outdated, epoch);
            }
            CatalogChange mapped = requireNonNull(taken.get()).plain();
            histories = histories.after(change.edits());
            clock.follow(change.edits(), target.mapping().shaping());
            left.taken();
            stored.store();
            premade.follow(mapped, catalog);
            catalog.apply(mapped);
            copying = hasOpenCopies();
            groups.ownCommitted(true);
            mapped.operations().forEach(control.guard().extraColumns()::follow);

            List<TargetTables.Deferred> deferred = control.tables().deferred();
            if (!deferred.isEmpty()) {
                control.recordUnfinished(epoch, deferred);
                control.session().commit();
                control.finish(epoch, deferred);
            }
            if (mapped.operations().stream().anyMatch(SchemaOperation.Rename.class::isInstance)) {
                control.session().inspector().renamed();
            }
            control.guard()
                    .requireFit(Stream.concat(
                                    altered(mapped).stream(),
                                    taken.get().unions().affected(mapped).map(control::place))
                            .distinct()
                            .toList());
            control.session().commit();
            premade.requireUnmoved();
        });
    }

    /** @param plain the mapped change, with the operations on the tables that hold only their source's rows */
    private record Taken(CatalogChange plain, Unions unions) {}

    private Taken take(SchemaChange change) {
        Unions unions = new Unions(control, catalog, change.edits());
        SharedTableOperations shared = new SharedTableOperations(control, catalog, target, unions, clock);
        SchemaChange plain = change.taking(operation -> !shared.takes(operation));
        plain.edits().operations().forEach(shared::requireNothingKept);
        SchemaChange seen = plain.mappedBy(control.mapped());
        existingTables.admit(seen.edits(), catalog);
        operations.take(seen);
        change.taking(shared::takes).takeAll(shared);
        shared.adoptNew(change.edits());
        histories.take(change.edits(), target.mapping(), new HistoryOperations(control, clock, unions));
        if (left.dueAt(change.edits())) {
            unions.withhold(left, id -> entryAfter(seen.edits(), id));
        }
        unions.finish();
        return new Taken(seen.edits(), unions);
    }

    private Optional<TableState> entryAfter(CatalogChange mapped, long id) {
        return mapped.changed().stream()
                .filter(table -> table.id() == id)
                .findFirst()
                .or(() -> catalog.withId(id).filter(unused -> !mapped.removed().contains(id)));
    }

    private void commitWorkers(Progress progress) {
        if (workers != null) {
            workers.commit(epoch, progress);
        }
        groups.leaveToOwn();
    }

    private void record(Progress progress) {
        versions.write();
        live.flush();
        overlap.reached(progress);
        if (gaps != Bookmark.gapsOf(progress.bookmark())) {
            // The same GTIDs may name other transactions from here on.
            gaps = Bookmark.gapsOf(progress.bookmark());
            overlap.end();
            WorkerOffset.eraseAll(control);
        }
        control.record(epoch, progress);
    }

    /** The tables that the change has altered or replaced. A column of another type may have been outgrown. */
    private List<PhysicalTable> altered(CatalogChange change) {
        Set<TableName> names =
                change.operations().stream().flatMap(this::altered).collect(Collectors.toSet());
        return change.changed().stream()
                .filter(table -> table.phase() == TableState.Phase.LIVE && names.contains(table.name()))
                .map(control::place)
                .toList();
    }

    private Stream<TableName> altered(SchemaOperation operation) {
        if (operation instanceof SchemaOperation.FinishCopy finish) {
            return finish.tables().stream()
                    .filter(table -> table.shadow() || overwrite)
                    .map(TableState::name);
        }
        if (operation instanceof SchemaOperation.Create create && overwrite) {
            return Stream.of(create.table().name());
        }
        if (operation instanceof SchemaOperation.Rename rename) {
            return rename.moves().stream().map(SchemaOperation.Rename.Move::to);
        }
        return operation instanceof SchemaOperation.Alter alter
                ? Stream.of(alter.after().name())
                : Stream.empty();
    }

    @Override
    public Duration linger() {
        // On a slow link, whatever has queued up behind one commit must have the time to get into the next.
        return Duration.ofMillis(Math.max(1, Math.min(10, lastCommit.toMillis() / 8)));
    }

    @Override
    public void close() {
        if (workers != null) {
            workers.close();
        }
        groups.close();
        control.session().close();
    }
}
