package dev.literatim.sink.search;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.SchemaOperation;
import dev.literatim.catalog.TableState;
import dev.literatim.documents.DocumentFormat;
import dev.literatim.documents.Relation;
import dev.literatim.engine.SchemaOperationHandler;
import dev.literatim.engine.SpoolReplay;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import dev.literatim.union.Contribution;
import dev.literatim.union.Joining;
import dev.literatim.union.UnionTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes one change's operations. After a crash they are taken again, with new indexes. Users see nothing until the
 * aliases move, all at once.
 */
final class IndexOperations implements SchemaOperationHandler {
    private final SearchTarget target;
    private final Fence fence;
    private final Catalog catalog;
    private final Places places;
    private final long change;
    private final Consumer<SpoolReplay> replaying;
    private final UserIndexSettings carried;
    private final Aliases aliases;
    private final SharedDocuments documents;

    /** The names that have come to stand for other rows. */
    private final Set<TableName> replaced = new HashSet<>();

    private int made;

    IndexOperations(
            SearchTarget target,
            Fence fence,
            Catalog catalog,
            Places places,
            long change,
            SharedDocuments documents,
            Consumer<SpoolReplay> replaying) {
        this.documents = documents;
        this.target = target;
        this.fence = fence;
        this.catalog = catalog;
        this.places = places;
        this.change = change;
        this.replaying = replaying;
        carried = new UserIndexSettings(target, fence.indexes());
        aliases = new Aliases(target, fence.indexes(), Peers.of(target, fence.indexes(), places.shared.values()));
    }

    @Override
    public void create(SchemaOperation.Create create) {
        requireFree(create.table().name());
        serve(create.table().name(), make(create.table(), Map.of()));
    }

    @Override
    public void alter(SchemaOperation.Alter alter) {
        if (!SharedDocuments.keepsFields(alter.before(), alter.after())) {
            rebuild(alter.before(), alter.after());
            return;
        }
        String path = "/"
                + Client.escaped(
                        places.inService(alter.after().name()).orElseThrow().index()) + "/_mapping";
        fence.guarded(() -> withBody(body -> fence.indexes()
                .client()
                .call("add fields for " + alter.after().name(), "PUT", path, body.added(alter))));
    }

    @Override
    public void rename(SchemaOperation.Rename rename) {
        Map<TableName, String> moved = new HashMap<>();
        rename.moves()
                .forEach(move ->
                        Optional.ofNullable(withdraw(move.from())).ifPresent(index -> moved.put(move.to(), index)));
        rename.moves().forEach(move -> Refusal.withinTarget(List.of(move.to()), () -> requireFree(move.to())));
        moved.forEach(this::serve);
    }

    @Override
    public void truncate(SchemaOperation.Truncate truncate) {
        serve(
                truncate.name(),
                make(requireNonNull(catalog.find(truncate.name())).table(), Map.of()));
    }

    @Override
    public void drop(SchemaOperation.Drop drop) {
        withdraw(drop.name());
    }

    @Override
    public void beginCopy(SchemaOperation.BeginCopy begin) {
        for (TableState table : begin.tables()) {
            requireFree(table.name());
            places.building.put(table.id(), make(table.table(), Map.of()));
        }
    }

    @Override
    public void abandonCopy(SchemaOperation.AbandonCopy abandon) {
        abandon.tables().forEach(table -> places.building.remove(table.id()));
    }

    @Override
    public void finishCopy(SchemaOperation.FinishCopy finish, SpoolReplay replay) {
        replaying.accept(replay);
        finish.tables().forEach(table -> serve(table.name(), requireNonNull(places.building.remove(table.id()))));
    }

    /** Puts an index with the later definition's fields into service, which has the documents of the one before. */
    void rebuild(Table before, Table after) {
        NamedIndex old = places.inService(after.name()).orElseThrow();
        NamedIndex fresh = new NamedIndex(make(after, Map.of()), after.name());
        documents.copy(old, fresh, SharedDocuments.reshaping(before, after));
        succeed(after.name(), fresh.index());
    }

    /** A first copy of a shard goes straight into the index in service, and follows that to its successor. */
    void succeed(TableName name, String index) {
        String former = places.live.get(name);
        places.building.replaceAll((table, filled) -> filled.equals(former) ? index : filled);
        serve(name, index);
    }

    void serve(TableName table, String index) {
        places.live.put(table, index);
        replaced.add(table);
    }

    @Nullable
    String withdraw(TableName table) {
        replaced.add(table);
        return places.live.remove(table);
    }

    void requireFree(TableName table) {
        String alias = DocumentFormat.alias(table);
        Stream.concat(
                        places.live.keySet().stream(),
                        catalog.copyingAfter(0).stream().map(TableState::name))
                .filter(other ->
                        !other.equals(table) && DocumentFormat.alias(other).equals(alias))
                .findAny()
                .ifPresent(other -> {
                    throw Aliases.shared(other, table);
                });
        aliases.requireFree(table);
    }

