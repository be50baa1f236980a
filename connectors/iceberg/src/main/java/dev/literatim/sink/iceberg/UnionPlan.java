package dev.literatim.sink.iceberg;

import dev.literatim.schema.ShapedColumns;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import dev.literatim.union.Contribution;
import dev.literatim.union.Joining;
import dev.literatim.union.UnionTable;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.BiPredicate;
import java.util.function.Predicate;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/** Plans the changes to the schemas of the tables that have a {@link UnionTable}, and records those. */
final class UnionPlan {
    private final IcebergTarget target;
    private final ControlStore control;
    private final CommitPlan plan;

    /** The tables that are as their records say, once this plan's commits have been made. */
    private final Set<TableName> sound = new HashSet<>();

    /** The merged tables of which this plan makes the pipeline a writer. */
    private final Set<TableName> entered = new HashSet<>();

    private final TableLocks locks;

    UnionPlan(IcebergTarget target, ControlStore control, TableLocks locks, CommitPlan plan) {
        this.locks = locks;
        this.target = target;
        this.control = control;
        this.plan = plan;
    }

    /**
     * Locks a merged table, and takes the pipeline's records of it from the table itself, where any pipeline may have
     * changed them.
     *
     * @param lost is first given the pipeline's own record and a test of the shards that the table has lost since
     * @return false if the pipeline has written to the table, and that is gone from it
     */
    boolean lock(Table table, BiConsumer<UnionTable, Predicate<String>> lost) {
        TableName name = table.name();
        if (!ShapedColumns.isMerged(table) || plan.locked().contains(name)) {
            return true;
        }
        target.claimable(control, table);
        Marks marks = new Marks(locks.take(
                        name,
                        () -> TableShape.fresh(table, target.spelling()).spec(),
                        !plan.locked().isEmpty())
                .properties());
        plan.locked().add(name);
        boolean writes = marks.lastCommitOf(control).isPresent();
        Optional<UnionTable> recorded = plan.union(name);
        Set<String> gone =
                recorded.map(union -> marks.lostShards(control, union)).orElse(Set.of());
        recorded.ifPresent(union -> lost.accept(union, gone::contains));
        Optional<UnionTable> union = marks.union(control);
        plan.record(name, union.orElse(null));
        if (union.isPresent()) {
            plan.put(TableShape.recordKey(name), marks.shape().orElseThrow());
            if (!writes) {
                plan.add(TableCommit.Kind.ENTER, plan.shape(name), List.of());
                entered.add(name);
            }
        }
        return recorded.isEmpty() || (writes && gone.isEmpty());
    }

    boolean isIntact(TableName name, Optional<TableMetadata> held) {
        return sound.contains(name)
                || held.filter(metadata -> (control.owns(metadata.properties()) || entered.contains(name))
                                && plan.shape(name).matches(metadata.schema()))
                        .isPresent();
    }

    boolean hasDrifted(TableName name) {
        return !entered.contains(name)
                && plan.get(Drift.recordKey(name), Drift.class).isPresent();
    }

    /**
     * Returns false if the table starts empty.
     *
     * @param goesOn whether the rows of the table that the catalog has can stay
     */
    boolean join(
            Contribution joining,
            @Nullable Table before,
            Joining.Context context,
            BiPredicate<UnionTable, Optional<TableMetadata>> goesOn) {
        TableName name = joining.table().name();
        Optional<TableMetadata> held = target.claimable(control, joining.table());
        UnionTable former = plan.union(name)
                .filter(union -> sound.contains(name) || goesOn.test(union, held))
                .orElse(null);
        UnionTable joined = former == null
                ? null
                : Joining.join(name, former, joining, before, context).orElse(null);
        if (former == null || joined == null) {
            UnionTable fresh = UnionTable.of(joining);
            plan.startOver(fresh.table());
            plan.record(name, fresh);
        } else {
            evolve(former, joined, held.filter(unused -> !sound.contains(name)));
        }
        sound.add(name);
        return joined != null;
    }

    /** A column that goes may be one that the table was partitioned by. */
    void narrow(UnionTable before, UnionTable after) {
        TableName name = after.table().name();
        evolve(before, after, control.lake().metadata(name).filter(unused -> !sound.contains(name)));
    }

    private void evolve(UnionTable before, UnionTable after, Optional<TableMetadata> held) {
        TableName name = after.table().name();
        TableShape former = plan.shape(name);
        TableShape shape = former.evolved(before.table(), after.table(), target.spelling(), held);
        if (!shape.equals(former)) {
            plan.add(TableCommit.Kind.EVOLVE, shape, former, List.of(), null);
            plan.put(TableShape.recordKey(name), shape);
        }
        // A field that leaves the schema stays in the files.
        if (target.mapping().hidesAnything()
                && !after.origins().keySet().containsAll(before.origins().keySet())) {
            plan.add(TableCommit.Kind.REWRITE, shape, List.of());
            plan.add(TableCommit.Kind.FORGET, shape, List.of());
        }
        plan.record(name, after);
    }
}
