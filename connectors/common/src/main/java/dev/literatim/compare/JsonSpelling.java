package dev.literatim.compare;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import dev.literatim.text.JsonTree;
import java.io.IOException;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;

/**
 * A JSON document with its members in order, and one way to write each number and string.
 *
 * @param nul what takes the place of a NUL character
 * @param ordered the text is as MySQL or jsonb prints it, so only escapes and fractions can be out of the common form
 */
public record JsonSpelling(String nul, boolean ordered) implements Spelling {
    // Older servers break the lines of a binary string's base64.
    private static final JsonFactory PARSERS = JsonTree.PARSERS
            .rebuild()
            .enable(JsonReadFeature.ALLOW_UNESCAPED_CONTROL_CHARS)
            .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
            .build();

    @Override
    public byte[] of(byte[] text) {
        if (ordered && isPlain(text)) {
            return text;
        }
        try (JsonParser parser = PARSERS.createParser(new String(text, UTF_8))) {
            String value = parser.nextToken() == null ? "" : value(parser);
            return parser.nextToken() == null ? value.getBytes(UTF_8) : text;
        } catch (IOException e) {
            return text;
        }
    }

    private static boolean isPlain(byte[] text) {
        boolean inString = false;
        for (int i = 0; i < text.length; i++) {
            byte b = text[i];
            inString ^= b == '"';
            if (b == '\\'
                    || (!inString
                            && (b == '.'
                                    || (b == 'e' && i > 0 && text[i - 1] <= '9')
                                    || (b == '0' && i > 0 && text[i - 1] == '-')))) {
                return false;
            }
        }
        return true;
    }

    private String value(JsonParser parser) throws IOException {
        if (parser.hasToken(JsonToken.START_OBJECT)) {
            Map<String, String> members = new TreeMap<>(JsonTree.MEMBER_ORDER);
            for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
                parser.nextToken();
                members.put(name.replace("\0", nul), value(parser));
            }
            StringJoiner object = new StringJoiner(", ", "{", "}");
            members.forEach((name, value) -> object.add(quoted(name) + ": " + value));
            return object.toString();
        }
        if (parser.hasToken(JsonToken.START_ARRAY)) {
            StringJoiner array = new StringJoiner(", ", "[", "]");
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                array.add(value(parser));
            }
            return array.toString();
        }
        if (parser.currentToken().isNumeric()) {
            return parser.getDecimalValue().stripTrailingZeros().toPlainString();
        }
        return parser.hasToken(JsonToken.VALUE_STRING) ? quoted(parser.getText()) : parser.getText();
    }

    private String quoted(String text) {
        return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"").replace("\0", nul) + '"';
    }
}
