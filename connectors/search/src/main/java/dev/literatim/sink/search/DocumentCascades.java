package dev.literatim.sink.search;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.literatim.catalog.Cascade;
import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.TableState;
import dev.literatim.documents.Document;
import dev.literatim.documents.DocumentChange;
import dev.literatim.encode.Operation;
import dev.literatim.schema.Column;
import dev.literatim.schema.DataType;
import dev.literatim.schema.ForeignKey;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Does to documents what the source's foreign keys did to rows without logging it. */
final class DocumentCascades {
    private final Catalog catalog;
    private final Places places;
    private final Bulk bulk;
    private final Lookup lookup;
    private final DocumentBuffer pending;
    private final DocumentJoiner assembly;
    private final WriteMarkers marks;

    /** Deletes commute, so they wait to be looked up together. */
    private final Map<Cascade, List<List<String>>> deletes = new LinkedHashMap<>();

    private final Set<Long> reached = new HashSet<>();

    DocumentCascades(
            Catalog catalog,
            Places places,
            Bulk bulk,
            Lookup lookup,
            DocumentBuffer pending,
            DocumentJoiner assembly,
            WriteMarkers marks) {
        this.catalog = catalog;
        this.places = places;
        this.bulk = bulk;
        this.lookup = lookup;
        this.pending = pending;
        this.assembly = assembly;
        this.marks = marks;
    }

    void add(TableState child, DocumentChange change) {
        int number = Integer.parseInt(change.id());
        Cascade cascade = new Cascade(
                new Catalog.Reference(
                        child.id(), number, child.table().foreignKeys().get(number)),
                change.operation() == Operation.PARENT_DELETED);
        if (!cascade.deletesRows()) {
            flush();
            apply(cascade, List.of(Document.items(change.before())), Document.items(new String(change.after(), UTF_8)));
            return;
        }
        List<List<String>> parents = deletes.computeIfAbsent(cascade, first -> {
            first.closure(catalog).forEach(one -> reached.add(one.reference().child()));
            return new ArrayList<>();
        });
        parents.add(Document.items(change.before()));
        if (parents.size() == Lookup.AT_ONCE) {
            flush();
        }
    }

    /** To be called before any other change to a table. */
    void settle(TableState table) {
        if (reached.contains(table.id())) {
            flush();
        }
    }

    void flush() {
        deletes.forEach((cascade, parents) -> apply(cascade, parents, List.of()));
        deletes.clear();
        reached.clear();
    }

    /** An update has one parent, and the values that it became. */
    private void apply(Cascade cascade, List<List<String>> parents, List<String> became) {
        if (parents.stream().allMatch(values -> values.contains(Document.NULL))) {
            return;
        }
        TableState child = catalog.get(cascade.reference().child());
        List<Cascade> next = cascade.next(catalog);
        if (!cascade.parentDeleted()
                || !next.isEmpty()
                || !assembly.ties(child.name()).isEmpty()) {
            cascade.closure(catalog)
                    .forEach(one -> marks.dirty(catalog.get(one.reference().child())));
        }
        List<Column> columns = child.table().columnsOf(cascade.reference().key());
        Map<String, String> assigned = new HashMap<>();
        for (int i = 0; i < columns.size() && !cascade.deletesRows(); i++) {
            if (cascade.action() == ForeignKey.Action.SET_NULL) {
                assigned.put(columns.get(i).name(), Document.NULL);
            } else if (!became.get(i).equals(parents.get(0).get(i))) {
                // A CHAR drops the spaces that end a VARCHAR parent's value.
                assigned.put(
                        columns.get(i).name(),
                        columns.get(i).type().base() == DataType.CHAR
                                ? became.get(i).replaceFirst(" +\"$", "\"")
                                : became.get(i));
            }
        }
        pending.flush();
        bulk.drain();
        lookup.byValues(places.of(child), columns, parents, page -> {
            page.forEach((id, before) ->
                    pending.replace(child, id, before, cascade.deletesRows() ? null : before.with(assigned)));
            pending.flush();
            next.forEach(onward -> goOn(onward, onward.parentColumns(child.table()), page.values(), assigned));
        });
    }

    private void goOn(
            Cascade onward, List<Column> referred, Collection<Document> changed, Map<String, String> assigned) {
        if (referred.isEmpty()) {
            return;
        }
        if (onward.parentDeleted()) {
            apply(onward, changed.stream().map(row -> row.values(referred)).toList(), List.of());
        } else {
            changed.stream()
                    .filter(row ->
                            !row.values(referred).equals(row.with(assigned).values(referred)))
                    .forEach(row -> apply(
                            onward,
                            List.of(row.values(referred)),
                            row.with(assigned).values(referred)));
        }
    }
}
