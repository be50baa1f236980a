package dev.literatim.source.vitess;

import dev.literatim.schema.Collation;
import dev.literatim.schema.Column;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.DataType;
import dev.literatim.schema.Fill;
import dev.literatim.schema.Index;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.Table;
import java.util.List;
import java.util.stream.Stream;

/** The column that {@code --shard-keys add-shard} puts after a table's own, and into its key. */
final class ShardColumn {
    private static final Column COLUMN = new Column(
            Short.MAX_VALUE,
            "_shard",
            new ColumnType(DataType.VARCHAR, 64, 0, false, false, Collation.named("utf8mb4_bin"), List.of()),
            false,
            new Fill.Computed(),
            null,
            null,
            false,
            false);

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
        List<Index> indexes = table.indexes().stream()
                .map(index -> index.kind() != Index.Kind.PRIMARY
                        ? index
                        : new Index(
                                index.name(),
                                index.kind(),
                                Stream.concat(index.parts().stream(), Stream.of(new Index.Part(COLUMN.id(), 0, false)))
                                        .toList(),
                                false,
                                false))
                .toList();
        return new Table(
                table.name(),
                Stream.concat(table.columns().stream(), Stream.of(COLUMN)).toList(),
                indexes,
                table.foreignKeys(),
                table.collation(),
                table.engine(),
                null);
    }
}
