package dev.literatim.sink.sql;

import static java.util.stream.Collectors.joining;

import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The body of a trigger or a routine, in PL/pgSQL or MySQL's SQL, read just far enough to tell what it may write. In
 * doubt it says that it does. Words within strings count too.
 */
final class TriggerCode {
    private static final Pattern STRING_OR_COMMENT = Pattern.compile(
            "('[^']*+'|\"[^\"]*+\"|`[^`]*+`)|--[^\\n]*+|(?m:^\\s*+#[^\\n]*+)|/\\*(?!M?!).*?\\*/", Pattern.DOTALL);
    private static final Pattern TOKEN =
            Pattern.compile("\"((?:[^\"'\\n]++|\"\")++)\"|`((?:[^`]++|``)++)`|([\\p{L}\\p{N}_$]++)|:=|\\S");
    private static final Set<String> MODIFIERS =
            Set.of("low_priority", "high_priority", "delayed", "ignore", "into", "only");
    private static final Set<String> BEFORE_ASSIGNMENT = Set.of(";", "begin", "then", "else", "loop", "set", ",");

    /** A table as the code names it, in lower case. Its schema is null if the code leaves that open. */
    record Named(@Nullable String schema, String table) {}

    /** Its text is in lower case, and without quotes. */
    private record Token(String text, boolean name) {}

    private final List<Token> tokens;

    TriggerCode(String body) {
        String bare = STRING_OR_COMMENT.matcher(body).replaceAll(found -> found.group(1) == null ? " " : "$1");
        tokens = TOKEN.matcher(bare.toLowerCase(Locale.ROOT))
                .results()
                .map(TriggerCode::token)
                .toList();
    }

    private static Token token(MatchResult found) {
        if (found.group(1) != null) {
            return new Token(found.group(1).replace("\"\"", "\""), true);
        }
        return found.group(2) != null
                ? new Token(found.group(2).replace("``", "`"), true)
                : new Token(found.group(), found.group(3) != null);
    }

    private String at(int i) {
        return i >= 0 && i < tokens.size() ? tokens.get(i).text() : ";";
    }

    private boolean isName(int i) {
        return i < tokens.size() && tokens.get(i).name();
    }

    private IntStream places(String... words) {
        List<String> wanted = List.of(words);
        return IntStream.range(0, tokens.size())
                .filter(i -> wanted.contains(at(i)) && !at(i - 1).equals("."));
    }

    /** Whether it runs statements that it puts together itself. */
    boolean dynamic() {
        return places("execute").anyMatch(i -> !at(i - 1).equals("'"));
    }

    /** Every name that may be a routine's. */
    Set<String> called() {
        Set<String> names = new HashSet<>(procedures());
        places("(").filter(i -> i > 0 && isName(i - 1)).forEach(i -> names.add(at(i - 1)));
        return names;
    }

    Set<String> procedures() {
        return places("call")
                .filter(i -> isName(i + 1))
                .mapToObj(i -> named(i + 1).table())
                .collect(Collectors.toSet());
    }

    Set<Named> written() {
        Set<Named> tables = new HashSet<>();
        places("insert", "replace", "merge", "copy").forEach(i -> {
            int target = i + 1;
            while (MODIFIERS.contains(at(target))) {
                target++;
            }
            if (isName(target)) {
                tables.add(named(target));
            }
        });
        places("update")
                .filter(i -> !Set.of("key", "for", "on").contains(at(i - 1)))
                .forEach(i -> namesUntil(i + 1, tables, "set"));
        places("delete", "truncate", "alter", "drop")
                .filter(i -> isName(i + 1))
                .forEach(i -> namesUntil(i + 1, tables, "where", "returning"));
        return tables;
    }

    private void namesUntil(int from, Set<Named> tables, String... ends) {
        for (int i = from;
                !at(i).equals(";") && !at(i).equals("'") && !List.of(ends).contains(at(i));
                i++) {
            if (isName(i) && !at(i - 1).equals(".")) {
                tables.add(named(i));
            }
        }
    }

    private Named named(int i) {
        int last = i;
        while (at(last + 1).equals(".") && isName(last + 2)) {
            last += 2;
        }
        return new Named(last == i ? null : at(last - 2), at(last));
    }

    /**
     * Whether, as a trigger that runs before each row of these events, it may change the row or pass it over.
     *
     * @param extra the columns that it is free to set, in lower case
     */
    boolean altersRow(Set<TargetTable.Event> events, Set<String> extra) {
        return places("new")
                        .filter(row -> !(at(row + 1).equals(".") && extra.contains(at(row + 2))))
                        .anyMatch(this::assigns)
                || !returnsRow(events);
    }

    /** Whether it sets one of these columns, and writes to no table. */
    boolean fillsOnly(Set<String> columns) {
        return written().isEmpty() && columns.stream().anyMatch(this::sets);
    }

    /** Takes a name in lower case. */
    boolean sets(String column) {
        return places("new")
                .anyMatch(row -> at(row + 1).equals(".") && at(row + 2).equals(column) && assigns(row));
    }

    private boolean assigns(int row) {
        int after = row + 1;
        while (at(after).equals(".")) {
            after += 2;
        }
        int start = row;
        while (!at(start - 1).equals(";")
                && !Set.of("into", "call", "from", "where", "(").contains(at(start - 1))) {
            start--;
        }
        boolean received = at(start - 1).equals("into")
                && !Set.of("insert", "replace", "ignore").contains(at(start - 2));
        boolean passed = statementHas(row, "call");
        boolean first = BEFORE_ASSIGNMENT.contains(at(row - 1)) || at(row - 1).equals(":");
        return at(after).equals(":=")
                || (first && (at(after).equals("=") || at(after).equals("[")))
                || received
                || passed
                || at(row - 2).equals("alias");
    }

    private boolean statementHas(int within, String word) {
        for (int i = within; !at(i).equals(";"); i--) {
            if (at(i).equals(word)) {
                return true;
            }
        }
        return false;
    }

    // PostgreSQL skips the row if the trigger returns null, which NEW is for a DELETE and OLD for an INSERT.
    private boolean returnsRow(Set<TargetTable.Event> events) {
        Set<String> returned = places("return")
                .mapToObj(i -> IntStream.iterate(i + 1, j -> !at(j).equals(";"), j -> j + 1)
                        .mapToObj(this::at)
                        .collect(joining()))
                .collect(Collectors.toSet());
        Set<String> needed = events.stream()
                .map(event -> event == TargetTable.Event.DELETE ? "old" : "new")
                .collect(Collectors.toSet());
        return returned.isEmpty()
                || returned.equals(needed)
                || (returned.remove("coalesce(new,old)") && needed.containsAll(returned));
    }
}
