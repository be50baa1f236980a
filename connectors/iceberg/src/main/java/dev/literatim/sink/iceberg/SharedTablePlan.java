package dev.literatim.sink.iceberg;

import dev.literatim.catalog.SchemaOperation;
import dev.literatim.catalog.TableState;
import dev.literatim.engine.SpoolReplay;
import dev.literatim.keyvalue.SharedTables;
import dev.literatim.mapping.MappedCatalog;
import dev.literatim.mapping.Mapping;
import dev.literatim.mapping.Share;
import dev.literatim.schema.Column;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.ShapedColumns;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import dev.literatim.union.Contribution;
import dev.literatim.union.Joining;
import dev.literatim.union.UnionTable;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/**
 * Plans the operations on shards and on tables that keep their deleted rows, in the source's names. A table joins its
 * union as its copy begins, since the copy's files need the ids of their fields.
 */
final class SharedTablePlan implements SharedTables.Handler, Joining.Context {
    /** What a copy was begun for. */
    enum Purpose {
        /** Its table has no rows yet, which spares a search of every file for them. */
        ADDS,
        REPLACES,
        /** No other rows can have missed a commit, or those too are being copied again. */
        MENDS
    }

    private final IcebergTarget target;
    private final ControlStore control;
    private final CommitPlan plan;
    private final PendingRows rows;
    private final SharedTables tables;
    private final long nowMicros;

    private final UnionPlan unions;

    SharedTablePlan(
            IcebergTarget target,
            ControlStore control,
            TableLocks locks,
            CommitPlan plan,
            PendingRows rows,
            SharedTables tables,
            long sourceMillis) {
        this.target = target;
        this.control = control;
        this.plan = plan;
        this.rows = rows;
        this.tables = tables;
        unions = new UnionPlan(target, control, locks, plan);
        nowMicros = 1000 * (sourceMillis == 0 ? System.currentTimeMillis() : sourceMillis);
    }

    @Override
    public Optional<UnionTable> union(TableName table) {
        return plan.union(table);
    }

    @Override
    public void adopt(Table source) {
        plan.record(tables.share(source.name()).table(), UnionTable.of(contribution(source)));
    }

    @Override
    public void forget(TableName table) {
        plan.record(table, null);
    }

    private Optional<UnionTable.Member> member(Share share) {
        return union(share.table()).map(union -> union.members().get(share.shard()));
    }

    /** Partitions and a sort order are no choices of a column's type. */
    @Override
    public Contribution contribution(Table source) {
        return tables.contribution(
                source,
                union(tables.share(source.name()).table()),
                new IcebergFormat(target.spelling().datesAsText(), Map.of())::choicesFor);
    }

    /** Comes before a table joins. Returns as {@link UnionPlan#lock} does. */
    private boolean enter(Contribution joining, Joining.Standings standings) {
        TableName name = joining.table().name();
        boolean whole = unions.lock(
                joining.table(),
                (union, lost) ->
                        requireNoneInStep(union, lost.and(shard -> !shard.equals(joining.shard())), standings));
        if (!target.overwrite() && !joining.shard().equals(UnionTable.WHOLE)) {
            union(name).ifPresent(union -> union.requireFree(name, joining.shard(), target.pipeline()));
        }
        return whole;
    }

    /**
     * Comes before any other change to a union. The commits to a table that is no longer the pipeline's fail anyway.
     */
    private void lock(TableName name) {
        union(name)
                .filter(union -> ShapedColumns.isMerged(union.table())
                        && control.lake()
                                .find(name)
                                .filter(held -> control.owns(held.properties()))
                                .isPresent())
                .ifPresent(union ->
                        unions.lock(union.table(), (recorded, lost) -> requireNoneInStep(recorded, lost, this)));
    }

    private void join(Table source, @Nullable Table before) {
        Contribution joining = contribution(source);
        enter(joining, this);
        unions.join(joining, before, this, (union, held) -> goesOn(union, joining, held));
    }

    @Override
    public boolean joinHistory(Contribution table, @Nullable Table before, Joining.Standings standings) {
        boolean whole = enter(table, standings);
        return unions.join(
                        table, before, with(standings), (union, held) -> historyGoesOn(union, table, held, standings))
                && whole;
    }

