package dev.literatim.sink.search;

import static java.util.Objects.requireNonNull;

import dev.literatim.catalog.SchemaOperation;
import dev.literatim.catalog.TableState;
import dev.literatim.engine.SpoolReplay;
import dev.literatim.keyvalue.SharedTables;
import dev.literatim.mapping.MappedCatalog;
import dev.literatim.mapping.Mapping;
import dev.literatim.mapping.Share;
import dev.literatim.schema.Column;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import dev.literatim.union.Contribution;
import dev.literatim.union.Joining;
import dev.literatim.union.UnionTable;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Takes the operations on shards and on tables that keep their deleted rows, in the source's names. A shard's documents
 * are replaced within the index that is in service. That is built anew only when a field must go or change its mapping.
 */
final class SharedIndexOperations implements SharedTables.Handler, Joining.Context {
    private final SearchTarget target;
    private final Mapping mapping;
    private final IndexOperations indexes;
    private final Places places;
    private final SharedDocuments documents;
    private final Indexes cluster;
    private final SharedTables tables;
    private final BiConsumer<TableState, SpoolReplay> replaying;

    SharedIndexOperations(
            SearchTarget target,
            IndexOperations indexes,
            Places places,
            SharedDocuments documents,
            Indexes cluster,
            SharedTables tables,
            BiConsumer<TableState, SpoolReplay> replaying) {
        this.target = target;
        this.indexes = indexes;
        this.places = places;
        this.documents = documents;
        this.cluster = cluster;
        this.tables = tables;
        this.replaying = replaying;
        mapping = target.mapping();
    }

    @Override
    public Optional<UnionTable> union(TableName table) {
        return Optional.ofNullable(places.shared.get(table)).map(Placement.Shared::union);
    }

    @Override
    public void adopt(Table source) {
        places.shared.put(
                share(source.name()).table(),
                new Placement.Shared(UnionTable.of(contribution(source)), choices(source)));
    }

    @Override
    public void forget(TableName table) {
        places.shared.remove(table);
    }

    private Share share(TableName source) {
        return tables.share(source);
    }

    @Override
    public Contribution contribution(Table source) {
        return tables.contribution(source, union(share(source.name()).table()), table -> "");
    }

    private String choices(Table source) {
        return target.documents().choicesFor(mapping.table(source));
    }

    private Optional<UnionTable.Member> member(Share share) {
        return union(share.table()).map(union -> union.members().get(share.shard()));
    }

    private NamedIndex inService(TableName name) {
        return places.inService(name).orElseThrow();
    }

    /**
     * Makes the table a member of its index.
     *
     * @param anew its documents are about to change, and are to show all at once if the index has no others
     */
    private void join(Table source, @Nullable Table before, boolean anew) {
        join(contribution(source), before, anew, this);
    }

    @Override
    public boolean joinHistory(Contribution table, @Nullable Table before, Joining.Standings standings) {
        boolean whole = places.inService(table.table().name())
                .filter(place -> !places.lost(place))
                .isPresent();
        join(table, before, false, with(standings));
        return whole;
    }

    @Override
    public List<UnionTable> unions() {
        return places.shared.values().stream().map(Placement.Shared::union).toList();
    }

    @Override
    public void narrow(UnionTable union, UnaryOperator<UnionTable> narrowing) {
        TableName name = union.table().name();
        if (places.inService(name)
                .filter(place -> !places.lost(place))
                .flatMap(place -> cluster.find(place.index()))
                .isPresent()) {
            UnionTable rest = narrowing.apply(union);
            places.shared.put(
                    name,
                    new Placement.Shared(
                            rest, requireNonNull(places.shared.get(name)).choices()));
            reshape(union.table(), rest.table());
        }
    }

    private void join(Contribution joining, @Nullable Table before, boolean anew, Joining.Context context) {
        TableName name = joining.table().name();
        String choices = target.documents().choicesFor(joining.table());
        Optional<NamedIndex> old = places.inService(name)
                .filter(place -> !places.lost(place)
                        || cluster.find(place.index())
                                .filter(IndexState::hasFields)
                                .isPresent());
        Placement.Shared held = old.isEmpty() ? null : places.shared.get(name);
        UnionTable joined = held == null
                ? null
                : Joining.join(name, held.union(), joining, before, context).orElse(null);
        UnionTable union = joined == null ? UnionTable.of(joining) : joined;
        places.shared.put(name, new Placement.Shared(union, choices));
        if (!joining.shard().equals(UnionTable.WHOLE)) {
            indexes.admit(joining, context);
        }
        if (held == null || joined == null) {
            indexes.requireFree(name);
            indexes.succeed(name, indexes.make(union.table(), Map.of()));
        } else if ((anew && joining.shard().equals(UnionTable.WHOLE))
                || places.lost(old.orElseThrow())
                || !held.choices().equals(choices)) {
            indexes.rebuild(held.union().table(), union.table());
        } else {
            reshape(held.union().table(), union.table());
        }
    }

