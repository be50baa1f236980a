package dev.literatim.sink.json;

import dev.literatim.catalog.StateJson;
import dev.literatim.connector.CommandInbox;
import dev.literatim.connector.ControlRecord;
import dev.literatim.schema.TableName;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Requests and control records, each in a file of its own. */
record JsonCommandInbox(StateFolder records) implements CommandInbox {
    private static final String REQUESTS = "requests/";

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
}
