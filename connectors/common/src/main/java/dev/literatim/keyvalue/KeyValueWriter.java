package dev.literatim.keyvalue;

import static java.util.Objects.requireNonNull;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.CatalogChange;
import dev.literatim.catalog.Chunk;
import dev.literatim.catalog.Progress;
import dev.literatim.catalog.StateJson;
import dev.literatim.catalog.TableState;
import dev.literatim.change.BatchHeader;
import dev.literatim.change.Segment;
import dev.literatim.encode.Format;
import dev.literatim.engine.SchemaChange;
import dev.literatim.engine.SpoolStore;
import dev.literatim.engine.TargetWriter;
import dev.literatim.mapping.MappedCatalog;
import dev.literatim.schema.Collator;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Writes chunks and log to a data writer. A change to the catalog takes two commits: the first records it, and the
 * second its effects.
 */
final class KeyValueWriter implements TargetWriter, SpoolStore {

    private final KeyValueStore store;
    private final MappedCatalog mapped;
    private final Format format;
    private final Collator collator;
    private final Catalog catalog;
    private final DataWriter dataWriter;
    private final Histories histories;
    private final Map<Long, Long> spools;

    private final Map<String, byte @Nullable []> records = new LinkedHashMap<>();
    private CommitRecord head;

    KeyValueWriter(KeyValueTarget target, long epoch, Collator collator) {
        this.collator = collator;
        format = target.format();
        store = target.openStore();
        try {
            mapped = new MappedCatalog(target.mapping());
            head = SetAsideChange.headOf(store);
            spools = new TreeMap<>(head.spools());
            catalog = mapped.of(
                    head.progress() == null ? null : head.catalog(store).stateAt(head.progress()));
            histories = new Histories(target, store, head);
            dataWriter = target.openDataWriter(store, epoch, catalog, collator);
        } catch (RuntimeException e) {
            store.close();
            throw e;
        }
    }

    @Override
    public void apply(List<Segment> segments) {
        for (Segment segment : segments) {
            TableState table = catalog.get(segment.table());
            histories.add(table, segment, dataWriter.versions());
            dataWriter.apply(table, segment.changes());
        }
    }

    @Override
    public Optional<SnapshotLoader> snapshotLoader() {
        return Optional.of(this::load);
    }

    private @Nullable Progress load(BatchHeader.SnapshotBatch snapshotBatch, Cursor rows) {
        Chunk chunk = snapshotBatch.chunk();
        if (spools.containsKey(chunk.copy())) {
            dataWriter.load(catalog.get(snapshotBatch.table().id()), rows);
            records.put(RecordKeys.chunks(chunk.copy()) + chunk.number(), StateJson.write(chunk));
        }
        return head.progress();
    }

    @Override
    public void commit(Progress progress) {
        record(progress, null);
    }

    @Override
    public void commit(Progress progress, SchemaChange change) {
        record(progress, change.edits());
        finish();
    }

    private void record(Progress progress, @Nullable CatalogChange unfinished) {
        commit(new CommitRecord(
                StateJson.VERSION,
                progress,
                head.scope(),
                new TreeMap<>(spools),
                unfinished,
                head.changes(),
                histories.clock()));
    }

    private void commit(CommitRecord next) {
        dataWriter.commit(records, next);
        records.clear();
        head = next;
    }

    void finish() {
        CatalogChange change = requireNonNull(head.unfinished());
        SchemaChange seen = new SchemaChange(change, this, format, collator).mappedBy(mapped);
        catalog.apply(seen.edits());
        dataWriter.take(head, seen, histories);
        histories.taken(change, head.changes() + 1, records);
        change.removed().forEach(id -> records.put(RecordKeys.TABLES + id, null));
        change.changed().forEach(table -> records.put(RecordKeys.TABLES + table.id(), StateJson.write(table)));
        commit(new CommitRecord(
                StateJson.VERSION,
                head.progress(),
                change.scope() == null ? head.scope() : change.scope(),
                new TreeMap<>(spools),
                null,
                head.changes() + 1,
                histories.clock()));
    }

    @Override
    public SpoolStore spools() {
        return this;
    }

    @Override
    public void begin(long copy) {
        spools.put(copy, 0L);
    }

    @Override
    public void append(long copy, Bytes run) {
        dataWriter.spool(copy, spools.merge(copy, 1L, Long::sum), run.toArray());
    }

    @Override
    public void read(long copy, Consumer<Cursor> runs) {
        dataWriter.replay(copy, requireNonNull(spools.get(copy)), part -> runs.accept(new Cursor(part)));
    }

    @Override
    public void discard(long copy) {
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
        try (store;
                collator) {
            dataWriter.close();
        }
    }
}
