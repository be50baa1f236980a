package dev.literatim.source.vitess;

import static java.util.stream.Collectors.joining;

import dev.literatim.catalog.TableFilter;
import dev.literatim.schema.TableName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Spells a set of tables as the one RE2 expression of a VStream's filter. A table that the filter matches can fail the
 * whole stream, so excluded ones must be left out, though RE2 has no negation. Tables that do not exist yet must match,
 * or their CREATE would not be sent.
 */
final class StreamFilter {
    private static final Pattern GLOB_PART = Pattern.compile("(?s)\\\\?(.)");

    /** Appended to a name, it makes that a prefix which matches any ending. No table's name has this character. */
    private static final String ANY_REST = "\0";

    private StreamFilter() {}

    static String only(Collection<String> tables) {
        return anyOf(tables.stream().map(StreamFilter::quoted));
    }

    /**
     * Matches every table that the filter includes, and none of the existing ones that it does not. It may match a
     * future table that is not included.
     */
    static String of(TableFilter filter, String keyspace, List<String> existing) {
        List<String> unwanted = new ArrayList<>(existing);
        unwanted.removeIf(table -> filter.includes(new TableName(keyspace, table)));
        for (String glob : filter.excludedIn(keyspace)) {
            String stem = stem(glob);
            if (regex(glob).equals(quoted(stem))) {
                unwanted.add(stem);
            } else if (regex(glob).equals(quoted(stem) + ".*")) {
                unwanted.add(stem + ANY_REST);
            }
        }
        return anyOf(filter.includedIn(keyspace).stream().flatMap(glob -> without(glob, unwanted).stream()));
    }

    private static Optional<String> without(String glob, List<String> unwanted) {
        String stem = stem(glob);
        if (unwanted.stream()
                .anyMatch(name -> name.endsWith(ANY_REST) && stem.startsWith(name.replace(ANY_REST, "")))) {
            return Optional.empty();
        }
        if (regex(glob).equals(quoted(stem))) {
            return unwanted.contains(stem) ? Optional.empty() : Optional.of(quoted(stem));
        }
        List<String> near =
                unwanted.stream().filter(name -> name.startsWith(stem)).toList();
        return near.stream().noneMatch(name -> name.endsWith(ANY_REST) || TableFilter.matches(glob, name))
                ? Optional.of(regex(glob))
                : allBut(near.stream()
                                .map(name -> name.substring(stem.length()))
                                .toList())
                        .map(quoted(stem)::concat);
    }

    /**
     * An expression for every name but these, built from the branches that leave their trie. Empty if no name is left.
     */
    private static Optional<String> allBut(List<String> names) {
        if (names.contains(ANY_REST)) {
            return Optional.empty();
        }
        Map<String, List<String>> restsByFirst = new TreeMap<>();
        for (String name : names) {
            if (!name.isEmpty()) {
                int second = name.offsetByCodePoints(0, 1);
                restsByFirst
                        .computeIfAbsent(quoted(name.substring(0, second)), unused -> new ArrayList<>())
                        .add(name.substring(second));
            }
        }
        StringJoiner ways = new StringJoiner("|", "(?:", names.contains("") ? ")" : ")?");
        ways.add(restsByFirst.isEmpty() ? ".+" : "[^" + String.join("", restsByFirst.keySet()) + "].*");
        restsByFirst.forEach((first, rests) -> allBut(rests).map(first::concat).ifPresent(ways::add));
        return Optional.of(ways.toString());
    }

    /** The text before the first wildcard. */
    private static String stem(String glob) {
        return GLOB_PART
                .matcher(glob)
                .results()
                .takeWhile(part -> !part.group().equals("*") && !part.group().equals("?"))
                .map(part -> part.group(1))
                .collect(joining());
    }

    private static String regex(String glob) {
        return GLOB_PART
                .matcher(glob)
                .results()
                .map(part -> switch (part.group()) {
                    case "*" -> ".*";
                    case "?" -> ".";
                    default -> quoted(part.group(1));
                })
                .collect(joining());
    }

    private static String quoted(String text) {
        return text.replaceAll("[\\p{Punct}&&[^_]]", "\\\\$0");
    }

    private static String anyOf(Stream<String> expressions) {
        return expressions.collect(joining("|", "(?s)^(?:", ")$"));
    }
}
