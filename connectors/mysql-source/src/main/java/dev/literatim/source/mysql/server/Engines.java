package dev.literatim.source.mysql.server;

import dev.literatim.catalog.TableFilter;
import dev.literatim.query.SourceSql;
import dev.literatim.schema.TableName;
import java.util.List;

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
                    source.openTable(name);
                }
            }
        }
    }
}
