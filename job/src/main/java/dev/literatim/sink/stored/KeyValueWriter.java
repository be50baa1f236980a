package dev.literatim.sink.stored;

import static java.util.Objects.requireNonNull;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.CatalogChange;
import dev.literatim.catalog.Chunk;
import dev.literatim.catalog.Progress;
import dev.literatim.catalog.SchemaOperation;
import dev.literatim.catalog.StateJson;
import dev.literatim.catalog.TableState;
import dev.literatim.change.BatchHeader;
import dev.literatim.change.Segment;
import dev.literatim.delivery.LogWriter;
import dev.literatim.mapping.MappedCatalog;
import dev.literatim.position.Position;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Writes chunks and log to a data writer. A change to the catalog takes two commits: the first records it, and the
 * second its effects.
 */
final class KeyValueWriter implements LogWriter {
    private static final int PART = 512 << 10;

    private final KeyValueStore store;
    private final MappedCatalog mapped;
    private final Catalog catalog;
    private final DataWriter dataWriter;
    private final Map<Long, Long> spools;
    private final Map<Long, Bytes> unspooled = new HashMap<>();
    private final Map<String, byte @Nullable []> records = new LinkedHashMap<>();
    private CommitRecord head;

    KeyValueWriter(KeyValueTarget target, long epoch) {
        store = target.openStore();
        try {
            mapped = new MappedCatalog(target.mapping());
            head = CommitRecord.of(store);
            spools = new TreeMap<>(head.spools());
            catalog = mapped.of(
                    head.progress() == null ? null : head.catalog(store).stateAt(head.progress()));
            dataWriter = target.openDataWriter(store, epoch, catalog);
        } catch (RuntimeException e) {
            store.close();
            throw e;
        }
    }

    @Override
    public void write(Cursor segments) {
        while (segments.hasMore()) {
            Segment segment = Segment.read(segments);
            if (segment.copy() == 0) {
                dataWriter.apply(catalog.get(segment.table()), segment.changes());
            } else {
                segment.write(unspooled.computeIfAbsent(segment.copy(), unused -> new Bytes()));
            }
        }
        if (unspooled.values().stream().mapToLong(Bytes::size).sum() >= PART) {
            spool();
        }
    }

    private void spool() {
        unspooled.forEach(
                (copy, segments) -> dataWriter.spool(copy, spools.merge(copy, 1L, Long::sum), segments.toArray()));
        unspooled.clear();
    }

    @Override
    public @Nullable Progress load(BatchHeader.SnapshotBatch snapshotBatch, Cursor rows) {
        Chunk chunk = snapshotBatch.chunk();
        if (spools.containsKey(chunk.copy())) {
            dataWriter.load(catalog.get(snapshotBatch.table().id()), rows);
            records.put(RecordKeys.chunks(chunk.copy()) + chunk.number(), StateJson.write(chunk));
        }
        return head.progress();
    }

    @Override
    public void commit(Progress progress, @Nullable CatalogChange change) {
        spool();
        commit(new CommitRecord(
                StateJson.VERSION, progress, head.scope(), new TreeMap<>(spools), change, head.changes()));
        if (change != null) {
            finish();
        }
    }

    private void commit(CommitRecord next) {
        dataWriter.commit(records, next);
        records.clear();
        head = next;
    }

    void finish() {
        CatalogChange change = requireNonNull(head.unfinished());
        CatalogChange seen = mapped.of(change);
        catalog.apply(seen);
        dataWriter.take(head, seen, this::replay);
        for (SchemaOperation operation : change.operations()) {
            if (operation instanceof SchemaOperation.BeginCopy begin) {
                spools.put(begin.copy(), 0L);
            } else if (operation instanceof SchemaOperation.AbandonCopy abandon) {
                forget(abandon.copy());
            } else if (operation instanceof SchemaOperation.FinishCopy finish) {
                forget(finish.copy());
            }
        }
        change.removed().forEach(id -> records.put(RecordKeys.TABLES + id, null));
        change.changed().forEach(table -> records.put(RecordKeys.TABLES + table.id(), StateJson.write(table)));
        commit(new CommitRecord(
                StateJson.VERSION,
                head.progress(),
                change.scope() == null ? head.scope() : change.scope(),
                new TreeMap<>(spools),
                null,
                head.changes() + 1));
    }

    private void replay(SchemaOperation.FinishCopy operation) {
        Position snapshot = operation.snapshot();
        Map<Long, TableState> tables =
                operation.tables().stream().collect(Collectors.toMap(TableState::id, table -> table));
        dataWriter.replay(operation.copy(), requireNonNull(spools.get(operation.copy())), part -> {
            for (Cursor segments = new Cursor(part); segments.hasMore(); ) {
                Segment segment = Segment.read(segments);
                if (!segment.heldBy(snapshot)) {
                    dataWriter.apply(requireNonNull(tables.get(segment.table())), segment.changes());
                }
            }
        });
    }

    private void forget(long copy) {
        spools.remove(copy);
        store.list(RecordKeys.chunks(copy), Chunk.class)
                .forEach(chunk -> records.put(RecordKeys.chunks(copy) + chunk.number(), null));
    }

    @Override
    public Duration linger() {
        return dataWriter.linger();
    }

    @Override
    public Duration commitInterval() {
        return dataWriter.commitInterval();
    }

    @Override
    public void close() {
        try (store) {
            dataWriter.close();
        }
    }
}
