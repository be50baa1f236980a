package dev.literatim.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.util.JsonRecyclerPools;
import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Damaged;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/** A JSON document taken apart, for the rare paths that must edit or rebuild one. Numbers stay text. */
public sealed interface JsonTree {
    /**
     * The usual pool is kept in each thread, where it would pin a cancelled job's classes to a cluster's own threads.
     */
    JsonFactory PARSERS = JsonFactory.builder()
            .recyclerPool(JsonRecyclerPools.newConcurrentDequePool())
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(Integer.MAX_VALUE)
                    .maxNameLength(Integer.MAX_VALUE)
                    .build())
            .build();

    /** MySQL keeps members sorted by the length of their names in bytes, and then by those bytes. */
    Comparator<String> MEMBER_ORDER = Comparator.comparing(
            name -> name.getBytes(UTF_8),
            Comparator.<byte[]>comparingInt(bytes -> bytes.length).thenComparing(Arrays::compareUnsigned));

    /** Appends the text that MySQL prints. */
    void print(Bytes out);

    record Members(SortedMap<String, JsonTree> members) implements JsonTree {
        @Override
        public void print(Bytes out) {
            String separator = "";
            out.put('{');
            for (var member : members.entrySet()) {
                JsonText.putString(member.getKey(), out.putUtf8(separator));
                member.getValue().print(out.putUtf8(": "));
                separator = ", ";
            }
            out.put('}');
        }
    }

    record Items(List<JsonTree> items) implements JsonTree {
        @Override
        public void print(Bytes out) {
            out.put('[');
            for (int i = 0; i < items.size(); i++) {
                items.get(i).print(i == 0 ? out : out.putUtf8(", "));
            }
            out.put(']');
        }
    }

    record Text(String value) implements JsonTree {
        @Override
        public void print(Bytes out) {
            JsonText.putString(value, out);
        }
    }

    /** A number, {@code true}, {@code false} or {@code null}. */
    record Literal(String spelling) implements JsonTree {
        @Override
        public void print(Bytes out) {
            out.putUtf8(spelling);
        }
    }

    /** A value with one of the {@link JsonTypes}. */
    record Typed(String type, JsonTree printed) implements JsonTree {
        @Override
        public void print(Bytes out) {
            printed.print(out);
        }
    }

    static JsonTree parse(byte[] utf8) {
        try (JsonParser parser = PARSERS.createParser(utf8)) {
            if (parser.nextToken() == null) {
                throw new Damaged("empty JSON text");
            }
            return read(parser);
        } catch (IOException e) {
            throw new Damaged("text that is not JSON");
        }
    }

    private static JsonTree read(JsonParser parser) throws IOException {
        if (parser.hasToken(JsonToken.START_OBJECT)) {
            SortedMap<String, JsonTree> members = new TreeMap<>(MEMBER_ORDER);
            for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
                parser.nextToken();
                members.put(name, read(parser));
            }
            return new Members(members);
        }
        if (parser.hasToken(JsonToken.START_ARRAY)) {
            List<JsonTree> items = new ArrayList<>();
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                items.add(read(parser));
            }
            return new Items(items);
        }
        return parser.hasToken(JsonToken.VALUE_STRING) ? new Text(parser.getText()) : new Literal(parser.getText());
    }
}
