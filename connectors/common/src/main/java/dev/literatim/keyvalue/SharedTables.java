package dev.literatim.keyvalue;

import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.SchemaOperation;
import dev.literatim.catalog.TableState;
import dev.literatim.engine.SchemaChange;
import dev.literatim.engine.SchemaOperationHandler;
import dev.literatim.mapping.Mapping;
import dev.literatim.mapping.Share;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import dev.literatim.union.Contribution;
import dev.literatim.union.Joining;
import dev.literatim.union.LeftRows;
import dev.literatim.union.UnionTable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Takes one change's operations in a key-value target, and hands those on shards and on tables that keep their deleted
 * rows to the target's own {@link Handler}. Until its first copy has ended, a table with soft deletes is like any
 * other.
 */
public final class SharedTables {
    /** It takes operations in the source's names, and keeps each table's {@link UnionTable} with the commit. */
    public interface Handler extends SchemaOperationHandler {
        Optional<UnionTable> union(TableName table);

        /** For a table that has been made by the ordinary operations. */
        void adopt(Table source);

        void forget(TableName table);

        Contribution contribution(Table source);

        /**
         * Makes or widens a history, or its table of gaps, under the name of the contribution's definition.
         *
         * @return false if rows that were written to it may be missing
         */
        boolean joinHistory(Contribution table, @Nullable Table before, Joining.Standings standings);

        List<UnionTable> unions();

        /**
         * Gives a union's table the definition that the function makes of it, and leaves no value of the columns that
         * go.
         */
        void narrow(UnionTable union, UnaryOperator<UnionTable> narrowing);
    }

    private final KeyValueTarget target;
    private final Mapping mapping;
    private final SchemaChange change;
    private final Catalog catalog;
    private final boolean overwrite;
    private final Supplier<Set<TableName>> requested;
    private final Map<TableName, Long> ids = new HashMap<>();
    private final Function<String, KeyValueStore> stores;
    private final Map<String, PipelineStandings> others = new HashMap<>();
    private int taken;

    /**
     * @param stores opens the records of another pipeline into this target
     * @param change it has been mapped
     * @param catalog it has been mapped, and has the change
     */
    public SharedTables(
            KeyValueTarget target,
            Supplier<Set<TableName>> requested,
            Function<String, KeyValueStore> stores,
            SchemaChange change,
            Catalog catalog,
            boolean overwrite) {
        this.target = target;
        this.requested = requested;
        this.change = change;
        this.stores = stores;
        this.catalog = catalog;
        this.overwrite = overwrite;
        mapping = target.mapping();
        change.unmapped().changed().forEach(table -> ids.put(table.name(), table.id()));
    }

    public void takeAll(SchemaOperationHandler ordinary, Handler shared) {
        for (taken = 0; taken < change.edits().operations().size(); taken++) {
            SchemaOperation operation = change.inSource(taken);
            if (operation.subjects().isEmpty()) {
                continue;
            }
            Share share = share(operation.subject());
            boolean recorded = shared.union(share.table()).isPresent();
            if (!share.isWhole() || (recorded && mapping.sharesTable(operation.subject()))) {
                change.take(operation, shared);
                continue;
            }
            if (recorded && !(operation instanceof SchemaOperation.AbandonCopy)) {
                if (!overwrite) {
                    throw UnionTable.wouldLose(share.table(), operation.subject());
                }
                shared.forget(share.table());
            }
            change.take(change.edits().operations().get(taken), ordinary);
        }
        for (TableState table : change.unmapped().changed()) {
            Share share = share(table.name());
            if (table.phase() == TableState.Phase.LIVE
                    && mapping.sharesTable(table.name())
                    && share.isWhole()
                    && shared.union(share.table()).isEmpty()) {
                shared.adopt(table.table());
            }
        }
    }

    /** Comes after {@link #takeAll}. The head is as it was stored before the change. */
    public void settle(
            CommitRecord head, Histories histories, Histories.Store versions, LeftRows left, Handler shared) {
        histories.take(head, change, versions, shared, this);
        if (left.dueAt(change.unmapped())) {
            shared.unions().stream()
                    .filter(union -> left.showsHidden(union, catalog::withId))
                    .forEach(union -> shared.narrow(
                            union, held -> left.withheld(held.table().name(), held, catalog::withId)));
        }
        left.taken();
    }

    public Share share(TableName source) {
        return mapping.naming().share(source);
    }

    /**
     * Refuses a table that would lose its deleted rows, since their rule is gone. The function is that of
     * {@link Contribution#of}.
     */
    public Contribution contribution(Table source, Optional<UnionTable> union, Function<Table, String> types) {
        Contribution joining =
                Contribution.of(target.pipeline(), ids.getOrDefault(source.name(), 0L), source, mapping, types);
        if (!joining.keepsOldRows()
                && !overwrite
                && union.map(held -> held.members().get(joining.shard()))
                        .filter(UnionTable.Member::keepsDeleted)
                        .isPresent()) {
            throw UnionTable.wouldLose(joining.table().name(), source.name());
        }
        return joining;
    }

    /**
     * Where a member of any pipeline stands.
     *
     * @param joinsAt the operation of a copy at which the target makes its table a member anew
     */
    public Joining.Standing standing(UnionTable.Member member, Class<? extends SchemaOperation> joinsAt) {
        if (!member.hasPipeline()) {
            return Joining.Standing.LEFT;
        }
        List<SchemaOperation> operations = change.unmapped().operations();
        return (member.pipeline().equals(target.pipeline())
                        ? new PipelineStandings(operations.subList(taken, operations.size()), catalog, requested)
                        : others.computeIfAbsent(member.pipeline(), this::read))
                .of(member, joinsAt);
    }

    private PipelineStandings read(String pipeline) {
        try (KeyValueStore store = stores.apply(pipeline)) {
            return PipelineStandings.of(store);
        }
    }
}
