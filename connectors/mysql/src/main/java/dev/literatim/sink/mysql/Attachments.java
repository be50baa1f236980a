package dev.literatim.sink.mysql;

import static java.util.stream.Collectors.joining;

import dev.literatim.schema.Refusal;
import dev.literatim.schema.TableName;
import dev.literatim.sink.sql.Dialect;
import dev.literatim.sink.sql.SqlSession;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A table's triggers and foreign keys, which CREATE TABLE LIKE leaves behind. */
record Attachments(SqlSession session, TableName table) {
    private static final int TRIGGER_IN_WRONG_SCHEMA = 1435;
    private static final Pattern BODY =
            Pattern.compile("(?i)\\bFOR\\s+EACH\\s+ROW\\b(?:\\s+(?:FOLLOWS|PRECEDES)\\s*(?:`_*`|\"[^\"]*\"|\\S+))?");

    /** Whether the job's user has the TRIGGER privilege on the schema that is the parameter, other than by a role. */
    private static final String SEES_TRIGGERS =
            "SELECT 1 FROM (SELECT grantee, privilege_type, '%' AS table_schema FROM information_schema.user_privileges"
                    + " UNION ALL SELECT grantee, privilege_type, table_schema FROM information_schema.schema_privileges) p"
                    + " WHERE privilege_type = 'TRIGGER' AND REPLACE(grantee, '''', '') = CURRENT_USER() AND ? LIKE table_schema";

    /** One column of another table's foreign key to this one. */
    record Reference(String description, String column) {}

    private Dialect dialect() {
        return session.dialect();
    }

    List<String> triggers() {
        return session.strings(
                "SELECT trigger_name FROM information_schema.triggers WHERE event_object_schema = ? AND event_object_table = ? ORDER BY action_order",
                table.database(),
                table.table());
    }

    static boolean seesTriggers(SqlSession session, String schema) {
        return !session.strings(SEES_TRIGGERS, schema).isEmpty();
    }

    static String triggerGrant(SqlSession session, String schema) {
        return "GRANT TRIGGER ON " + session.dialect().quote(schema) + ".* TO "
                + account(
                        session.dialect(),
                        session.strings("SELECT CURRENT_USER()").get(0)) + ";";
    }

    private static String account(Dialect dialect, String account) {
        int at = account.lastIndexOf('@');
        // A role of MariaDB's has no host.
        return dialect.quote(account.substring(0, at))
                + (at + 1 < account.length() ? "@" + dialect.quote(account.substring(at + 1)) : "");
    }

    /**
     * The catalog hides triggers from a user without the privilege. But the server will not move a table that has any
     * to another schema, and a move there and back in one statement changes nothing.
     */
    void requireNoHiddenTriggers(TableName elsewhere) {
        if (seesTriggers(session, table.database()) || !triggers().isEmpty()) {
            return;
        }
        String cause = "may have triggers";
        if (!elsewhere.database().equals(table.database())) {
            try {
                session.execute(thereAndBack(elsewhere));
                return;
            } catch (SqlSession.Rejected rejected) {
                if (rejected.getCause() instanceof SQLException failure
                        && failure.getErrorCode() == TRIGGER_IN_WRONG_SCHEMA) {
                    cause = "has triggers";
                }
            }
        }
        throw new Refusal(
                "The target's %s %s that the job's user cannot see, and a new copy would lose them.%nRun this, and run again: %s"
                        .formatted(table, cause, triggerGrant(session, table.database())));
    }

    String thereAndBack(TableName other) {
        return "RENAME TABLE %1$s TO %2$s, %2$s TO %1$s"
                .formatted(dialect().quote(table), dialect().quote(other));
    }

    List<Reference> references() {
        return session.query(
                "SELECT constraint_name, table_schema, table_name, referenced_column_name FROM information_schema.key_column_usage"
                        + " WHERE referenced_table_schema = ? AND referenced_table_name = ? AND NOT (table_schema = referenced_table_schema AND table_name = referenced_table_name)",
                row -> new Reference(
                        "the foreign key " + row.getString(1) + " of " + row.getString(2) + "." + row.getString(3),
                        dialect().quote(row.getString(4))),
                table.database(),
                table.table());
    }

