package dev.literatim.events;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.literatim.text.JsonTree;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Takes a JSON object apart and puts it together again. Each value stays the very text that it was. */
final class Members {
    private Members() {}

    /** A new map in the members' order, which is empty if the text is not an object. */
    static Map<String, String> of(@Nullable String json) {
        Map<String, String> members = new LinkedHashMap<>();
        if (json == null) {
            return members;
        }
        try (JsonParser parser = JsonTree.PARSERS.createParser(json.toCharArray())) {
            if (parser.nextToken() == JsonToken.START_OBJECT) {
                for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
                    parser.nextToken();
                    members.put(name, value(json, parser));
                }
            }
        } catch (IOException e) {
            members.clear();
        }
        return members;
    }

    /** The items of an array that {@link #of} has given. Any other value has none. */
    static List<String> items(String json) {
        List<String> items = new ArrayList<>();
        try (JsonParser parser = JsonTree.PARSERS.createParser(json.toCharArray())) {
            if (parser.nextToken() == JsonToken.START_ARRAY) {
                while (parser.nextToken() != JsonToken.END_ARRAY) {
                    items.add(value(json, parser));
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return items;
    }

    private static String value(String json, JsonParser parser) throws IOException {
        int start = (int) parser.currentTokenLocation().getCharOffset();
        parser.skipChildren().finishToken();
        return json.substring(start, (int) parser.currentLocation().getCharOffset());
    }

    static String print(Map<String, String> members) {
        return members.entrySet().stream()
                .map(member -> Events.quoted(member.getKey()) + ":" + member.getValue())
                .collect(joining(",", "{", "}"));
    }
}
