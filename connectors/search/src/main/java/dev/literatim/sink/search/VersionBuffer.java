package dev.literatim.sink.search;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.literatim.bytes.Cursor;
import dev.literatim.catalog.TableState;
import dev.literatim.documents.Document;
import dev.literatim.documents.DocumentChange;
import dev.literatim.encode.Operation;
import dev.literatim.history.NetVersions;
import dev.literatim.keyvalue.Histories;
import dev.literatim.mapping.Shaping;
import dev.literatim.schema.ShapedColumns;
import dev.literatim.schema.TableName;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Collects the log's changes to tables that have a history, and writes them as versions. */
final class VersionBuffer implements Histories.Versions {
    private static final int MOST_BYTES = 4 << 20;
    private static final int OVERHEAD_BYTES = 250;

    private final Places places;
    private final Lookup lookup;
    private final Bulk bulk;
    private final WriteMarkers marks;
    private final VersionDocuments documents;
    private final Map<TableName, NetVersions<String, byte[]>> histories = new LinkedHashMap<>();
    private long bytes;

    VersionBuffer(Places places, Lookup lookup, Bulk bulk, WriteMarkers marks, VersionDocuments documents) {
        this.places = places;
        this.lookup = lookup;
        this.bulk = bulk;
        this.marks = marks;
        this.documents = documents;
    }

    @Override
    public void add(TableState table, Cursor changes, long time) {
        boolean soft = ShapedColumns.keepsDeleted(table.table());
        while (changes.hasMore()) {
            NetVersions<String, byte[]> versions =
                    histories.computeIfAbsent(Shaping.historyOf(table.name()), unused -> new NetVersions<>());
            DocumentChange change = DocumentChange.read(changes);
            versions.end(change.id(), time);
            if (change.operation() != Operation.DELETE && !soft) {
                versions.begin(change.id(), change.after(), time);
            } else if (change.operation() != Operation.DELETE && SharedDocuments.isLive(change.afterwards())) {
                versions.begin(
                        change.id(),
                        change.afterwards()
                                .only(VersionDocuments.columnsOf(table.table()))
                                .bytes(),
                        time);
            }
            bytes += change.after().length + OVERHEAD_BYTES;
            if (bytes >= MOST_BYTES) {
                flush();
            }
        }
    }

    /** Hands every version to the bulk, which may still be writing afterwards. */
    void flush() {
        if (!histories.isEmpty()) {
            marks.writing();
            histories.forEach((name, versions) -> write(places.inService(name).orElseThrow(), versions));
            histories.clear();
            bytes = 0;
        }
    }

    private void write(NamedIndex place, NetVersions<String, byte[]> versions) {
        bulk.drain();
        List<String> ids = List.copyOf(versions.endings().keySet());
        Set<String> ended = new HashSet<>();
        for (int from = 0; from < ids.size(); from += Lookup.AT_ONCE) {
            lookup.byId(place, ids.subList(from, Math.min(ids.size(), from + Lookup.AT_ONCE)))
                    .forEach((id, open) -> {
                        documents.close(
                                place,
                                id,
                                open,
                                requireNonNull(versions.endings().get(id)));
                        ended.add(id);
                    });
        }
        versions.closed().forEach(version -> put(place, version));
        bulk.drain();
        for (NetVersions.Version<String, byte[]> version : versions.open()) {
            put(place, version);
            ended.remove(version.key());
        }
        ended.forEach(id -> bulk.add(place, id, null));
        lookup.written(place);
    }

    private void put(NamedIndex place, NetVersions.Version<String, byte[]> version) {
        documents.put(
                place, version.key(), Document.parse(new String(version.row(), UTF_8)), version.from(), version.to());
    }
}
