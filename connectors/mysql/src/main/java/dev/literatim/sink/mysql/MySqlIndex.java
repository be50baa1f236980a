package dev.literatim.sink.mysql;

import static java.util.stream.Collectors.joining;

import dev.literatim.schema.Column;
import dev.literatim.schema.DataType;
import dev.literatim.schema.Index;
import dev.literatim.schema.ShapedColumns;
import dev.literatim.schema.Table;
import dev.literatim.sink.sql.Dialect;
import dev.literatim.sink.sql.TargetTables;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** An index that a table should have, as its clause in a definition. */
record MySqlIndex(Index source, String clause, TargetTables.Stage stage) {
    static final String ROWS = "literatim_rows";
    private static final int MOST_PARTS = 12;
    private static final int PREFIX = 48;

    /** Full-text, spatial, functional and hashed indexes are left out. */
    static List<MySqlIndex> of(Dialect dialect, Table table) {
        // MySQL has no index over only the live rows, and a deleted row must not hold on to its unique values.
        Stream<Index> plain = table.indexes().stream()
                .filter(Index::ordinary)
                .map(index -> ShapedColumns.keepsDeleted(table) ? amongDeleted(table, index) : index);
        return Stream.concat(plain, forFindingRows(table).stream())
                .map(index -> of(dialect, table, index))
                .toList();
    }

    /** A key over a prefix would also take a deleted row and a live one for the same, which differ beyond it. */
    private static Index amongDeleted(Table table, Index index) {
        if (!table.rowKey().equals(Optional.of(index))) {
            return index.asPlain();
        }
        return index.parts().stream().anyMatch(part -> part.prefix() > 0)
                ? index.asPlain().withName(ROWS)
                : index;
    }

    private static MySqlIndex of(Dialect dialect, Table table, Index index) {
        String kind = index.kind() == Index.Kind.PRIMARY
                ? "PRIMARY KEY"
                : (index.unique() ? "UNIQUE " : "") + "KEY " + dialect.quote(index.name());
        String parts = index.parts().stream()
                .map(part -> dialect.quote(table.column(part.column()))
                        + (part.prefix() > 0 ? "(" + part.prefix() + ")" : ""))
                .collect(joining(", ", " (", ")"));
        // InnoDB stores the rows in the order of their key, so adding that later would write them all again.
        TargetTables.Stage stage = table.rowKey().filter(index::equals).isPresent()
                ? TargetTables.Stage.CREATED
                : index.unique() ? TargetTables.Stage.CONVERGED : TargetTables.Stage.LOADED;
        return new MySqlIndex(index, kind + parts, stage);
    }

    /** Without this, each change to a table that has no key would scan it. */
    private static Optional<Index> forFindingRows(Table table) {
        Set<DataType.Family> unindexable =
                Set.of(DataType.Family.JSON, DataType.Family.GEOMETRY, DataType.Family.VECTOR);
        List<Index.Part> parts = table.columns().stream()
                .filter(column -> !unindexable.contains(column.type().family()))
                .filter(column -> !column.type().holdsString()
                        || column.type().base().largeObject()
                        || column.type().length() > 0)
                .sorted(Comparator.comparingInt(Column::id))
                .limit(MOST_PARTS)
                .map(column -> new Index.Part(
                        column.id(),
                        column.type().holdsString()
                                        && (column.type().base().largeObject()
                                                || column.type().length() > PREFIX)
                                ? PREFIX
                                : 0,
                        false))
                .toList();
        return table.rowKey().isPresent() || parts.isEmpty()
                ? Optional.empty()
                : Optional.of(new Index(ROWS, Index.Kind.PLAIN, parts, false, false));
    }
}
