package dev.literatim.catalog;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.literatim.schema.TableName;
import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Which tables a pipeline takes. A pattern is {@code db.table}, where {@code *} and {@code ?} are wildcards.
 *
 * @param setAside tables that the patterns take, and that one attempt goes on without. They are never stored
 */
public record TableFilter(
        List<String> include,
        List<String> exclude,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) Set<TableName> setAside) implements Serializable {
    private static final Set<String> SYSTEM = Set.of("mysql", "sys", "information_schema", "performance_schema");

    public TableFilter {
        include = List.copyOf(include);
        exclude = List.copyOf(exclude);
        setAside = Set.copyOf(Objects.requireNonNullElse(setAside, Set.of()));
    }

    public TableFilter(List<String> include, List<String> exclude) {
        this(include, exclude, Set.of());
    }

    public TableFilter without(Set<TableName> tables) {
        return new TableFilter(include, exclude, tables);
    }

    /** As the user gave it. */
    public TableFilter whole() {
        return without(Set.of());
    }

    /** A pattern for tables of one database, whatever characters its name holds. */
    public static String inDatabase(String database, String tables) {
        return literal(database) + "." + tables;
    }

    /** The part of a pattern that matches just this name. */
    public static String literal(String name) {
        return name.replaceAll("[\\\\*?.]", "\\\\$0");
    }

    public static boolean isPattern(String text) {
        int dot = separator(text);
        return dot > 0 && dot < text.length() - 1;
    }

    /** An excluded table's rows stay out when they lie in its {@link GhostNames}, unless one is included by name. */
    public boolean includes(TableName name) {
        return include.stream().anyMatch(pattern -> reaches(pattern, name.database()) && matchesTable(pattern, name))
                && !excludes(name)
                && !setAside.contains(name)
                && (GhostNames.originals(name).stream().noneMatch(this::excludes) || namesExactly(name));
    }

    public boolean excludes(TableName name) {
        return exclude.stream()
                .anyMatch(pattern -> matchesDatabase(pattern, name.database()) && matchesTable(pattern, name));
    }

    private boolean namesExactly(TableName name) {
        return include.contains(inDatabase(name.database(), name.table()));
    }

    /** The part after the dot, of each pattern that includes tables of a database. */
    public List<String> includedIn(String database) {
        return tableParts(include.stream().filter(pattern -> reaches(pattern, database)));
    }

    /** The part after the dot, of each pattern that excludes tables of a database. */
    public List<String> excludedIn(String database) {
        Stream<String> aside = setAside.stream()
                .map(name -> inDatabase(name.database(), literal(name.table())))
                .sorted();
        return tableParts(Stream.concat(exclude.stream(), aside).filter(pattern -> matchesDatabase(pattern, database)));
    }

    private static List<String> tableParts(Stream<String> patterns) {
        return patterns.map(pattern -> pattern.substring(separator(pattern) + 1))
                .toList();
    }

    public boolean mayInclude(String database) {
        return include.stream().anyMatch(pattern -> reaches(pattern, database));
    }

    /** Whether some pattern takes every table that this database may come to have. */
    public boolean includesWhole(String database) {
        return include.stream()
                .anyMatch(pattern -> reaches(pattern, database)
                        && pattern.substring(separator(pattern)).equals(".*"));
    }

    // The server's own databases are taken only by name, never by a wildcard.
    private static boolean reaches(String pattern, String database) {
        return SYSTEM.contains(database) ? pattern.startsWith(database + ".") : matchesDatabase(pattern, database);
    }

    private static boolean matchesDatabase(String pattern, String database) {
        return matches(pattern.substring(0, separator(pattern)), database);
    }

    private static boolean matchesTable(String pattern, TableName name) {
        return matches(pattern.substring(separator(pattern) + 1), name.table());
    }

    private static int separator(String pattern) {
        for (int i = 0; i < pattern.length(); i += pattern.charAt(i) == '\\' ? 2 : 1) {
            if (pattern.charAt(i) == '.') {
                return i;
            }
        }
        return -1;
    }

    public static boolean matches(String glob, String name) {
        int g = 0;
        int n = 0;
        int afterStar = -1;
        int starTookUpTo = 0;
        while (n < name.length()) {
            boolean escaped = g + 1 < glob.length() && glob.charAt(g) == '\\';
            if (g < glob.length() && glob.charAt(g) == '*') {
                afterStar = ++g;
                starTookUpTo = n;
            } else if (g < glob.length()
                    && (glob.charAt(g) == '?' || glob.charAt(escaped ? g + 1 : g) == name.charAt(n))) {
                g += escaped ? 2 : 1;
                n++;
            } else if (afterStar >= 0) {
                g = afterStar;
                n = ++starTookUpTo;
            } else {
                return false;
            }
        }
        return glob.substring(g).chars().allMatch(c -> c == '*');
    }
}
