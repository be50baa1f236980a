package dev.literatim.schema;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One version of a table's definition.
 *
 * @param columns in the server's order, without those that the server adds and hides
 * @param indexes in the server's order, as SHOW CREATE TABLE lists them
 * @param collation the default for new columns
 * @param engine in lower case
 * @param versioning present for a MariaDB system-versioned table
 */
public record Table(
        TableName name,
        List<Column> columns,
        List<Index> indexes,
        List<ForeignKey> foreignKeys,
        Collation collation,
        String engine,
        @Nullable Versioning versioning) {
    public Table {
        columns = List.copyOf(columns);
        indexes = List.copyOf(indexes);
        foreignKeys = List.copyOf(foreignKeys);
    }

    /**
     * How a system-versioned table marks its history.
     *
     * @param rowEnd the id of the ROW END column, or null where the period's two columns are hidden
     */
    public record Versioning(@Nullable Integer rowEnd) {}

    /**
     * The index that identifies a row: the primary key, or else the first unique index on NOT NULL columns. One with a
     * period does not.
     */
    public Optional<Index> rowKey() {
        return indexes.stream().filter(this::identifiesRows).min(Comparator.comparing(Index::kind));
    }

    private boolean identifiesRows(Index index) {
        return (index.kind() == Index.Kind.PRIMARY && index.onColumnsOnly())
                || (index.unique()
                        && !index.hashed()
                        && index.onColumnsOnly()
                        && index.parts().stream().allMatch(part -> part.prefix() == 0)
                        && columnsOf(index).stream().noneMatch(Column::nullable));
    }

    /** The columns of {@link #rowKey()}; empty for a table without one. */
    public List<Column> keyColumns() {
        return rowKey().map(this::columnsOf).orElse(List.of());
    }

    public List<Column> columnsOf(Index index) {
        return index.parts().stream().map(part -> column(part.column())).toList();
    }

    public List<Column> columnsOf(ForeignKey key) {
        return key.columns().stream().map(this::column).toList();
    }

    public Column column(int id) {
        return findColumn(id).orElseThrow();
    }

    public Optional<Column> findColumn(int id) {
        return columns.stream().filter(column -> column.id() == id).findFirst();
    }

    /** Column names are compared without regard to case, as the server does. */
    public Optional<Column> findColumn(String columnName) {
        return columns.stream()
                .filter(column -> column.name().equalsIgnoreCase(columnName))
                .findFirst();
    }

    public int[] positionsOf(List<Column> some) {
        return some.stream().mapToInt(columns::indexOf).toArray();
    }

    public Table withName(TableName changed) {
        return new Table(changed, columns, indexes, foreignKeys, collation, engine, versioning);
    }

    public Table withColumns(List<Column> changed) {
        return new Table(name, changed, indexes, foreignKeys, collation, engine, versioning);
    }

    public Table withIndexes(List<Index> changed) {
        return new Table(name, columns, changed, foreignKeys, collation, engine, versioning);
    }

    public Table withForeignKeys(List<ForeignKey> changed) {
        return new Table(name, columns, indexes, changed, collation, engine, versioning);
    }

    /** Whether the server can walk the table in the order of its key, and go on after a given key. */
    public boolean pagesByKey() {
        return rowKey().filter(key -> !key.hashed() && key.parts().stream().allMatch(part -> part.prefix() == 0))
                        .isPresent()
                && keyColumns().stream()
                        .noneMatch(column -> column.type().base().largeObject() || hasSignBit(column.type()));
    }

    /** The servers sort such a SET as unsigned, and compare it as signed. */
    private static boolean hasSignBit(ColumnType type) {
        return type.base() == DataType.SET && type.members().size() == Long.SIZE;
    }
}
