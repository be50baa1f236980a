package dev.literatim.sink.search;

import dev.literatim.bytes.Bytes;
import dev.literatim.documents.Document;
import dev.literatim.documents.DocumentId;
import dev.literatim.mapping.Share;
import dev.literatim.schema.Column;
import dev.literatim.schema.ShapedColumns;
import dev.literatim.schema.Table;
import dev.literatim.text.JsonText;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Changes many documents of an index that holds merged shards or deleted rows. Each step can be taken again after a
 * crash.
 */
final class SharedDocuments {
    private static final String DELETED_AT = ShapedColumns.DELETED_AT.name();

    private final Lookup lookup;
    private final Bulk bulk;
    private final Map<String, String> deletedNow;

    SharedDocuments(Lookup lookup, Bulk bulk, long epochMillis) {
        this.lookup = lookup;
        this.bulk = bulk;
        Bytes time = new Bytes();
        JsonText.putString(
                Instant.ofEpochMilli(epochMillis == 0 ? System.currentTimeMillis() : epochMillis)
                        .toString(),
                time);
        deletedNow = Map.of(DELETED_AT, time.toString());
    }

    static boolean isLive(Document document) {
        return document.get(DELETED_AT).equals(Document.NULL);
    }

    /** Deletes a source table's documents, or marks them as deleted, unless its new copy has them. */
    void end(NamedIndex place, Share share, boolean keepsDeleted, @Nullable NamedIndex copy) {
        each(place, Scroll.of(share), place, page -> {
            if (copy != null && !page.isEmpty()) {
                page.keySet()
                        .removeAll(lookup.byId(copy, List.copyOf(page.keySet())).keySet());
            }
            page.forEach((id, document) -> {
                if (!keepsDeleted || isLive(document)) {
                    bulk.add(place, id, keepsDeleted ? document.with(deletedNow).bytes() : null);
                }
            });
        });
    }

    void copy(NamedIndex from, NamedIndex to, UnaryOperator<Document> change) {
        each(
                from,
                Scroll.ALL,
                to,
                page -> page.forEach((id, document) ->
                        bulk.add(to, id, change.apply(document).bytes())));
    }

    /** Whether every field of the one definition is in the next, under the same name. */
    static boolean keepsFields(Table before, Table after) {
        return before.columns().stream()
                .allMatch(former -> after.findColumn(former.id())
                        .filter(now -> now.name().equals(former.name()))
                        .isPresent());
    }

    /** Gives the documents of one definition's index the fields of the next. */
    static UnaryOperator<Document> reshaping(Table before, Table after) {
        Map<String, String> names = new LinkedHashMap<>();
        before.columns()
                .forEach(former -> after.findColumn(former.id())
                        .ifPresent(now -> Stream.of("", Document.NULL_MARK)
                                .forEach(mark -> names.put(former.name() + mark, now.name() + mark))));
        return document -> {
            Map<String, String> members = new LinkedHashMap<>();
            names.forEach((former, now) ->
                    Optional.ofNullable(document.members().get(former)).ifPresent(value -> members.put(now, value)));
            return new Document(members);
        };
    }

    /** Gives a shard's documents another shard's name, and with that other ids. */
    void relabel(NamedIndex place, Share share, String shard, List<Column> key) {
        Bytes name = new Bytes();
        JsonText.putString(shard, name);
        each(
                place,
                Scroll.of(share),
                place,
                page -> page.values().stream()
                        .map(document -> document.with(Map.of(ShapedColumns.SHARD_NAME, name.toString())))
                        .forEach(moved -> bulk.add(place, DocumentId.of(moved.values(key)), moved.bytes())));
        end(place, share, false, null);
    }

    /** Visits the documents of one index, while another or the same is written. */
    void each(NamedIndex from, Map<String, Object> request, NamedIndex written, Consumer<Map<String, Document>> pages) {
        bulk.drain();
        // Copied rows go to the bulk with no word to the lookup.
        lookup.written(from);
        lookup.matching(from, request, pages);
        bulk.drain();
        lookup.written(written);
    }
}
