package dev.literatim.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.literatim.bytes.Damaged;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The paths in partial JSON updates: member names and array indexes, without wildcards. */
final class JsonPath {
    private static final Pattern LEG = Pattern.compile(
            "\\G(?:\\.(\"(?:[^\"\\\\]++|\\\\.)*+\")|\\.([^.\\[\"]+)|\\[(\\d{1,9})]|\\[last(?:-(\\d{1,9}))?])");

    sealed interface Leg {}

    record Member(String name) implements Leg {}

    record Item(int index, boolean fromEnd) implements Leg {
        int in(JsonTree.Items array) {
            return fromEnd ? array.items().size() - 1 - index : index;
        }
    }

    private JsonPath() {}

    static List<Leg> parse(String path) {
        List<Leg> legs = new ArrayList<>();
        String rest = path.startsWith("$") ? path.substring(1) : "?";
        Matcher leg = LEG.matcher(rest);
        int end = 0;
        while (leg.find()) {
            end = leg.end();
            if (leg.group(1) != null) {
                legs.add(new Member(((JsonTree.Text) JsonTree.parse(leg.group(1).getBytes(UTF_8))).value()));
            } else if (leg.group(2) != null) {
                legs.add(new Member(leg.group(2)));
            } else if (leg.group(3) != null) {
                legs.add(new Item(Integer.parseInt(leg.group(3)), false));
            } else {
                legs.add(new Item(leg.group(4) == null ? 0 : Integer.parseInt(leg.group(4)), true));
            }
        }
        if (end != rest.length()) {
            throw new Damaged("the JSON path " + path);
        }
        return legs;
    }
}
