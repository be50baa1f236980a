package dev.literatim.documents;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Damaged;
import dev.literatim.schema.Column;
import dev.literatim.schema.DataType;
import dev.literatim.text.JsonText;
import dev.literatim.text.JsonTree;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;

/** A JSON object whose members keep their own spelling, so that no number is ever rounded. */
public record Document(Map<String, String> members) {
    public static final String NULL = "null";

    /** What {@link #exactValues} gives for the document null. It is not JSON, so it equals no other value. */
    public static final String JSON_NULL = "JSON null";

    /** After a JSON column's name, the member that is true if its null is a document. Only a patch says false. */
    public static final String NULL_MARK = "__json_null";

    public static Document parse(String json) {
        Map<String, String> members = new LinkedHashMap<>();
        walk(json, members::put);
        return new Document(members);
    }

    /** The spellings of an array's items. */
    public static List<String> items(String json) {
        List<String> items = new ArrayList<>();
        walk(json, (name, item) -> items.add(item));
        return items;
    }

    private static void walk(String json, BiConsumer<String, String> visitor) {
        try (JsonParser parser = JsonTree.PARSERS.createParser(json.toCharArray())) {
            if (parser.nextToken() == null || !parser.currentToken().isStructStart()) {
                return;
            }
            for (JsonToken token = parser.nextValue(); !token.isStructEnd(); token = parser.nextValue()) {
                String name = Objects.requireNonNullElse(parser.currentName(), "");
                if (token.isStructStart() || token == JsonToken.VALUE_STRING) {
                    int start = (int) parser.currentTokenLocation().getCharOffset();
                    parser.skipChildren().finishToken();
                    visitor.accept(name, json.substring(start, (int)
                            parser.currentLocation().getCharOffset()));
                } else {
                    visitor.accept(name, parser.getText());
                }
            }
        } catch (IOException e) {
            throw new Damaged("text that is not JSON");
        }
    }

    /** A string without its quotes and escapes, and anything else as it is spelled. */
    public static String text(String spelled) {
        return spelled.startsWith("\"") && JsonTree.parse(spelled.getBytes(UTF_8)) instanceof JsonTree.Text text
                ? text.value()
                : spelled;
    }

    /** A member that is absent counts as null. */
    public String get(String name) {
        return members.getOrDefault(name, NULL);
    }

    public List<String> values(List<Column> columns) {
        return columns.stream().map(column -> get(column.name())).toList();
    }

    /** As {@link #values}, but it tells the document null from NULL. */
    public List<String> exactValues(List<Column> columns) {
        return columns.stream()
                .map(column -> holdsJsonNull(column) ? JSON_NULL : get(column.name()))
                .toList();
    }

    private boolean holdsJsonNull(Column column) {
        return column.type().base() == DataType.JSON
                && get(column.name()).equals(NULL)
                && get(column.name() + NULL_MARK).equals("true");
    }

    public boolean has(List<Column> columns) {
        return columns.stream().map(Column::name).allMatch(members::containsKey);
    }

    public Document with(Map<String, String> changed) {
        Map<String, String> merged = new LinkedHashMap<>(members);
        merged.putAll(changed);
        return new Document(merged);
    }

    public Document only(List<Column> columns) {
        Map<String, String> some = new LinkedHashMap<>();
        columns.forEach(column -> some.put(column.name(), get(column.name())));
        columns.stream().filter(this::holdsJsonNull).forEach(column -> some.put(column.name() + NULL_MARK, "true"));
        return new Document(some);
    }

    public byte[] bytes() {
        Bytes out = new Bytes().put('{');
        members.forEach((name, value) -> {
            if (!(value.equals("false") && name.endsWith(NULL_MARK))) {
                JsonText.putString(name, out.size() > 1 ? out.put(',') : out);
                out.put(':').putUtf8(value);
            }
        });
        return out.put('}').toArray();
    }

    @Override
    public String toString() {
        return new String(bytes(), UTF_8);
    }
}