    /** A history that has missed a commit cannot be mended from the source. */
    private boolean historyGoesOn(
            UnionTable union, Contribution joining, Optional<TableMetadata> held, Joining.Standings standings) {
        TableName name = union.table().name();
        if (unions.isIntact(name, held) && !unions.hasDrifted(name)) {
            return true;
        }
        if (held.isPresent() && !target.overwrite()) {
            throw new Refusal(
                    "The Iceberg table %s has been changed by someone else, so its history cannot go on.%nRename it in its catalog to keep it, or pass --overwrite. A new one then begins."
                            .formatted(name));
        }
        requireNoneInStep(union, shard -> !shard.equals(joining.shard()), standings);
        return false;
    }

    private void requireNoneInStep(UnionTable union, Predicate<String> shards, Joining.Standings standings) {
        union.members().forEach((shard, member) -> {
            if (shards.test(shard)
                    && !shard.equals(UnionTable.WHOLE)
                    && standings.standing(shard, member) == Joining.Standing.IN_STEP) {
                boolean own = member.pipeline().equals(target.pipeline());
                throw new Refusal(
                        "The Iceberg table %s has been changed by someone else, so all its shards must be copied again.%nRun%s: literatim recopy %s"
                                .formatted(
                                        union.table().name(),
                                        own ? "" : ", in the pipeline '" + member.pipeline() + "'",
                                        own ? tables.share(member.source()).table() : member.source()));
            }
        });
    }

    @Override
    public List<UnionTable> unions() {
        return plan.unions();
    }

    @Override
    public void narrow(UnionTable union, UnaryOperator<UnionTable> narrowing) {
        TableName name = union.table().name();
        lock(name);
        Optional<TableMetadata> held = control.lake().metadata(name);
        if (unions.isIntact(name, held)) {
            union(name).ifPresent(now -> unions.narrow(now, narrowing.apply(now)));
        } else if (held.filter(metadata -> control.owns(metadata.properties())).isPresent()) {
            throw Drift.showingHidden(name).pastMending();
        }
    }

    /** Whether the table's rows can stay. One that has drifted has missed the commits of every shard since. */
    private boolean goesOn(UnionTable union, Contribution joining, Optional<TableMetadata> held) {
        TableName name = union.table().name();
        boolean intact = unions.isIntact(name, held);
        if (intact && !unions.hasDrifted(name)) {
            return true;
        }
        // An intact table has missed only this pipeline's commits.
        Set<String> spoiled =
                intact ? union.shardsOf(target.pipeline()) : union.members().keySet();
        requireNoneInStep(union, shard -> spoiled.contains(shard) && !shard.equals(joining.shard()), this);
        boolean irreplaceable = joining.keepsOldRows()
                || union.members().entrySet().stream()
                        .anyMatch(member -> !member.getValue().pipeline().equals(target.pipeline())
                                && standing(member.getKey(), member.getValue()) == Joining.Standing.LEFT);
        if (irreplaceable && !intact && held.isPresent() && !target.overwrite()) {
            throw new Refusal(
                    "The Iceberg table %s has been altered by someone else, and a new copy would lose the rows that only it has.%nRename it in its catalog to keep them, or pass --overwrite."
                            .formatted(name));
        }
        return intact && (joining.keepsOldRows() || union.hasOthersThan(target.pipeline()));
    }

    private void end(Share share, @Nullable String keptAs) {
        replace(share, List.of(), keptAs, false);
    }

    private void replace(Share share, List<String> parts, @Nullable String keptAs, boolean mends) {
        member(share).ifPresent(member -> {
            TableShape shape = plan.shape(share.table());
            Long deletedAt = member.keepsDeleted() && keptAs == null ? nowMicros : null;
            plan.add(
                    TableCommit.Kind.REPLACE_SHARE,
                    shape,
                    shape,
                    parts,
                    new TableCommit.Ending(share.shard(), deletedAt, keptAs, mends));
        });
    }

    @Override
    public void create(SchemaOperation.Create operation) {
        enter(contribution(operation.table()), this);
        end(tables.share(operation.subject()), null);
        join(operation.table(), null);
    }

    @Override
    public void alter(SchemaOperation.Alter operation) {
        Share share = tables.share(operation.subject());
        Optional<UnionTable.Member> recorded = member(share);
        enter(contribution(operation.after()), this);
        // An ALTER brings no rows, so it must not be what begins a table or a shard anew.
        if (!hasRowsOf(share)
                && recorded.filter(member -> standing(share.shard(), member) == Joining.Standing.IN_STEP)
                        .isPresent()) {
            throw new Refusal(
                    "The Iceberg table %s has been dropped or changed by someone else.%nRun: literatim recopy %s"
                            .formatted(share.table(), operation.subject()));
        }
        join(operation.after(), target.mapping().table(operation.before()));
    }

