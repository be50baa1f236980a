package dev.literatim.ddl;

import dev.literatim.schema.CharacterSets;
import dev.literatim.schema.ServerVersion;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;

/** The way into the parser. */
public final class Ddl {
    private Ddl() {}

    /** Reads one logged statement. Text that it cannot follow gives {@link Statement.Unreadable}. */
    public static Statement parse(byte[] sql, Session session) {
        throw new DdlException("no parser");
    }

    /**
     * Reads the output of SHOW CREATE TABLE, taken in UTF-8 with an empty {@code sql_mode} and the time zone
     * {@code +00:00}. A default that the server prints inexactly becomes a computed fill.
     */
    public static Table parseShown(
            byte[] shown, TableName name, ServerVersion server, CharacterSets charsets, boolean foldsNames) {
        throw new DdlException("no parser");
    }
}