    private void reshape(Table before, Table after) {
        if (!SharedDocuments.keepsFields(before, after)) {
            indexes.rebuild(before, after);
        } else if (after.columns().size() > before.columns().size()) {
            indexes.alter(new SchemaOperation.Alter(before, after, List.of(), List.of(), Map.of()));
        }
    }

    private void end(Share share, @Nullable NamedIndex copy) {
        member(share)
                .ifPresent(member -> places.inService(share.table())
                        .filter(place -> !places.lost(place))
                        .ifPresent(place -> documents.end(place, share, member.keepsDeleted(), copy)));
    }

    @Override
    public void create(SchemaOperation.Create operation) {
        end(share(operation.subject()), null);
        join(operation.table(), null, false);
    }

    @Override
    public void alter(SchemaOperation.Alter operation) {
        join(operation.after(), mapping.table(operation.before()), false);
    }

    @Override
    public void rename(SchemaOperation.Rename operation) {
        Share share = share(operation.subject());
        if (member(share).isPresent()) {
            Placement.Shared held = requireNonNull(places.shared.get(share.table()));
            String kept = UnionTable.keptShard(share.shard(), operation);
            documents.relabel(
                    inService(share.table()), share, kept, held.union().table().keyColumns());
            places.shared.put(
                    share.table(), new Placement.Shared(held.union().relabelled(share.shard(), kept), held.choices()));
        }
    }

    @Override
    public void truncate(SchemaOperation.Truncate operation) {
        end(share(operation.name()), null);
    }

    @Override
    public void drop(SchemaOperation.Drop operation) {
        Share share = share(operation.name());
        end(share, null);
        if (member(share).filter(member -> !member.keepsDeleted()).isPresent()) {
            Placement.Shared held = requireNonNull(places.shared.remove(share.table()));
            UnionTable rest = held.union().without(share.shard());
            if (rest.members().isEmpty()) {
                indexes.withdraw(share.table());
            } else {
                places.shared.put(share.table(), new Placement.Shared(rest, held.choices()));
                if (!places.lost(inService(share.table()))) {
                    reshape(held.union().table(), rest.table());
                }
            }
        }
    }

    @Override
    public void beginCopy(SchemaOperation.BeginCopy operation) {
        for (TableState table : operation.tables()) {
            Share share = share(table.name());
            // An earlier copy may have left documents, which only the end of this one can tell from its own.
            if (table.shadow() || member(share).isPresent()) {
                places.building.put(table.id(), indexes.make(mapping.table(table.table()), Map.of()));
            } else {
                join(table.table(), null, false);
                places.building.put(table.id(), inService(share.table()).index());
            }
        }
    }

    @Override
    public void abandonCopy(SchemaOperation.AbandonCopy operation) {
        indexes.abandonCopy(operation);
    }

    @Override
    public void finishCopy(SchemaOperation.FinishCopy operation, SpoolReplay replay) {
        TableState table = operation.tables().get(0);
        Share share = share(table.name());
        replaying.accept(new MappedCatalog(mapping).of(table), replay);
        NamedIndex copy = new NamedIndex(requireNonNull(places.building.remove(table.id())), share.table());
        if (!copy.index().equals(places.live.get(share.table()))) {
            join(table.table(), null, true);
            end(share, copy);
            documents.copy(copy, inService(share.table()), document -> document);
        } else {
            indexes.admitCopied(
                    contribution(table.table()), union(share.table()).orElseThrow(), this);
        }
        // It is refreshed, as a new index would be.
        indexes.serve(share.table(), inService(share.table()).index());
    }

    @Override
    public boolean holds(Table table, Column wide, Column narrow) {
        IndexBody body = new IndexBody(target.documents(), true);
        return body.field(wide).equals(body.field(narrow));
    }

    @Override
    public String canonical(String column) {
        return column;
    }

    @Override
    public Joining.Standing standing(String shard, UnionTable.Member member) {
        return tables.standing(member, SchemaOperation.FinishCopy.class);
    }
}