    private boolean hasRowsOf(Share share) {
        return plan.isMember(share)
                && unions.isIntact(share.table(), control.lake().metadata(share.table()))
                && !unions.hasDrifted(share.table());
    }

    @Override
    public void rename(SchemaOperation.Rename operation) {
        Share share = tables.share(operation.subject());
        lock(share.table());
        if (plan.isMember(share)) {
            String kept = UnionTable.keptShard(share.shard(), operation);
            end(share, kept);
            plan.record(share.table(), union(share.table()).orElseThrow().relabelled(share.shard(), kept));
        }
    }

    @Override
    public void truncate(SchemaOperation.Truncate operation) {
        Share share = tables.share(operation.name());
        if (plan.isMember(share)) {
            end(share, null);
        }
    }

    @Override
    public void drop(SchemaOperation.Drop operation) {
        Share share = tables.share(operation.name());
        lock(share.table());
        if (!plan.isMember(share)) {
            return;
        }
        end(share, null);
        if (member(share).filter(member -> !member.keepsDeleted()).isPresent()) {
            UnionTable held = union(share.table()).orElseThrow();
            UnionTable rest = held.without(share.shard());
            if (rest.members().isEmpty()) {
                forget(share.table());
                plan.drop(new SchemaOperation.Drop(share.table()));
            } else {
                unions.narrow(held, rest);
            }
        }
    }

    @Override
    public void beginCopy(SchemaOperation.BeginCopy operation) {
        for (TableState table : operation.tables()) {
            Share share = tables.share(table.name());
            enter(contribution(table.table()), this);
            boolean drifted = unions.hasDrifted(share.table());
            plan.put(
                    purposeKey(operation.copy()),
                    drifted || share.isWhole()
                            ? Purpose.MENDS
                            : member(share).isEmpty() ? Purpose.ADDS : Purpose.REPLACES);
            join(table.table(), null);
            plan.put(CommitPlan.copyKey(operation.copy(), table.id()), plan.shapeFor(share));
        }
    }

    private static String purposeKey(long copy) {
        return "purpose/" + copy;
    }

    private TableState mapped(TableState table) {
        return new MappedCatalog(target.mapping()).of(table);
    }

    @Override
    public void abandonCopy(SchemaOperation.AbandonCopy operation) {
        plan.put(purposeKey(operation.copy()), null);
        plan.abandonCopy(operation);
    }

    @Override
    public void finishCopy(SchemaOperation.FinishCopy operation, SpoolReplay replay) {
        TableState table = mapped(operation.tables().get(0));
        if (!plan.isMember(Share.of(table.table()))) {
            // The table has begun anew meanwhile, which it does only once this shard's next copy has been asked for.
            replay.byTable((unmapped, changes) -> {});
            abandonCopy(new SchemaOperation.AbandonCopy(operation.copy(), operation.tables()));
            return;
        }
        replay.byTable((unmapped, changes) -> rows.add(table, () -> plan.shapeFor(Share.of(table.table())), changes));
        List<String> parts = plan.partsOf(operation.copy(), table);
        Purpose purpose = plan.get(purposeKey(operation.copy()), Purpose.class).orElse(Purpose.REPLACES);
        plan.put(purposeKey(operation.copy()), null);
        if (purpose == Purpose.ADDS) {
            plan.add(TableCommit.Kind.CHANGE, plan.shape(table.name()), parts);
        } else {
            replace(Share.of(table.table()), parts, null, purpose == Purpose.MENDS);
            if (Mapping.hidesAny(table.choices())) {
                plan.add(TableCommit.Kind.FORGET, plan.shape(table.name()), List.of());
            }
        }
        plan.spend(operation.copy());
    }

    @Override
    public boolean holds(Table table, Column wide, Column narrow) {
        return target.spelling().keepsValues(narrow, wide);
    }

    @Override
    public String canonical(String column) {
        return column.toLowerCase(Locale.ROOT);
    }

    @Override
    public Joining.Standing standing(String shard, UnionTable.Member member) {
        return tables.standing(member, SchemaOperation.BeginCopy.class);
    }
}
