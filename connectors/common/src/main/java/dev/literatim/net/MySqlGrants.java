package dev.literatim.net;

import dev.literatim.catalog.TableFilter;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What SHOW GRANTS says that a MySQL or MariaDB user may do to whole databases. */
public final class MySqlGrants {
    private static final Pattern LINE =
            Pattern.compile("(GRANT|REVOKE) (.+?) ON (?:\\*|`((?:[^`]|``)+)`)\\.\\* (?:TO|FROM) .*", Pattern.DOTALL);

    private final List<MatchResult> lines;

    public MySqlGrants(List<String> shown) {
        lines = shown.stream()
                .map(LINE::matcher)
                .filter(Matcher::matches)
                .map(Matcher::toMatchResult)
                .toList();
    }

    /** A null database asks for the privilege on all of them. */
    public boolean allow(String privilege, @Nullable String database) {
        return says("GRANT", privilege, database) && !says("REVOKE", privilege, database);
    }

    private boolean says(String verb, String privilege, @Nullable String database) {
        return lines.stream()
                .filter(line -> line.group(1).equals(verb))
                .filter(line -> line.group(3) == null
                        || (database != null && TableFilter.matches(glob(line.group(3)), database)))
                .flatMap(line -> Stream.of(line.group(2).split(", ", -1)))
                .anyMatch(named -> named.equals(privilege) || named.equals("ALL PRIVILEGES"));
    }

    private static String glob(String like) {
        return like.replace("``", "`")
                .replaceAll("[*?]", "\\\\$0")
                .replaceAll("(?<!\\\\)%", "*")
                .replaceAll("(?<!\\\\)_", "?");
    }
}
