package dev.literatim.sink.search;

import com.fasterxml.jackson.databind.JsonNode;
import dev.literatim.catalog.StateJson;
import dev.literatim.documents.Document;
import dev.literatim.keyvalue.CommitRecord;
import dev.literatim.keyvalue.KeyValueStore;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.RetriableException;
import java.net.HttpURLConnection;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A pipeline's records, as the documents of an index of their own. It owns the client. */
final class ControlIndex implements KeyValueStore {
    /** What a message calls its contents. */
    static final String LABEL = "the pipeline's records";

    private static final Map<String, Object> MAPPINGS =
            Map.of("dynamic", false, "properties", Map.of("key", Map.of("type", "keyword")));

    private final Client client;
    private final Reads reads;
    private final Names names;
    private final String index;
    private final Map<String, List<byte[]>> listed = new HashMap<>();
    private long listedAt;

    /** A record with the version that its last writer gave it. */
    record Versioned(long version, Optional<String> base64) {
        Optional<byte[]> value() {
            return base64.map(Base64.getDecoder()::decode);
        }
    }

    ControlIndex(Client client, Names names) {
        this.client = client;
        this.names = names;
        reads = new Reads(client);
        index = names.control();
    }

    Names names() {
        return names;
    }

    Indexes indexes() {
        return new Indexes(client);
    }

    Reads reads() {
        return reads;
    }

    /** Creates the index, or puts its settings right. */
    void prepare() {
        if (indexes().find(index).isEmpty()) {
            indexes().create(index, Map.of("settings", Indexes.small(), "mappings", MAPPINGS));
            indexes().describe(index).hazards().stream().findFirst().ifPresent(hazard -> {
                indexes().change(List.of(Indexes.delete(index)));
                throw new Refusal(hazard.refusalOfNewIndex(LABEL));
            });
        }
        IndexState state = indexes().describe(index);
        if (!state.mappings().at("/properties/key/type").asText().equals("keyword")) {
            throw new Refusal(
                    "The index " + index
                            + " was not made by Literatim, and its records cannot be searched.\nDelete it, and run with --overwrite.");
        }
        if (needsMending(state)) {
            indexes().set(index, UnsafeSetting.SAFE);
        }
    }

    static boolean needsMending(IndexState control) {
        return control.hazards().stream().anyMatch(hazard -> hazard.kind() != UnsafeSetting.Kind.STATIC);
    }

    Refusal damaged() {
        return new Refusal(
                        "The index " + index
                                + " has lost some of its records.\nDelete it, and run with --overwrite to copy every table again.")
                .aboutPipeline();
    }

    static byte[] document(String key, byte[] value) {
        return StateJson.write(Map.of("key", key, "value", value));
    }

    private static String endpoint(String key) {
        return "/_doc/" + Client.escaped(key);
    }

    Versioned read(String key) {
        try {
            JsonNode found = client.call("give the pipeline's record", "GET", reads.byId(index, endpoint(key)), null);
            if (!found.at("/_source/value").isTextual()) {
                throw damaged();
            }
            return new Versioned(
                    found.path("_version").asLong(),
                    Optional.of(found.at("/_source/value").asText()));
        } catch (Client.Rejected e) {
            if (e.status == HttpURLConnection.HTTP_NOT_FOUND) {
                return new Versioned(0, Optional.empty());
            }
            throw e;
        }
    }

    /** Does nothing if the record has this version already, or a later one. */
    void raise(String key, long version, byte[] value) {
        succeeds(() -> write(key, "&version_type=external&version=" + version, value), HttpURLConnection.HTTP_CONFLICT);
    }

    private void write(String key, String parameters, byte[] value) {
        Runnable request = () -> client.send(
                "take the pipeline's record",
                "PUT",
                "/" + Client.escaped(names.records()) + endpoint(key) + "?require_alias=true" + parameters,
                document(key, value));
        if (!succeeds(request, HttpURLConnection.HTTP_NOT_FOUND)
                && !succeeds(
                        () -> {
                            indexes().change(List.of(Indexes.add(index, names.records())));
                            request.run();
                        },
                        HttpURLConnection.HTTP_NOT_FOUND)) {
            throw new RetriableException("The index " + index + " has been deleted.", null);
        }
    }

    /** False if the request is rejected with that status. */
    private static boolean succeeds(Runnable request, int status) {
        try {
            request.run();
            return true;
        } catch (Client.Rejected e) {
            if (e.status != status) {
                throw e;
            }
            return false;
        }
    }

    @Override
    public Optional<byte[]> get(String key) {
        return read(key).value();
    }

    @Override
    public List<byte[]> list(String prefix) {
        // Listed records count only once a head follows them, and a search costs far more than a look at that.
        long head = read(CommitRecord.KEY).version();
        if (head != listedAt) {
            listed.clear();
            listedAt = head;
        }
        return head == 0 ? List.of() : listed.computeIfAbsent(prefix, this::search);
    }

    private List<byte[]> search(String prefix) {
        List<byte[]> values = new ArrayList<>();
        search(
                prefix,
                true,
                page -> page.values()
                        .forEach(record -> values.add(Base64.getDecoder().decode(Document.text(record.get("value"))))));
        return values;
    }

    List<String> keys(String prefix) {
        List<String> keys = new ArrayList<>();
        search(prefix, false, page -> keys.addAll(page.keySet()));
        return keys;
    }

    private void search(String prefix, boolean values, Consumer<Map<String, Document>> pages) {
        reads.refresh(index);
        reads.each(
                index,
                Map.of(
                        "_source",
                        values,
                        "query",
                        Map.of("range", Map.of("key", Map.of("gte", prefix, "lt", prefix + "~")))),
                pages);
    }

    @Override
    public void put(String key, byte @Nullable [] value) {
        if (value == null) {
            succeeds(
                    () -> client.call("remove a record", "DELETE", "/" + Client.escaped(index) + endpoint(key), null),
                    HttpURLConnection.HTTP_NOT_FOUND);
        } else {
            write(key, "", value);
        }
    }

    @Override
    public void close() {
        client.close();
    }
}
