package dev.literatim.sink.json;

import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.Chunk;
import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.Progress;
import dev.literatim.catalog.StateJson;
import dev.literatim.catalog.TableState;
import dev.literatim.delivery.ControlRecord;
import dev.literatim.delivery.StateStore;
import dev.literatim.delivery.Target;
import dev.literatim.schema.TableName;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads a pipeline's record from its files. */
final class JsonStateStore implements StateStore {
    private static final String REQUESTS = "requests/";

    private final StateFolder records;

    JsonStateStore(StateFolder records) {
        this.records = records;
    }

    @Override
    public Takeover takeOver(String owner, boolean heldBefore) {
        return records.locked(() -> {
            CommitFile seen = records.head();
            if (heldBefore && seen.epoch() > 0 && !seen.owner().equals(owner)) {
                throw new Target.Fenced(records.pipeline());
            }
            CommitFile head = seen.takenOverBy(owner);
            records.commit(head);
            sweep(head);
            return new Takeover(head.epoch(), records.state(head));
        });
    }

    /** Removes what earlier attempts wrote and never committed. */
    private void sweep(CommitFile head) throws IOException {
        for (Path path : records.list("")) {
            String name = path.getFileName().toString();
            if (name.endsWith(".part")
                    || (name.startsWith("catalog-") && !name.equals(StateFolder.catalog(head.catalog())))) {
                Files.delete(path);
            } else if (name.startsWith("copy-")
                    && !head.spools().containsKey(Long.parseLong(name.substring("copy-".length())))) {
                records.deleteCopy(Long.parseLong(name.substring("copy-".length())));
            }
        }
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
    public List<Request> requestsAfter(long number) {
        return records.io(() -> records.readAll(REQUESTS, Request.class)).stream()
                .filter(request -> request.number() > number)
                .sorted(Comparator.comparingLong(Request::number))
                .toList();
    }

    @Override
    public void requestCopy(TableName table) {
        records.locked(() -> {
            Request request = new Request(requestsAfter(0).size() + 1L, table);
            Files.createDirectories(records.file(REQUESTS));
            records.write(REQUESTS + request.number() + ".json", request);
            return request;
        });
    }

    @Override
    public <T extends ControlRecord> Optional<T> note(Class<T> kind) {
        Path file = records.file(fileOf(kind));
        return records.io(() ->
                Files.exists(file) ? Optional.of(StateJson.read(Files.readAllBytes(file), kind)) : Optional.empty());
    }

    @Override
    public void leave(ControlRecord note) {
        records.locked(() -> {
            records.write(fileOf(note.getClass()), note);
            return note;
        });
    }

    @Override
    public void erase(Class<? extends ControlRecord> kind) {
        records.locked(() -> Files.deleteIfExists(records.file(fileOf(kind))));
    }

    private static String fileOf(Class<? extends ControlRecord> kind) {
        return "note-" + ControlRecord.nameOf(kind) + ".json";
    }

    @Override
    public void close() {}
}
