package dev.literatim.benchmarks;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** A change in any of the programs' JSON. An image that it lacks is not an object. */
record Event(String database, String table, boolean truncates, JsonNode before, JsonNode after) {
    private static final ObjectMapper JSON = new ObjectMapper(JsonFactory.builder()
                    .streamReadConstraints(StreamReadConstraints.builder()
                            .maxStringLength(Integer.MAX_VALUE)
                            .build())
                    .build())
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS);

    /** Those in a folder's files, in order. The stream must be closed. */
    static Stream<Event> in(Path folder) {
        return Stream.of(requireNonNull(
                        folder.toFile().listFiles(file -> file.getName().endsWith(".jsonl"))))
                .sorted()
                .flatMap(file -> lines(file.toPath()))
                .map(Event::of);
    }

    @SuppressWarnings("StreamResourceLeak") // flatMap closes it.
    private static Stream<String> lines(Path file) {
        try {
            return Files.lines(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Event of(String line) {
        try {
            JsonNode event = JSON.readTree(line);
            return event.has("op")
                    ? new Event(
                            event.at("/source/db").asText(),
                            event.at("/source/table").asText(),
                            event.path("op").asText().equals("t"),
                            event.path("before"),
                            event.path("after"))
                    : ofMaxwell(event);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Event ofMaxwell(JsonNode event) {
        String type = event.path("type").asText();
        JsonNode data = event.path("data");
        JsonNode before = type.equals("delete") ? data : MissingNode.getInstance();
        if (type.equals("update")) {
            before = data.<ObjectNode>deepCopy().setAll(event.withObjectProperty("old"));
        }
        JsonNode after = type.equals("update") || type.endsWith("insert") ? data : MissingNode.getInstance();
        return new Event(event.path("database").asText(), event.path("table").asText(), false, before, after);
    }
}
