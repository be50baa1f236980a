package dev.literatim.sink.search;

import static java.util.Objects.requireNonNull;

import dev.literatim.bytes.Cursor;
import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.StateJson;
import dev.literatim.catalog.TableState;
import dev.literatim.documents.Document;
import dev.literatim.documents.DocumentChange;
import dev.literatim.documents.DocumentFormat;
import dev.literatim.encode.CommitTime;
import dev.literatim.encode.Operation;
import dev.literatim.engine.SchemaChange;
import dev.literatim.keyvalue.CommitRecord;
import dev.literatim.keyvalue.DataWriter;
import dev.literatim.keyvalue.Histories;
import dev.literatim.keyvalue.SharedTables;
import dev.literatim.schema.Collator;
import dev.literatim.schema.RetriableException;
import dev.literatim.union.LeftRows;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Writes documents, and after them the head. What a crash leaves beyond the head is written again, with higher
 * versions.
 */
final class SearchWriter implements DataWriter {
    private static final String SPOOL = "spool/";

    private final SearchTarget target;
    private final Fence fence;
    private final Catalog catalog;
    private final Places places;
    private final Bulk bulk;
    private final Ties ties;
    private final Lookup lookup;
    private final IndexMonitor watch;
    private final WriteMarkers marks;
    private final DocumentJoiner assembly;
    private final DocumentBuffer pending;

    private final VersionDocuments versions;
    private final VersionBuffer pendingVersions;
    private final LeftRows left;
    private boolean changed;

    SearchWriter(SearchTarget target, Fence fence, Catalog catalog, Collator collator) {
        ties = new Ties(target.documents(), collator);
        this.target = target;
        this.fence = fence;
        this.catalog = catalog;
        ControlIndex control = fence.control();
        CommitRecord head = CommitRecord.of(control);
        places = new Places(Placement.at(control, head).orElseThrow(control::damaged), Identities.of(control));
        bulk = new Bulk(fence, target.trustsPipelines());
        lookup = new Lookup(fence.indexes().client(), control.reads());
        watch = new IndexMonitor(target, fence);
        marks = new WriteMarkers(bulk, fence.control());
        assembly = new DocumentJoiner(target.documents().relations(), catalog, places, lookup, ties);
        pending = new DocumentBuffer(places, bulk, lookup, assembly, marks);
        versions = new VersionDocuments(target, places, lookup, bulk);
        pendingVersions = new VersionBuffer(places, lookup, bulk, marks, versions);
        left = new LeftRows(target.pipeline(), target.mapping());
        versions.undo(head.clock());
        assembly.resume();
    }

    @Override
    public Optional<Histories.Versions> versions() {
        return Optional.of(pendingVersions);
    }

    @Override
    public void apply(TableState table, Cursor changes) {
        while (changes.hasMore()) {
            if (CommitTime.read(changes).isPresent()) {
                continue;
            }
            DocumentChange change = DocumentChange.read(changes);
            // Only a spool of format version 1 has the others, and its table is copied again.
            if (change.operation() != Operation.PARENT_DELETED && change.operation() != Operation.PARENT_UPDATED) {
                pending.add(table, change);
            }
        }
    }

    @Override
    public void load(TableState table, Cursor rows) {
        NamedIndex place = places.of(table);
        boolean tied = !ties.of(table.table()).isEmpty();
        Map<String, Document> documents = new LinkedHashMap<>();
        while (rows.hasMore()) {
            DocumentChange row = DocumentChange.read(rows);
            if (tied) {
                documents.put(row.id(), row.afterwards());
            } else {
                bulk.add(place, row.id(), row.after());
            }
            if (documents.size() == Lookup.AT_ONCE || !rows.hasMore()) {
                ties.mark(table.table(), documents);
                documents.forEach((id, document) -> bulk.add(place, id, document.bytes()));
                documents.clear();
            }
        }
    }

