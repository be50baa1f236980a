package dev.literatim.sink.iceberg;

import static java.util.Objects.requireNonNull;

import dev.literatim.bytes.Cursor;
import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.TableState;
import dev.literatim.engine.SchemaChange;
import dev.literatim.keyvalue.CommitRecord;
import dev.literatim.keyvalue.DataWriter;
import dev.literatim.keyvalue.Histories;
import dev.literatim.keyvalue.SharedTables;
import dev.literatim.mapping.Share;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.RetriableException;
import dev.literatim.schema.ShapedColumns;
import dev.literatim.union.LeftRows;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Takes the log's changes, and commits them. */
final class IcebergWriter implements DataWriter {
    private final IcebergTarget target;
    private final ControlStore control;
    private final Lake lake;
    private final long epoch;
    private final Catalog catalog;
    private final PendingRows rows;
    private final Committer committer;
    private final Upkeep upkeep;
    private final TableLocks locks;
    private final LeftRows left;
    private CommitPlan plan;

    IcebergWriter(IcebergTarget target, ControlStore control, long epoch, Catalog catalog) {
        this.target = target;
        this.control = control;
        this.epoch = epoch;
        this.catalog = catalog;
        lake = control.lake();
        rows = new PendingRows(control, epoch, target.exact());
        committer = new Committer(control, epoch, target.exact());
        upkeep = new Upkeep(control, epoch);
        locks = new TableLocks(control, epoch);
        left = new LeftRows(target.pipeline(), target.mapping());
        plan = lake.call(() -> new CommitPlan(target, control, rows));
    }

    @Override
    public void apply(TableState table, Cursor changes) {
        Share share = Share.of(table.table());
        lake.run(() -> {
            // If a shard is not, its table has begun anew, and its new copy has been asked for.
            if (share.isWhole() || plan.isMember(share)) {
                rows.add(table, () -> plan.shapeFor(share), changes);
            }
        });
    }

    @Override
    public Optional<Histories.Versions> versions() {
        return Optional.of(this::addVersions);
    }

    private void addVersions(TableState table, Cursor changes, long time) {
        Share history = Share.of(table.table()).history();
        Cursor plain = ShapedColumns.keepsDeleted(table.table())
                ? VersionBuffer.withoutDeleted(
                        changes,
                        table.table().columns().stream()
                                .map(target.spelling()::typeOf)
                                .toList())
                : changes;
        lake.run(() -> {
            // If it is not, its history has begun anew, and its new copy has been asked for.
            if (plan.isMember(history)) {
                rows.add(history.table(), table.id(), () -> plan.shapeFor(history), plain, time);
            }
        });
    }

    @Override
    public void load(TableState table, Cursor copied) {
        throw new IllegalStateException("Copied rows go to the chunks' writers");
    }

    @Override
    public void spool(long copy, long part, byte[] segments) {
        lake.run(() -> plan.spool(copy, part, control.store(epoch, segments)));
    }

    @Override
    public void replay(long copy, long parts, Consumer<byte[]> segments) {
        LongStream.rangeClosed(1, parts).forEach(part -> segments.accept(control.load(plan.spooled(copy, part))));
    }

    @Override
    public void take(CommitRecord head, SchemaChange change, Histories histories) {
        lake.run(() -> {
            // The plan must see the chunks that have been recorded since the last commit.
            plan = new CommitPlan(target, control, rows);
            SharedTables tables = new SharedTables(
                    target,
                    () -> head.requested(control),
                    other -> ControlStore.asDecided(target.address(), other),
                    change,
                    catalog,
                    target.overwrite());
            SharedTablePlan shared = new SharedTablePlan(
                    target,
                    control,
                    locks,
                    plan,
                    rows,
                    tables,
                    requireNonNull(head.progress()).sourceMillis());
            try {
                tables.takeAll(plan, shared);
                tables.settle(head, histories, new HistoryPlan(plan), left, shared);
            } catch (Refusal | RetriableException e) {
                plan.locked().forEach(locks::release);
                throw e;
            }
            plan.dropVacated(catalog);
        });
    }

    @Override
    public void commit(Map<String, byte @Nullable []> records, CommitRecord head) {
        lake.run(() -> {
            ControlState.Decided decided = plan.decide(records, head);
            committer.finish(control.change(
                    epoch, now -> decided.commits().isEmpty() ? now.with(decided.records()) : now.deciding(decided)));
            plan.spent().forEach(control::delete);
            if (head.unfinished() == null) {
                Drift.requireNone(control, control.state(), target.mapping());
            }
            decided.commits().stream()
                    .filter(commit -> !commit.parts().isEmpty() || commit.renewal() != null || commit.gap() != null)
                    .map(commit -> commit.shape().name())
                    .distinct()
                    .forEach(upkeep::after);
            plan = new CommitPlan(target, control, rows);
        });
    }

    @Override
    public Duration linger() {
        return target.commitInterval();
    }

    @Override
    public Duration commitInterval() {
        return target.commitInterval();
    }

    @Override
    public void close() {
        committer.close();
    }
}
