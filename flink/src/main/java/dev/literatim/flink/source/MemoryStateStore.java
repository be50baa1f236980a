package dev.literatim.flink.source;

import static java.util.Objects.requireNonNull;

import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.Chunk;
import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.Progress;
import dev.literatim.catalog.TableState;
import dev.literatim.change.BatchHeader;
import dev.literatim.connector.CommandInbox;
import dev.literatim.connector.ControlRecord;
import dev.literatim.connector.Lease;
import dev.literatim.connector.StateStore;
import dev.literatim.schema.Collator;
import dev.literatim.schema.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The record of a pipeline that has no target, and lives in Flink's checkpoints. Whatever has been emitted counts as
 * delivered.
 */
final class MemoryStateStore implements StateStore, Lease, CommandInbox {
    private final Catalog catalog;
    private final List<Request> requests = new ArrayList<>();
    private final Map<Long, TreeMap<Integer, Chunk>> chunks = new HashMap<>();
    private @Nullable Progress progress;

    /** If the checkpoint has no record of chunks, every copy that it cut off begins again. */
    MemoryStateStore(@Nullable PipelineState restored, @Nullable List<Chunk> restoredChunks) {
        catalog = Catalog.of(restored);
        progress = restored == null ? null : restored.progress();
        if (restoredChunks == null) {
            copyingAfter(0).forEach(table -> requestCopy(table.name()));
        } else {
            restoredChunks.forEach(this::record);
        }
    }

    private void record(Chunk chunk) {
        chunks.computeIfAbsent(chunk.copy(), unused -> new TreeMap<>()).put(chunk.number(), chunk);
    }

    synchronized List<Chunk> allChunks() {
        return chunks.values().stream().flatMap(copy -> copy.values().stream()).toList();
    }

    synchronized void emitted(BatchHeader header) {
        if (header instanceof BatchHeader.SnapshotBatch snapshotBatch) {
            record(snapshotBatch.chunk());
        } else if (header instanceof BatchHeader.LogBatch logBatch && logBatch.progress() != null) {
            progress = logBatch.progress();
            if (logBatch.change() != null) {
                catalog.apply(logBatch.change());
                chunks.keySet()
                        .retainAll(
                                copyingAfter(0).stream().map(TableState::copy).collect(Collectors.toSet()));
            }
        }
    }

    @Override
    public Takeover takeOver(String owner, boolean heldBefore, Collator collator) {
        return new Takeover(1, state());
    }

    @Override
    public Lease lease() {
        return this;
    }

    @Override
    public CommandInbox inbox() {
        return this;
    }

    @Override
    public synchronized @Nullable Progress progress() {
        return progress;
    }

    @Override
    public synchronized @Nullable PipelineState state() {
        return progress == null ? null : catalog.stateAt(progress);
    }

    @Override
    public synchronized List<TableState> copyingAfter(long copy) {
        return catalog.copyingAfter(copy);
    }

    @Override
    public synchronized List<Chunk> chunks(long copy) {
        return List.copyOf(chunks.getOrDefault(copy, new TreeMap<>()).values());
    }

    @Override
    public synchronized List<Request> requestsAfter(long number) {
        return requests.stream().filter(request -> request.number() > number).toList();
    }

    @Override
    public synchronized void requestCopy(TableName table) {
        requests.add(new Request(requireNonNull(progress).lastRequest() + requests.size() + 1, table));
    }

    @Override
    public <T extends ControlRecord> Optional<T> note(Class<T> kind) {
        return Optional.empty();
    }

    /** No other command can read a note here. */
    @Override
    public void leave(ControlRecord note) {}

    @Override
    public void erase(Class<? extends ControlRecord> kind) {}

    @Override
    public void loaded(TableState table) {}

    @Override
    public void close() {}
}
