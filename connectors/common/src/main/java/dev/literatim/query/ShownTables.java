package dev.literatim.query;

import dev.literatim.ddl.Ddl;
import dev.literatim.ddl.DdlException;
import dev.literatim.schema.Engine;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.ServerVersion;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.util.Locale;

/** Reads the answer to SHOW CREATE TABLE. */
public final class ShownTables {
    private ShownTables() {}

    public static Table parse(
            byte[] shown, TableName name, ServerVersion server, SourceCharacterSets charsets, boolean foldsNames) {
        try {
            return Ddl.parseShown(shown, name, server, charsets, foldsNames);
        } catch (DdlException e) {
            throw new Refusal(
                    "The definition of " + name + " cannot be read: " + e.getMessage()
                            + ".\nLeave the table out with --exclude, and report its SHOW CREATE TABLE.",
                    e);
        }
    }

    /** Refuses a table that can change without a trace in the binlog. */
    public static void requireFollowed(Table table) {
        Engine engine = Engine.of(table.engine());
        if (!engine.followed()) {
            throw new Refusal(
                    engine == Engine.MERGE
                            ? table.name()
                                    + " is a MERGE table, and the binlog shows a change to its rows under its own name or under that of a table beneath it, never both.\nLeave it out with --exclude, and write to the tables beneath it directly."
                            : "%s has the engine %s, whose rows can change without the binlog showing it.%nLeave it out with --exclude, or run on the source: ALTER TABLE %s ENGINE = InnoDB;"
                                    .formatted(
                                            table.name(),
                                            table.engine().toUpperCase(Locale.ROOT),
                                            SourceSql.name(table.name())));
        }
    }
}
