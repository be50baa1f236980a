package dev.literatim.sink.search;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.TableState;
import dev.literatim.documents.Document;
import dev.literatim.documents.Relation;
import dev.literatim.schema.Column;
import dev.literatim.schema.DataType;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Puts related rows into documents. The related tables' own indexes are its state, so that it is as durable as the
 * documents, and is fenced with them. A relation is left out while one of its tables is being copied.
 */
final class DocumentJoiner {
    private final List<Relation> relations;
    private final Catalog catalog;
    private final Places places;
    private final Lookup lookup;
    private final Ties texts;
    private final Map<Relation, Relation.Join> joins = new LinkedHashMap<>();

    /** The values by which changed rows were or are tied to their hosts. */
    private final Map<Relation, Set<List<String>>> touched = new HashMap<>();

    DocumentJoiner(List<Relation> relations, Catalog catalog, Places places, Lookup lookup, Ties texts) {
        this.texts = texts;
        this.relations = relations;
        this.catalog = catalog;
        this.places = places;
        this.lookup = lookup;
    }

    /** Works out the joins from the catalog as it is now. */
    void resume() {
        joins.clear();
        for (Relation relation : relations) {
            live(relation.host())
                    .ifPresent(host -> live(relation.related())
                            .ifPresent(related -> joins.put(relation, relation.join(host, related))));
        }
    }

    /** For while indexes are being filled, after which their hosts are built anew. */
    void suspend() {
        joins.clear();
    }

    private Optional<Table> live(TableName name) {
        return Optional.ofNullable(catalog.find(name))
                .filter(table -> table.phase() == TableState.Phase.LIVE)
                .map(TableState::table);
    }

    Map<Relation, Relation.Join> within(TableName host) {
        Map<Relation, Relation.Join> own = new LinkedHashMap<>(joins);
        own.keySet().removeIf(relation -> !relation.host().equals(host));
        return own;
    }

    /** Whether the table's documents must go through {@link #complete}. */
    boolean addsTo(Table table) {
        return !within(table.name()).isEmpty() || !texts.of(table).isEmpty();
    }

    /** The columns by which a table's rows belong to the documents of others. */
    List<Column> ties(TableName table) {
        return joins.isEmpty()
                ? List.of()
                : joins.entrySet().stream()
                        .filter(join -> join.getKey().related().equals(table))
                        .flatMap(join -> join.getValue().inRelated().stream())
                        .toList();
    }

    void touch(TableName table, Document row) {
        joins.forEach((relation, join) -> {
            if (relation.related().equals(table)) {
                touched.computeIfAbsent(relation, unused -> new HashSet<>()).add(row.values(join.inRelated()));
            }
        });
    }

    /**
     * Returns the same documents, with their {@link Ties}, and with their related rows as the indexes have them now.
     */
    Map<String, Document> complete(TableName host, Map<String, Document> documents) {
        Map<String, Document> whole = new LinkedHashMap<>(documents);
        texts.mark(requireNonNull(catalog.find(host)).table(), whole);
        within(host).forEach((relation, join) -> {
            Map<List<String>, List<Document>> rows = new HashMap<>();
            lookup.byValues(
                    texts,
                    places.inService(relation.related()).orElseThrow(),
                    join.inRelated(),
                    documents.values().stream()
                            .map(document -> document.values(join.inHost()))
                            .toList(),
                    page -> page.values()
                            .forEach(row -> rows.computeIfAbsent(
                                            texts.terms(join.inRelated(), row.values(join.inRelated())),
                                            unused -> new ArrayList<>())
                                    .add(row)));
            Comparator<Document> byKey = byKey(live(relation.related()).orElseThrow());
            whole.replaceAll((id, document) -> {
                List<String> tie = document.values(join.inHost());
                Stream<String> own = (tie.contains(Document.NULL)
                                ? List.<Document>of()
                                : rows.getOrDefault(texts.terms(join.inRelated(), tie), List.of()))
                        .stream()
                                .filter(row -> texts.equal(join.inRelated(), row.values(join.inRelated()), tie))
                                .sorted(byKey)
                                .map(row -> row.only(join.taken()).toString());
                return document.with(Map.of(
                        relation.field(),
                        relation.kind() == Relation.Kind.NEST
                                ? own.collect(joining(",", "[", "]"))
                                : own.findFirst().orElse(Document.NULL)));
            });
        });
        return whole;
    }

    private static Comparator<Document> byKey(Table table) {
        return table.keyColumns().stream()
                .map(column -> {
                    Function<Document, String> text = row -> Document.text(row.get(column.name()));
                    return Set.of(DataType.Family.INTEGER, DataType.Family.DECIMAL)
                                    .contains(column.type().family())
                            ? Comparator.comparing(text.andThen(BigDecimal::new))
                            : Comparator.comparing(text);
                })
                .reduce(Comparator::thenComparing)
                .orElseThrow();
    }

    /** Brings up to date the hosts of every row that has been touched. Those rows must be in their indexes. */
    void update(Bulk bulk) {
        touched.forEach((relation, ties) -> {
            NamedIndex place = places.inService(relation.host()).orElseThrow();
            bulk.drain();
            lookup.byValues(
                    texts,
                    place,
                    requireNonNull(joins.get(relation)).inHost(),
                    ties,
                    page -> complete(relation.host(), page).forEach((id, document) -> {
                        if (!document.equals(page.get(id))) {
                            bulk.add(place, id, document.bytes());
                        }
                    }));
            bulk.drain();
            lookup.written(place);
        });
        touched.clear();
    }
}
