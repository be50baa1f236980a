package dev.literatim.keyvalue;

import dev.literatim.catalog.Progress;
import dev.literatim.catalog.StateJson;
import dev.literatim.connector.CommandInbox;
import dev.literatim.connector.ControlRecord;
import dev.literatim.schema.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Requests and control records, each under a key of its own. */
final class KeyValueCommandInbox implements CommandInbox {
    private final KeyValueStore store;

    /** The number of this inbox's last request, which spares the next a read of all that are waiting. */
    private long requested;

    KeyValueCommandInbox(KeyValueStore store) {
        this.store = store;
    }

    @Override
    public List<Request> requestsAfter(long number) {
        List<Request> requests = new ArrayList<>();
        while (true) {
            Optional<Request> next = store.get(RecordKeys.REQUESTS + (number + requests.size() + 1), Request.class);
            if (next.isEmpty()) {
                return requests;
            }
            requests.add(next.get());
        }
    }

    @Override
    public void requestCopy(TableName table) {
        Progress progress = CommitRecord.of(store).progress();
        long taken = Math.max(requested, progress == null ? 0 : progress.lastRequest());
        long number = taken + requestsAfter(taken).size() + 1;
        store.put(RecordKeys.REQUESTS + number, StateJson.write(new Request(number, table)));
        requested = number;
    }

    @Override
    public <T extends ControlRecord> Optional<T> note(Class<T> kind) {
        return store.get(RecordKeys.note(kind), kind);
    }

    @Override
    public void leave(ControlRecord note) {
        store.put(RecordKeys.note(note.getClass()), StateJson.write(note));
    }

    @Override
    public void erase(Class<? extends ControlRecord> kind) {
        store.put(RecordKeys.note(kind), null);
    }
}
