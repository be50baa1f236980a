package dev.literatim.query;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.literatim.schema.TableName;
import java.util.HexFormat;
import java.util.stream.IntStream;

/** Puts names and text into the source's SQL so that they stay names and text. */
public final class SourceSql {
    private SourceSql() {}

    public static String name(String identifier) {
        return "`" + identifier.replace("`", "``") + "`";
    }

    public static String name(TableName table) {
        return name(table.database()) + "." + name(table.table());
    }

    public static String text(String value) {
        return "_utf8mb4 X'" + HexFormat.of().formatHex(value.getBytes(UTF_8)) + "'";
    }

    /** A derived table whose column {@code n} runs through a range. */
    static String numbers(int first, int last) {
        return IntStream.rangeClosed(first, last)
                .mapToObj(n -> "SELECT " + n + " n")
                .collect(joining(" UNION ALL ", "(", ")"));
    }

    /** The session's account, as a GRANT names it. */
    public static String account(Queries source) {
        String user = source.value("SELECT CURRENT_USER()");
        int at = user.lastIndexOf('@');
        return name(user.substring(0, at)) + "@" + name(user.substring(at + 1));
    }
}
