package dev.literatim.sink.json;

import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.Chunk;
import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.Progress;
import dev.literatim.catalog.TableState;
import dev.literatim.connector.CommandInbox;
import dev.literatim.connector.Lease;
import dev.literatim.connector.StateStore;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads a pipeline's record from its files. */
final class JsonStateStore implements StateStore {

    private final StateFolder records;
    private final JobLock running;

    JsonStateStore(StateFolder records) {
        this.records = records;
        running = new JobLock(records);
    }

    @Override
    public Lease lease() {
        return new JsonLease(records, running);
    }

    @Override
    public CommandInbox inbox() {
        return new JsonCommandInbox(records);
    }

    @Override
    public @Nullable Progress progress() {
        return records.io(records::head).progress();
    }

    @Override
    public @Nullable PipelineState state() {
        return progress() == null
                ? null
                : records.locked(() -> Optional.ofNullable(records.state(records.head())))
                        .orElse(null);
    }

    @Override
    public List<TableState> copyingAfter(long copy) {
        return Catalog.of(state()).copyingAfter(copy);
    }

    @Override
    public List<Chunk> chunks(long copy) {
        return records.locked(() -> records.chunks(copy)).stream()
                .map(StateFolder.DoneChunk::chunk)
                .toList();
    }

    @Override
    public void loaded(TableState table) {}

    @Override
    public void close() {
        running.close();
    }
}
