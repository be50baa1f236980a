package dev.literatim.sink.mysql;

import dev.literatim.schema.Refusal;
import dev.literatim.schema.TableName;
import dev.literatim.sink.sql.Dialect;
import dev.literatim.sink.sql.SqlSession;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The views and triggers that name a table's columns. The server lets such a column be dropped or renamed, and they
 * then fail at their next use. Names are quoted.
 */
final class ColumnUsers {
    private record Code(String description, String text, boolean view) {}

    private final SqlSession session;
    private final TableName table;
    private @Nullable List<Code> code;

    ColumnUsers(SqlSession session, TableName table) {
        this.session = session;
        this.table = table;
    }

    /** Describes those that name this column. */
    List<String> of(String column) {
        Dialect dialect = session.dialect();
        return code().stream()
                .filter(one -> one.view()
                        ? viewNames(one.text(), dialect.quote(table.database()), dialect.quote(table.table()), column)
                        : triggerNames(one.text(), column))
                .map(Code::description)
                .toList();
    }

    /** Refuses a new name for a column that is in use under its old one. */
    void requireRenamable(String former, String name) {
        List<String> users = former.equalsIgnoreCase(name) ? List.of() : of(former);
        if (!users.isEmpty()) {
            throw new Refusal(
                    "The source has renamed the column %s of %s to %s, which would break this in the target: %s.%nDrop that, run again, and then make it anew. The table is as it was."
                            .formatted(former, table, name, String.join(", ", users)));
        }
    }

    private List<Code> code() {
        if (code == null) {
            code = new ArrayList<>(session.query(
                    "SELECT table_schema, table_name, view_definition FROM information_schema.views"
                            + " WHERE table_schema NOT IN ('sys', 'mysql') AND LOCATE(LOWER(?), LOWER(view_definition)) > 0",
                    row -> new Code("the view " + row.getString(1) + "." + row.getString(2), row.getString(3), true),
                    session.dialect().quote(table)));
            code.addAll(session.query(
                    "SELECT trigger_name, COALESCE(action_statement, '') FROM information_schema.triggers WHERE event_object_schema = ? AND event_object_table = ?",
                    row -> new Code("the trigger " + row.getString(1), row.getString(2), false),
                    table.database(),
                    table.table()));
        }
        return code;
    }

    /** The server stores a view with every name quoted, and each column qualified by its table or that one's alias. */
    static boolean viewNames(String definition, String schema, String table, String column) {
        return caseless(Pattern.quote(schema + "." + table)
                        + "(?![.`])(?: PARTITION \\([^)]*\\))?(?: (`(?:[^`]|``)+`))?")
                .matcher(definition)
                .results()
                .flatMap(use -> use.group(1) == null
                        ? Stream.of(schema + "." + table, table)
                        : Stream.of(schema + "." + use.group(1), use.group(1)))
                .anyMatch(qualifier -> caseless("(?<![.`])" + Pattern.quote(qualifier + "." + column) + "(?![.`])")
                        .matcher(definition)
                        .find());
    }

    static boolean triggerNames(String body, String column) {
        String bare = column.substring(1, column.length() - 1);
        return caseless("\\b(?:new|old)`?\\s*\\.\\s*(?:" + Pattern.quote(column) + "|" + Pattern.quote(bare)
                        + "(?![\\p{L}\\p{N}_$]))")
                .matcher(body)
                .find();
    }

    private static Pattern caseless(String pattern) {
        return Pattern.compile(pattern, Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CASE);
    }
}