    /**
     * What gives them to a table.
     *
     * @param naming gives each its quoted name there
     * @param column gives a column's quoted name there
     */
    List<DeferredAttachment> chores(
            ShowCreateTable shown, TableName to, UnaryOperator<String> naming, UnaryOperator<String> column) {
        List<DeferredAttachment> chores = new ArrayList<>();
        shown.others().stream()
                .filter(clause -> ShowCreateTable.masked(clause).matches("(?s)CONSTRAINT `_*` FOREIGN KEY .*"))
                .forEach(clause -> chores.add(foreignKey(clause, to, naming, column)));
        triggers().forEach(name -> chores.add(trigger(name, to, naming)));
        return chores;
    }

    private DeferredAttachment foreignKey(
            String clause, TableName to, UnaryOperator<String> naming, UnaryOperator<String> column) {
        String masked = ShowCreateTable.masked(clause);
        int references = masked.indexOf(") REFERENCES ");
        int open = masked.indexOf('(', references);
        int close = masked.indexOf(')', open);
        List<String> own = ShowCreateTable.names(clause.substring(0, references));
        List<String> parent = ShowCreateTable.names(clause.substring(references, open));
        String parentName =
                (parent.size() == 1 ? dialect().quote(table.database()) + "." : "") + String.join(".", parent);
        boolean toItself = parentName.equals(dialect().quote(table));
        String name = naming.apply(own.get(0));
        String add = "ALTER TABLE %s ADD CONSTRAINT %s FOREIGN KEY (%s) REFERENCES %s (%s%s"
                .formatted(
                        dialect().quote(to),
                        name,
                        own.stream().skip(1).map(column).collect(joining(", ")),
                        toItself ? dialect().quote(to) : parentName,
                        ShowCreateTable.names(clause.substring(open, close)).stream()
                                .map(toItself ? column : UnaryOperator.identity())
                                .collect(joining(", ")),
                        clause.substring(close));
        return new DeferredAttachment(
                "the foreign key " + own.get(0), List.of(add), hasConstraint(dialect(), to, name), null);
    }

    /** A query. Takes a quoted name. */
    static String hasConstraint(Dialect dialect, TableName table, String name) {
        return "SELECT 1 FROM information_schema.table_constraints WHERE table_schema = %s AND table_name = %s AND constraint_name = %s AND constraint_type IN ('FOREIGN KEY', 'CHECK')"
                .formatted(
                        dialect.text(table.database()),
                        dialect.text(table.table()),
                        dialect.text(name.substring(1, name.length() - 1).replace("``", "`")));
    }

    // Only SHOW CREATE TRIGGER has the body as it was written.
    private DeferredAttachment trigger(String name, TableName to, UnaryOperator<String> naming) {
        String schema = dialect().quote(table.database()) + ".";
        String made = schema + naming.apply(dialect().quote(name));
        List<String> shown = session.query(
                        "SHOW CREATE TRIGGER " + schema + dialect().quote(name),
                        row -> List.of(row.getString(2), row.getString(3), row.getString(5)))
                .get(0);
        String head = session.query(
                        "SELECT definer, action_timing, event_manipulation FROM information_schema.triggers WHERE event_object_schema = ? AND event_object_table = ? AND trigger_name = ?",
                        row -> "CREATE DEFINER = %s TRIGGER %s %s %s ON %s FOR EACH ROW "
                                .formatted(
                                        account(dialect(), row.getString(1)),
                                        made,
                                        row.getString(2),
                                        row.getString(3).replace(",", " OR "),
                                        dialect().quote(to)),
                        table.database(),
                        table.table(),
                        name)
                .get(0);
        Matcher body = BODY.matcher(ShowCreateTable.masked(shown.get(1)));
        if (!body.find()) {
            throw new Refusal("The definition of the trigger " + name + " on " + table
                    + " cannot be read, so a new copy would lose it.\nDrop it, run again, and then make it anew.");
        }
        return new DeferredAttachment(
                "the trigger " + name,
                List.of(
                        "DROP TRIGGER IF EXISTS " + made,
                        head + shown.get(1).substring(body.end()).strip()),
                null,
                "sql_mode = " + dialect().text(shown.get(0)) + ", collation_connection = "
                        + dialect().text(shown.get(2)));
    }
}
