package dev.literatim.sink.search;

import dev.literatim.documents.Document;
import dev.literatim.documents.FieldNames;
import dev.literatim.schema.Column;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Reads back what has been written. Whoever writes must say so, and must have drained the writes before a read. */
final class Lookup {
    static final int AT_ONCE = 500;

    private final Client client;
    private final Reads reads;

    private final Set<String> refreshed = new HashSet<>();

    Lookup(Client client, Reads reads) {
        this.client = client;
        this.reads = reads;
    }

    void written(NamedIndex place) {
        refreshed.remove(place.index());
    }

    void refresh(NamedIndex place) {
        if (refreshed.add(place.index())) {
            reads.refresh(place.index());
        }
    }

    /** Those that exist. */
    Map<String, Document> byId(NamedIndex place, List<String> ids) {
        Map<String, Document> found = new HashMap<>();
        for (String item : Document.items(Document.parse(client.text(
                        "give documents of " + place.label(),
                        "POST",
                        reads.byId(place.index(), "/_mget"),
                        Map.of("ids", ids)))
                .get("docs"))) {
            Document result = Document.parse(item);
            if (result.members().containsKey("error")) {
                String reason = Client.reason(client.tree(result.get("error")));
                throw client.failure(
                        "give a document of " + place.label(),
                        reason.startsWith("security_exception") ? 403 : 503,
                        reason);
            }
            if (result.get("found").equals("true")) {
                found.put(Document.text(result.get("_id")), Document.parse(result.get("_source")));
            }
        }
        return found;
    }

    void all(NamedIndex place, Consumer<Map<String, Document>> pages) {
        matching(place, Scroll.ALL, pages);
    }

    void matching(NamedIndex place, Map<String, Object> request, Consumer<Map<String, Document>> pages) {
        refresh(place);
        reads.each(place.index(), request, pages);
    }

    /** The documents whose columns have the terms of one of these lists of spelled values. Null matches nothing. */
    void byValues(
            Ties ties,
            NamedIndex place,
            List<Column> columns,
            Collection<List<String>> values,
            Consumer<Map<String, Document>> pages) {
        values.forEach(one -> ties.expect(columns, one));
        List<List<String>> wanted = values.stream()
                .filter(one -> !one.contains(Document.NULL))
                .map(one -> ties.terms(columns, one))
                .distinct()
                .toList();
        for (int from = 0; from < wanted.size(); from += AT_ONCE) {
            Set<List<String>> some = Set.copyOf(wanted.subList(from, Math.min(wanted.size(), from + AT_ONCE)));
            List<Object> filters = IntStream.range(0, columns.size())
                    .<Object>mapToObj(i -> Map.of(
                            "terms",
                            Map.of(
                                    Ties.weighed(columns.get(i))
                                            ? FieldNames.TIES
                                            : FieldNames.path(columns.get(i).name()) + "." + IndexBody.SOUGHT,
                                    some.stream()
                                            .map(one -> one.get(i))
                                            .distinct()
                                            .toList())))
                    .toList();
            refresh(place);
            reads.each(place.index(), Map.of("query", Map.of("bool", Map.of("filter", filters))), page -> {
                page.values().forEach(document -> ties.expect(columns, document.values(columns)));
                page.values().removeIf(document -> !some.contains(ties.terms(columns, document.values(columns))));
                pages.accept(page);
            });
        }
    }
}
