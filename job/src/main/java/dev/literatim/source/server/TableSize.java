package dev.literatim.source.server;

import dev.literatim.schema.TableName;
import java.util.List;

/** The source's own estimates, which can be far off. */
public record TableSize(long rows, long bytesPerRow) {
    public static TableSize of(SourceConnection source, TableName table) {
        List<List<String>> found = source.rows(
                "SELECT COALESCE(table_rows, 0), COALESCE(avg_row_length, 0) FROM information_schema.tables WHERE table_schema = %s AND table_name = %s"
                        .formatted(SourceSql.text(table.database()), SourceSql.text(table.table())));
        return found.isEmpty()
                ? new TableSize(0, 0)
                : new TableSize(
                        Long.parseLong(found.get(0).get(0)),
                        Long.parseLong(found.get(0).get(1)));
    }
}
