package dev.literatim.source.server;

import dev.literatim.catalog.TableFilter;
import dev.literatim.schema.Engine;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.util.List;
import java.util.Locale;

/** What the source's storage engines mean for following their tables. */
public final class Engines {
    private Engines() {}

    /** A restart empties a MEMORY table, and the server logs that only when the table is next opened. */
    public static void openMemoryTables(SourceConnection source, TableFilter filter) {
        boolean foldsNames = SourceChecks.foldsNames(source);
        for (String database : Definitions.databases(source, filter, foldsNames).keySet()) {
            for (List<String> row : source.rows(
                    "SELECT table_name FROM information_schema.tables WHERE engine = 'MEMORY' AND table_schema = "
                            + SourceSql.text(database))) {
                TableName name = new TableName(database, Definitions.fold(row.get(0), foldsNames));
                if (filter.includes(name)) {
                    open(source, name);
                }
            }
        }
    }

    private static void open(SourceConnection source, TableName table) {
        try {
            source.execute("SELECT 1 FROM " + SourceSql.name(table) + " LIMIT 0");
        } catch (SourceError e) {
            if (!e.noSuchTable()) {
                throw e;
            }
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
