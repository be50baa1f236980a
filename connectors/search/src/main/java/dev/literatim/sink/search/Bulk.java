package dev.literatim.sink.search;

import com.fasterxml.jackson.databind.JsonNode;
import dev.literatim.bytes.Bytes;
import dev.literatim.connector.InFlight;
import dev.literatim.keyvalue.CommitRecord;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.RetriableException;
import dev.literatim.schema.TableName;
import dev.literatim.text.JsonText;
import java.net.HttpURLConnection;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Sends writes in requests of a capped size, a few at once. Until the next {@link #drain}, no two may be for the same
 * document.
 */
final class Bulk implements AutoCloseable {
    private static final int LARGEST_REQUEST = 4 << 20;
    private static final int AT_ONCE = 3;

    /** Someone else's edit raises a document's version by one, and must not outrank our next write. */
    private static final int VERSION_STEP = 16;

    /** An epoch can have a second writer, and the first removes some records after its last head. */
    private static final int GAP_AFTER_HEAD = 1 << 28;

    private static final Pattern CURRENT_VERSION = Pattern.compile("current version \\[(\\d+)]");
    private static final String PATH =
            "/_bulk?require_alias=true&filter_path=ingest_took,items.*.status,items.*.error,items.delete._index";

    private final Client client;
    private final Fence fence;
    private final boolean trustsPipelines;
    private final ExecutorService senders = Executors.newFixedThreadPool(AT_ONCE, work -> {
        Thread thread = new Thread(work, "Literatim bulk");
        thread.setDaemon(true);
        return thread;
    });
    private final InFlight sent = new InFlight();
    private final Bytes body = new Bytes();
    private List<Item> items = new ArrayList<>();
    private long version;

    private record Item(NamedIndex place, String id, int start, int end) {
        String label() {
            return "the document '" + id + "' of " + place.label();
        }
    }

    Bulk(Fence fence, boolean trustsPipelines) {
        this.fence = fence;
        this.trustsPipelines = trustsPipelines;
        client = fence.indexes().client();
        version = Math.max(
                        fence.firstVersion(),
                        fence.control().read(CommitRecord.KEY).version())
                + GAP_AFTER_HEAD;
    }

    /** Null deletes the document. */
    void add(NamedIndex place, String id, byte @Nullable [] document) {
        if (document != null && body.size() + (long) document.length > LARGEST_REQUEST) {
            send();
        }
        version += VERSION_STEP;
        if (version > fence.lastVersion()) {
            throw new RetriableException("The job starts a new epoch, having used up the versions of this one.", null);
        }
        int start = body.size();
        body.putUtf8(document == null ? "{\"delete\":{\"_index\":\"" : "{\"index\":{\"_index\":\"")
                .putUtf8(place.index())
                .put('~')
                .putDecimal(fence.epoch());
        JsonText.putString(id, body.putUtf8("\",\"_id\":"));
        // The same version again is a request that was sent twice, and passes.
        body.putUtf8(",\"version_type\":\"external_gte\",\"version\":")
                .putDecimal(version)
                .putUtf8("}}\n");
        if (document != null) {
            body.put(document).put('\n');
        }
        items.add(new Item(place, id, start, body.size()));
        if (body.size() >= LARGEST_REQUEST) {
            send();
        }
    }

    /** Writes one of the pipeline's records, in no order with the others until the next {@link #drain}. */
    void record(String key, byte @Nullable [] value) {
        add(
                new NamedIndex(fence.names().control(), "the pipeline's record", List.of()),
                key,
                value == null ? null : ControlIndex.document(key, value));
    }

    private void send() {
        if (!items.isEmpty()) {
            sent.await(AT_ONCE - 1);
            byte[] request = body.toArray();
            List<Item> within = items;
            sent.add(senders.submit(() ->
                    Refusal.withinTarget(onlyTable(within), () -> fence.guarded(() -> deliver(request, within)))));
            items = new ArrayList<>();
            body.clear();
        }
    }

    /** A document that is too large for the cluster travels alone, and the whole request is refused for it. */
    private static List<TableName> onlyTable(List<Item> within) {
        return within.size() == 1 ? within.get(0).place().tables() : List.of();
    }

    private void deliver(byte[] request, List<Item> within) {
        byte[] next = request;
        Backoff backoff = new Backoff();
        for (List<Item> open = within; ; ) {
            JsonNode answer = client.tree(
                    client.send("take documents", "POST", PATH + (trustsPipelines ? ",items.index.result" : ""), next));
            if (answer.has("ingest_took") && !trustsPipelines) {
                throw new RetriableException("An index has been given an ingest pipeline.", null);
            }
            JsonNode results = answer.path("items");
            if (results.size() != open.size()) {
                throw new RetriableException(
                        "The search cluster answered for " + results.size() + " of " + open.size() + " documents.",
                        null);
            }
            List<Item> again = new ArrayList<>();
            String reason = "";
            for (int i = 0; i < open.size(); i++) {
                JsonNode result = results.get(i).elements().next();
                if (result.path("status").asInt() == Client.BUSY) {
                    reason = Client.reason(result.path("error"));
                    again.add(open.get(i));
                } else {
                    Item item = open.get(i);
                    Refusal.withinTarget(item.place().tables(), () -> requireDone(item, result));
                }
            }
            if (again.isEmpty()) {
                return;
            }
            backoff.pause(reason);
            Bytes rest = new Bytes();
            again.forEach(item -> rest.put(request, item.start(), item.end() - item.start()));
            next = rest.toArray();
            open = again;
        }
    }

    private void requireDone(Item item, JsonNode result) {
        int status = result.path("status").asInt();
        if (result.has("error")) {
            String reason = Client.reason(result.path("error"));
            throw status == HttpURLConnection.HTTP_CONFLICT
                    ? outranked(item, reason)
                    : client.failure("take " + item.label(), status, reason);
        }
        // require_alias does not hold for a delete, which creates an index of that name instead.
        if (result.has("_index")
                && !result.path("_index").asText().equals(item.place().index())) {
            throw client.failure(
                    "delete " + item.label(),
                    HttpURLConnection.HTTP_NOT_FOUND,
                    "its index, or our alias of it, is gone");
        }
        if (result.path("result").asText().equals("noop")) {
            throw new Refusal("An ingest pipeline has dropped " + item.label()
                    + ".\nChange it so that it only adds fields, and run again.");
        }
    }

    private RuntimeException outranked(Item item, String reason) {
        fence.requireLatest();
        Matcher current = CURRENT_VERSION.matcher(reason);
        String message = "Something else has written " + item.label() + " with a higher version: " + reason + "\n";
        return current.find() && Long.parseLong(current.group(1)) <= fence.lastVersion()
                ? new RetriableException(message + "The job's next epoch outranks it.", null)
                : new Refusal(message + "Have the table copied again with `literatim recopy`.");
    }

    /** Returns once the cluster has made every write durable. */
    void drain() {
        send();
        sent.await(0);
    }

    @Override
    public void close() {
        senders.shutdownNow();
    }
}
