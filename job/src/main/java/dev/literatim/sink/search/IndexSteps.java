package dev.literatim.sink.search;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.Step;
import dev.literatim.catalog.TableState;
import dev.literatim.documents.DocumentFormat;
import dev.literatim.documents.Relation;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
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
 * Takes one change's steps. New indexes have names that follow from the change, so it can be done again after a crash.
 * Users see nothing until the aliases move, all at once.
 */
final class IndexSteps {
    private final SearchTarget target;
    private final Fence fence;
    private final Catalog catalog;
    private final Places places;
    private final long change;
    private final Carried carried;

    /** The names that have come to stand for other rows. */
    private final Set<TableName> replaced = new HashSet<>();

    private int made;

    IndexSteps(SearchTarget target, Fence fence, Catalog catalog, Places places, long change) {
        this.target = target;
        this.fence = fence;
        this.catalog = catalog;
        this.places = places;
        this.change = change;
        carried = new Carried(fence.indexes().client(), fence.names());
    }

    /** A finished copy's spool must have been applied. */
    void take(Step step) {
        if (step instanceof Step.Create create) {
            requireFree(create.table().name());
            serve(create.table().name(), make(create.table(), Map.of()));
        } else if (step instanceof Step.Alter alter) {
            String path = "/"
                    + Client.escaped(
                            places.inService(alter.after().name()).orElseThrow().index()) + "/_mapping";
            withBody(body -> fence.indexes()
                    .client()
                    .call("add fields for " + alter.after().name(), "PUT", path, body.added(alter)));
        } else if (step instanceof Step.Rename rename) {
            Map<TableName, String> moved = new HashMap<>();
            rename.moves()
                    .forEach(move ->
                            Optional.ofNullable(withdraw(move.from())).ifPresent(index -> moved.put(move.to(), index)));
            rename.moves().forEach(move -> requireFree(move.to()));
            moved.forEach(this::serve);
        } else if (step instanceof Step.Truncate truncate) {
            serve(
                    truncate.name(),
                    make(requireNonNull(catalog.find(truncate.name())).table(), Map.of()));
        } else if (step instanceof Step.Drop drop) {
            withdraw(drop.name());
        } else if (step instanceof Step.BeginCopy begin) {
            for (TableState table : begin.tables()) {
                requireFree(table.name());
                places.building.put(table.id(), make(table.table(), Map.of()));
            }
        } else if (step instanceof Step.AbandonCopy abandon) {
            abandon.tables().forEach(table -> places.building.remove(table.id()));
        } else if (step instanceof Step.FinishCopy finish) {
            finish.tables().forEach(table -> serve(table.name(), requireNonNull(places.building.remove(table.id()))));
        }
    }

    private void serve(TableName table, String index) {
        places.live.put(table, index);
        replaced.add(table);
    }

    private @Nullable String withdraw(TableName table) {
        replaced.add(table);
        return places.live.remove(table);
    }

    private void requireFree(TableName table) {
        String alias = DocumentFormat.alias(table);
        Stream.concat(
                        places.live.keySet().stream(),
                        catalog.copyingAfter(0).stream().map(TableState::name))
                .filter(other ->
                        !other.equals(table) && DocumentFormat.alias(other).equals(alias))
                .findAny()
                .ifPresent(other -> {
                    throw new Refusal(other + " and " + table + " would share the index " + alias
                            + ".\nGive one another name with --rename, and start again under another --name.");
                });
        if (!target.overwrite()
                && fence.indexes().behind(alias).keySet().stream()
                        .anyMatch(index -> !index.startsWith(fence.names().prefix()))) {
            throw taken(alias);
        }
    }

    private String make(Table table, Map<Relation, Relation.Join> joins) {
        String index = fence.names().index(change, made++, table.name());
        Optional<Place> serving = places.inService(table.name());
        withBody(maker -> {
            ObjectNode body = maker.of(table, joins);
            if (serving.isPresent()
                    && !fence.indexes().behind(serving.get().index()).isEmpty()) {
                carried.withSettings(serving.get().index(), body);
                // Related rows get their fields only once the copy is done.
                if (target.documents().relations().stream()
                        .noneMatch(relation -> relation.host().equals(table.name()))) {
                    carried.requireAliasesFit(serving.get().index(), body);
                }
            }
            fence.indexes().create(index, body);
        });
        fence.change(List.of(Indexes.add(index, fence.pen(index))));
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

    /** Builds anew the index of each table whose documents take in rows that have all been replaced. */
    void reassemble(Assembly assembly, Lookup lookup, Bulk bulk) {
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
                Place fresh = new Place(make(state.table(), joins), host.toString());
                lookup.all(places.of(state), page -> {
                    page.replaceAll(
                            (id, document) -> document.only(state.table().columns()));
                    assembly.complete(host, page).forEach((id, document) -> bulk.add(fresh, id, document.bytes()));
                });
                bulk.drain();
                serve(host, fresh.index());
            }
        }
    }

    void publish(Lookup lookup) {
        List<Object> actions = new ArrayList<>();
        for (String alias :
                replaced.stream().map(DocumentFormat::alias).distinct().toList()) {
            Optional<TableName> served = replaced.stream()
                    .filter(table -> DocumentFormat.alias(table).equals(alias)
                            && places.inService(table).isPresent())
                    .findAny();
            Optional<Place> wanted = served.flatMap(places::inService);
            List<Object> inherited = new ArrayList<>();
            for (String index : fence.indexes().behind(alias).keySet()) {
                if (wanted.isPresent()
                        ? !index.equals(wanted.get().index())
                        : index.startsWith(fence.names().prefix())) {
                    if (!index.startsWith(fence.names().prefix()) && !target.overwrite()) {
                        throw taken(alias);
                    }
                    actions.add(index.equals(alias) ? Indexes.delete(index) : Indexes.remove(index, alias));
                    if (wanted.isPresent() && index.startsWith(fence.names().prefix())) {
                        inherited.addAll(carried.moving(
                                index,
                                wanted.get().index(),
                                IndexBody.own(target.documents(), served.orElseThrow()),
                                alias));
                    }
                }
            }
            wanted.ifPresent(place -> {
                lookup.refresh(place);
                actions.add(Indexes.add(place.index(), alias));
            });
            actions.addAll(inherited);
        }
        fence.change(actions);
    }

    private static Refusal taken(String alias) {
        return new Refusal(
                "The search cluster has an index " + alias
                        + " that this pipeline did not create.\nDelete it, or pass --overwrite to replace it. To resume an earlier pipeline, give its --name.");
    }
}