    @Override
    public void spool(long copy, long part, byte[] segments) {
        bulk.record(SPOOL + copy + "/" + part, segments);
    }

    @Override
    public void replay(long copy, long parts, Consumer<byte[]> segments) {
        for (long part = 1; part <= parts; part++) {
            segments.accept(fence.control().get(SPOOL + copy + "/" + part).orElseThrow(fence.control()::damaged));
        }
    }

    @Override
    public void take(CommitRecord head, SchemaChange change, Histories histories) {
        SharedDocuments documents = new SharedDocuments(
                lookup, bulk, requireNonNull(head.progress()).sourceMillis());
        IndexOperations operations =
                new IndexOperations(target, fence, catalog, places, head.changes(), documents, replay -> {
                    replay.byTable(this::apply);
                    flush();
                });
        assembly.suspend();
        SharedTables tables = new SharedTables(
                target,
                () -> head.requested(fence.control()),
                target::openControlOf,
                change,
                catalog,
                target.overwrite());

        SharedIndexOperations shared = new SharedIndexOperations(
                target, operations, places, documents, fence.indexes(), tables, (table, replay) -> {
                    replay.byTable((unmapped, changes) -> apply(table, changes));
                    flush();
                });
        tables.takeAll(operations, shared);
        tables.settle(head, histories, versions, left, shared);
        assembly.resume();
        if (operations.reassemble(assembly, lookup, bulk)) {
            // A new index must not vouch for documents that came out of a restored one.
            watch.look();
        }
        operations.publish(lookup);
        changed = true;
    }

    private void flush() {

        pending.flush();
        pendingVersions.flush();
        bulk.drain();
    }

    @Override
    public void commit(Map<String, byte @Nullable []> records, CommitRecord head) {
        flush();
        records.forEach(bulk::record);
        if (changed) {
            bulk.record(Placement.KEYS + head.changes(), StateJson.write(places.stored()));
            bulk.record(Identities.KEY, StateJson.write(new Identities(places.identities)));
        }
        bulk.drain();
        bulk.record(CommitRecord.KEY, StateJson.write(head));
        bulk.drain();
        marks.committed();
        if (changed) {
            sweep(head);
            changed = false;
        }
        if (fence.indexes().client().leftAWriteBehind()) {
            // Once the cluster has forgotten a later delete, that write could bring its document back.
            throw new RetriableException(
                    "A host of the search cluster gave no answer, and another has done its work. The job starts a new epoch, in which the first can write nothing late.",
                    null);
        }
    }

    private void sweep(CommitRecord head) {
        Set<String> needed = new HashSet<>(places.stored().indexes());
        needed.addAll(List.of(fence.names().control(), fence.names().token(fence.epoch())));
        places.identities.keySet().retainAll(needed);
        // An index that the record has forgotten serves its table until a new copy takes the alias.
        Set<String> served = catalog.tables().stream()
                .map(table -> DocumentFormat.alias(table.name()))
                .collect(Collectors.toSet());
        List<Object> actions = new ArrayList<>();
        fence.indexes().behind(fence.names().all()).forEach((index, aliases) -> {
            if (fence.names().own(index)
                    && !needed.contains(index)
                    && fence.names().maker(index) <= fence.epoch()
                    && Collections.disjoint(served, aliases)) {
                actions.add(Indexes.delete(index));
            }
        });
        fence.change(actions);
        bulk.record(Placement.KEYS + (head.changes() - 1), null);
        fence.control().keys(SPOOL).stream()
                .filter(key -> !head.spools().containsKey(Long.parseLong(key.split("/", -1)[1])))
                .forEach(key -> bulk.record(key, null));
        bulk.drain();
    }

    @Override
    public Duration linger() {
        return Duration.ofMillis(50);
    }

    /** Documents show without a commit, and each commit leaves the cluster idle for a moment. */
    @Override
    public Duration commitInterval() {
        return Duration.ofSeconds(5);
    }

    @Override
    public void close() {
        bulk.close();
    }
}
