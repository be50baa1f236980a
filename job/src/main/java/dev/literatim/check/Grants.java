package dev.literatim.check;

import dev.literatim.catalog.TableFilter;
import dev.literatim.source.server.SourceConnection;
import dev.literatim.source.server.SourceSql;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What SHOW GRANTS says that a MySQL or MariaDB user may do to whole databases. */
final class Grants {
    private static final Pattern LINE =
            Pattern.compile("GRANT (.+?) ON (?:\\*|`((?:[^`]|``)+)`)\\.\\* TO .*", Pattern.DOTALL);

    private final List<MatchResult> lines;
    private final String account;

    /** Takes the answers to SHOW GRANTS and to CURRENT_USER(). */
    Grants(List<String> shown, String user) {
        lines = shown.stream()
                .map(LINE::matcher)
                .filter(Matcher::matches)
                .map(Matcher::toMatchResult)
                .toList();
        int at = user.lastIndexOf('@');
        account = SourceSql.name(user.substring(0, at)) + "@" + SourceSql.name(user.substring(at + 1));
    }

    static Grants of(SourceConnection source) {
        return new Grants(
                source.rows("SHOW GRANTS").stream().map(row -> row.get(0)).toList(),
                source.value("SELECT CURRENT_USER()"));
    }

    /** A null database asks for the privilege on all of them. */
    boolean allow(String privilege, @Nullable String database) {
        return lines.stream()
                .filter(line -> line.group(2) == null
                        || (database != null && TableFilter.matches(glob(line.group(2)), database)))
                .flatMap(line -> Stream.of(line.group(1).split(", ", -1)))
                .anyMatch(granted -> granted.equals(privilege) || granted.equals("ALL PRIVILEGES"));
    }

    private static String glob(String like) {
        return like.replace("``", "`")
                .replaceAll("[*?]", "\\\\$0")
                .replaceAll("(?<!\\\\)%", "*")
                .replaceAll("(?<!\\\\)_", "?");
    }

    String granting(String privileges, @Nullable String database) {
        return "GRANT %s ON %s.* TO %s;"
                .formatted(privileges, database == null ? "*" : SourceSql.name(database), account);
    }
}
