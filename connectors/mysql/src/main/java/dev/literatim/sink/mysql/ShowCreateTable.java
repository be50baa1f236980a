package dev.literatim.sink.mysql;

import dev.literatim.schema.TableName;
import dev.literatim.sink.sql.SqlSession;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A table as SHOW CREATE TABLE words it, which is the one place that tells everything about it. Names are quoted.
 *
 * @param columns for each, what follows its type and nullability: a default, a comment and so on
 * @param indexes the whole clause of each
 * @param checks what follows the name of each
 * @param others foreign keys, and any clause of another kind
 * @param options without the counter, and without a comment that is one of our marks
 */
record ShowCreateTable(
        Map<String, String> columns,
        Map<String, String> indexes,
        Map<String, String> checks,
        List<String> others,
        String options) {
    static final String PRIMARY = "`PRIMARY`";
    static final String MARK = "literatim [0-9a-f-]{36}";

    private static final Pattern NAME = Pattern.compile("`_*`");
    private static final Pattern NOW =
            Pattern.compile("(?i)(?<= DEFAULT | ON UPDATE )current_timestamp(?:\\(\\d?\\))?");
    private static final Pattern ATTRIBUTE = Pattern.compile(
            " (?:DEFAULT (?!NULL)|ON UPDATE |AUTO_INCREMENT|COMMENT |CHECK \\(|INVISIBLE|GENERATED |/\\*!\\d+ )");

    static ShowCreateTable of(SqlSession session, TableName table) {
        session.execute("SET SESSION sql_quote_show_create = 1");
        return parse(session.query("SHOW CREATE TABLE " + session.dialect().quote(table), row -> row.getString(2))
                .get(0));
    }

    static ShowCreateTable parse(String definition) {
        String masked = masked(definition);
        int end = masked.indexOf("\n)");
        ShowCreateTable shown = new ShowCreateTable(
                new LinkedHashMap<>(),
                new LinkedHashMap<>(),
                new LinkedHashMap<>(),
                new ArrayList<>(),
                definition
                        .substring(end + 2)
                        .replaceFirst(" AUTO_INCREMENT=\\d+", "")
                        .replaceFirst(" COMMENT='" + MARK + "'", ""));
        for (int from = masked.indexOf('\n') + 1, to; from < end; from = to + 1) {
            to = masked.indexOf('\n', from);
            shown.add(definition.substring(from, to < end ? to - 1 : to).strip());
        }
        return shown;
    }

    private void add(String clause) {
        String masked = masked(clause);
        Matcher named = NAME.matcher(masked);
        String name = named.find() ? clause.substring(named.start(), named.end()) : "";
        if (masked.startsWith("`")) {
            Matcher attribute = ATTRIBUTE.matcher(masked);
            // MariaDB's JSON is text with this check.
            columns.put(
                    name,
                    attribute.find()
                            ? clause.substring(attribute.start()).replace(" CHECK (json_valid(" + name + "))", "")
                            : "");
        } else if (masked.startsWith("PRIMARY KEY")) {
            indexes.put(PRIMARY, clause);
        } else if (masked.matches("(?s)(\\w+ )?KEY `.*")) {
            indexes.put(name, clause);
        } else if (masked.matches("(?s)CONSTRAINT `_*` CHECK .*")) {
            checks.put(name, clause.substring(named.end()));
        } else {
            others.add(clause);
        }
    }

    /** Gives the present time in a column's attributes this many digits, which must be the column's own. */
    static String withScale(String attributes, int scale) {
        return replacing(NOW, attributes, unused -> "CURRENT_TIMESTAMP(" + scale + ")");
    }

    static String withNames(String clause, UnaryOperator<String> renamed) {
        return replacing(NAME, clause, renamed);
    }

    private static String replacing(Pattern pattern, String clause, UnaryOperator<String> replacement) {
        StringBuilder replaced = new StringBuilder();
        int from = 0;
        for (MatchResult found : pattern.matcher(masked(clause)).results().toList()) {
            replaced.append(clause, from, found.start())
                    .append(replacement.apply(clause.substring(found.start(), found.end())));
            from = found.end();
        }
        return replaced + clause.substring(from);
    }

    /** The quoted names in a clause. */
    static List<String> names(String clause) {
        return NAME.matcher(masked(clause))
                .results()
                .map(name -> clause.substring(name.start(), name.end()))
                .toList();
    }

    /** The columns that an index uses. */
    List<String> columnsOf(String index) {
        List<String> names = names(indexes.getOrDefault(index, ""));
        return index.equals(PRIMARY) || names.isEmpty() ? names : names.subList(1, names.size());
    }

    /** Text of the same length, with underscores for all that stands between quotes. */
    static String masked(String sql) {
        char[] text = sql.toCharArray();
        char open = 0;
        for (int i = 0; i < text.length; i++) {
            if (open == 0) {
                open = text[i] == '`' || text[i] == '\'' ? text[i] : 0;
            } else if (i + 1 < text.length
                    && (text[i] == open ? text[i + 1] == open : text[i] == '\\' && open == '\'')) {
                text[i++] = '_';
                text[i] = '_';
            } else if (text[i] == open) {
                open = 0;
            } else {
                text[i] = '_';
            }
        }
        return new String(text);
    }
}