    /**
     * For a shard that has joined its table's union. Under --overwrite it may put another pipeline's index out of
     * service.
     */
    void admit(Contribution shard, Joining.Context context) {
        aliases.peers().admit(shard, context);
        replaced.add(shard.table().name());
    }

    /**
     * For a shard whose first copy has ended, since another pipeline may have begun at the same moment. If it is
     * refused, an index that has no finished copy leaves the alias, where it would double the other's documents.
     */
    void admitCopied(Contribution shard, UnionTable union, Joining.Context context) {
        try {
            admit(shard, context);
        } catch (Refusal refusal) {
            if (union.members().entrySet().stream()
                    .allMatch(member -> member.getKey().equals(shard.shard())
                            || catalog.withId(member.getValue().table())
                                    .filter(table -> table.phase() == TableState.Phase.COPYING && !table.shadow())
                                    .isPresent())) {
                fence.change(
                        aliases.withdrawing(DocumentFormat.alias(union.table().name())));
            }
            throw refusal;
        }
    }

    String make(Table table, Map<Relation, Relation.Join> joins) {
        String index = fence.names().index(change, made++, fence.epoch(), table.name());
        Optional<IndexState> serving = places.inService(table.name())
                .filter(place -> !places.lost(place))
                .map(NamedIndex::index)
                .or(() -> aliases.model(table.name()))
                .flatMap(fence.indexes()::find);
        withBody(maker -> {
            ObjectNode body = maker.of(table, joins);
            serving.ifPresent(old -> {
                carried.withSettings(old, body);
                // Related rows get their fields only once the copy is done.
                if (target.documents().relations().stream()
                        .noneMatch(relation -> relation.host().equals(table.name()))) {
                    UserIndexSettings.requireAliasesFit(old, body);
                }
            });
            fence.indexes().create(index, body);
        });
        // Only now does it show what the cluster's templates have added.
        IndexState fresh = fence.indexes().describe(index);
        fresh.hazards().stream().filter(target::refuses).findFirst().ifPresent(hazard -> {
            fence.change(List.of(Indexes.delete(index)));
            throw new Refusal(hazard.refusalOfNewIndex(table.name().toString()));
        });
        fence.change(List.of(Indexes.add(index, fence.pen(index))));
        places.identities.put(index, fresh.identity());
        return index;
    }

    private void withBody(Consumer<IndexBody> request) {
        try {
            request.accept(new IndexBody(target.documents(), true));
        } catch (Client.Rejected e) {
            if (!e.reason.contains("[unsigned_long]")) {
                throw e;
            }
            request.accept(new IndexBody(target.documents(), false));
        }
    }

    /**
     * Builds anew the index of each table whose documents take in rows that have all been replaced. False if there is
     * none.
     */
    boolean reassemble(DocumentJoiner assembly, Lookup lookup, Bulk bulk) {
        int before = made;
        for (TableName host : target.documents().relations().stream()
                .filter(relation -> replaced.stream().anyMatch(relation::involves))
                .map(Relation::host)
                .distinct()
                .toList()) {
            TableState state = catalog.find(host);
            Map<Relation, Relation.Join> joins = assembly.within(host);
            if (state != null
                    && state.phase() == TableState.Phase.LIVE
                    && !(joins.isEmpty() && replaced.contains(host))) {
                NamedIndex fresh = new NamedIndex(make(state.table(), joins), host);
                lookup.all(places.of(state), page -> {
                    page.replaceAll(
                            (id, document) -> document.only(state.table().columns()));
                    assembly.complete(host, page).forEach((id, document) -> bulk.add(fresh, id, document.bytes()));
                });
                bulk.drain();
                serve(host, fresh.index());
            }
        }
        return made > before;
    }

    void publish(Lookup lookup) {
        List<Object> actions = new ArrayList<>();
        for (String alias :
                replaced.stream().map(DocumentFormat::alias).distinct().toList()) {
            Optional<TableName> served = replaced.stream()
                    .filter(table -> DocumentFormat.alias(table).equals(alias)
                            && places.inService(table).filter(this::fitToShow).isPresent())
                    .findAny();
            if (served.isPresent()) {
                NamedIndex wanted = places.inService(served.get()).orElseThrow();
                lookup.refresh(wanted);
                actions.addAll(aliases.serving(served.get(), wanted.index()));
            } else {
                actions.addAll(aliases.withdrawing(alias));
            }
        }
        fence.change(actions);
    }

    /**
     * A lost index may follow a rename if users see it already, but not the empty one that stands for a deleted one.
     */
    private boolean fitToShow(NamedIndex place) {
        return !places.lost(place)
                || !fence.indexes().describe(place.index()).aliasNames().stream()
                        .allMatch(fence.names()::own);
    }
}
