package dev.literatim.source.vitess;

import dev.literatim.schema.Column;
import dev.literatim.schema.Fill;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.ShapedColumns;
import dev.literatim.schema.Table;
import java.util.List;
import java.util.stream.Stream;

/** The column that {@code --shard-keys add-shard} puts after a table's own, and into its key. */
final class ShardColumn {
    private static final Column COLUMN = ShapedColumns.shard(64, new Fill.Computed());

    private ShardColumn() {}

    static boolean is(Column column) {
        return column.equals(COLUMN);
    }

    static List<Column> without(List<Column> columns) {
        return columns.stream().filter(column -> !is(column)).toList();
    }

    static Table addedTo(Table table) {
        if (table.findColumn(COLUMN.name()).isPresent()) {
            throw new Refusal(table.name() + " has a column " + COLUMN.name()
                    + ", which --shard-keys add-shard needs for itself.\nLeave the table out with --exclude.");
        }
        return ShapedColumns.inKey(table, COLUMN, Stream::concat);
    }
}
