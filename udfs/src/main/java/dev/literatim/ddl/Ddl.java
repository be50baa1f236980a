package dev.literatim.ddl;

import static java.util.Objects.requireNonNull;

import dev.literatim.schema.CharacterSets;
import dev.literatim.schema.Collation;
import dev.literatim.schema.ServerVersion;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.util.List;

/** The way into the parser. */
public final class Ddl {
    private Ddl() {}

    /** Reads one logged statement. Text that it cannot follow gives {@link Statement.Unreadable}. */
    public static Statement parse(byte[] sql, Session session) {
        try {
            return new StatementParser(new Tokens(sql, new Rules(session, false))).statement();
        } catch (DdlException e) {
            return new Statement.Unreadable(List.of(), requireNonNull(e.getMessage()));
        }
    }

    /**
     * Reads the output of SHOW CREATE TABLE, taken in UTF-8 with an empty {@code sql_mode} and the time zone
     * {@code +00:00}. A default that the server prints inexactly becomes a computed fill.
     */
    public static Table parseShown(
            byte[] shown, TableName name, ServerVersion server, CharacterSets charsets, boolean foldsNames) {
        Collation usual = charsets.defaultCollation("utf8mb4");
        if (new StatementParser(new Tokens(shown, showing(name, server, charsets, foldsNames))).statement()
                instanceof Statement.CreateTable create) {
            return create.definition().apply(usual).withName(name);
        }
        throw new DdlException("it is not a CREATE TABLE");
    }

    /** Takes what {@link #parseShown} has read without fault. */
    public static TableClauses clauses(byte[] shown, TableName name, ServerVersion server, CharacterSets charsets) {
        return new ClauseParser(shown, showing(name, server, charsets, false)).clauses();
    }

    private static Rules showing(TableName name, ServerVersion server, CharacterSets charsets, boolean foldsNames) {
        Collation usual = charsets.defaultCollation("utf8mb4");
        return new Rules(
                new Session(
                        server,
                        charsets,
                        name.database(),
                        0,
                        "utf8mb4",
                        "utf8mb4",
                        usual,
                        null,
                        "+00:00",
                        true,
                        foldsNames),
                true);
    }

    /** The table under another name. Foreign keys that the server named after it follow. */
    public static Table renamed(Table table, TableName name) {
        return table.withName(name).withForeignKeys(ForeignKeys.renamed(table, name));
    }
}
