package dev.literatim.catalog;

import dev.literatim.ddl.GeneratedColumns;
import dev.literatim.schema.Column;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.DataType;
import dev.literatim.schema.ForeignKey;
import dev.literatim.schema.Index;
import dev.literatim.schema.ServerVersion;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What one foreign key does to its own table when a parent row is deleted or its key changes.
 *
 * @param parentDeleted false if the parent was updated
 */
public record Cascade(Catalog.Reference reference, boolean parentDeleted) {
    /** The character sets in which a space is more than one byte. */
    private static final Set<String> WIDE = Set.of("ucs2", "utf16", "utf16le", "utf32");

    /** The cascades that deleting a row of this table sets off. */
    public static List<Cascade> ofDelete(Catalog catalog, TableName table) {
        return of(catalog, table, true);
    }

    /** The cascades that an update to a row of this table can set off. */
    public static List<Cascade> ofUpdate(Catalog catalog, TableName table) {
        return of(catalog, table, false);
    }

    /** A foreign key that was made while checks were off may name a parent of another engine, which never cascades. */
    private static List<Cascade> of(Catalog catalog, TableName table, boolean deleted) {
        List<Cascade> cascades = catalog.referencesTo(table).stream()
                .map(reference -> new Cascade(reference, deleted))
                .filter(Cascade::acts)
                .toList();
        TableState parent = catalog.findAnywhere(table);
        if (parent == null || !parent.readable()) {
            return cascades;
        }
        return parent.table().engine().equals("innodb")
                ? cascades.stream()
                        .sorted(order(catalog, parent.table(), child -> ""))
                        .toList()
                : List.of();
    }

    /**
     * InnoDB takes the parent's indexes in turn, the clustered one first, and each one's foreign keys by their names.
     */
    public static Comparator<Cascade> order(Catalog catalog, Table parent, ServerVersion server) {
        // Where a name is unique only in its table, InnoDB puts the table's name and the byte 0xFF before it.
        return server.namesForeignKeysPerTable()
                ? order(catalog, parent, child -> child.table() + Character.MAX_VALUE)
                : order(catalog, parent, child -> "");
    }

    private static Comparator<Cascade> order(Catalog catalog, Table parent, Function<TableName, String> prefix) {
        return Comparator.<Cascade>comparingInt(cascade -> cascade.indexIn(parent))
                .thenComparing(cascade -> {
                    TableName child = catalog.get(cascade.child()).name();
                    return child.database() + "/" + prefix.apply(child)
                            + cascade.reference.key().name();
                });
    }

    private int indexIn(Table parent) {
        List<Integer> referred = parentColumns(parent).stream().map(Column::id).toList();
        List<Index> indexes = Stream.concat(parent.rowKey().stream(), parent.indexes().stream())
                .toList();
        return IntStream.range(0, indexes.size())
                .filter(i -> Collections.indexOfSubList(
                                indexes.get(i).parts().stream()
                                        .map(Index.Part::column)
                                        .toList(),
                                referred)
                        == 0)
                .findFirst()
                .orElse(indexes.size());
    }

    /** The cascades that any change to this table can set off. */
    public static List<Cascade> from(Catalog catalog, TableName table) {
        return Stream.concat(ofDelete(catalog, table).stream(), ofUpdate(catalog, table).stream())
                .toList();
    }

    /** The cascades that change this table's rows. */
    public static List<Cascade> into(TableState child) {
        List<ForeignKey> keys = child.table().foreignKeys();
        return IntStream.range(0, keys.size())
                .mapToObj(number -> new Catalog.Reference(child.id(), number, keys.get(number)))
                .flatMap(reference -> Stream.of(new Cascade(reference, true), new Cascade(reference, false)))
                .filter(Cascade::acts)
                .toList();
    }

    public static boolean deletesFromItself(TableState table) {
        return into(table).stream()
                .anyMatch(cascade -> cascade.deletesRows()
                        && cascade.reference.key().parent().equals(table.name()));
    }

    public long child() {
        return reference.child();
    }

    /**
     * Whether any database can do to its own rows what the source does. No other has the source's collations, goes by
     * the ordinals of labels, or computes its generated columns. Nor can it find a row without a key that a statement
     * deletes as it was before its SET NULL.
     */
    public boolean plain(Table child) {
        return child.columnsOf(reference.key()).stream()
                        .noneMatch(column -> column.type().collation() != null)
                && recomputed(child).isEmpty()
                && !(parentDeleted && !deletesRows() && child.keyColumns().isEmpty());
    }

    /** The generated columns that it may change. */
    public List<Column> recomputed(Table child) {
        return deletesRows() ? List.of() : GeneratedColumns.readers(child, child.columnsOf(reference.key()));
    }

    /** Whether it can give a row another key. */
    public boolean movesRows(Table child) {
        return !deletesRows() && child.columnsOf(reference.key()).stream().anyMatch(child.keyColumns()::contains);
    }

    public ForeignKey.Action action() {
        return parentDeleted ? reference.key().onDelete() : reference.key().onUpdate();
    }

    private boolean acts() {
        return action() != ForeignKey.Action.RESTRICT;
    }

    public boolean deletesRows() {
        return parentDeleted && action() == ForeignKey.Action.CASCADE;
    }

    /** The cascades that this one sets off in turn. */
    public List<Cascade> next(Catalog catalog) {
        Table child = catalog.get(reference.child()).table();
        if (deletesRows()) {
            return ofDelete(catalog, child.name());
        }
        List<Column> changed = child.columnsOf(reference.key());
        return ofUpdate(catalog, child.name()).stream()
                .filter(next -> next.reference.key().parentColumns().stream()
                        .flatMap(name -> child.findColumn(name).stream())
                        .anyMatch(changed::contains))
                .toList();
    }

    /** This cascade and all that can follow from it. */
    public Set<Cascade> closure(Catalog catalog) {
        Set<Cascade> seen = new LinkedHashSet<>();
        Deque<Cascade> open = new ArrayDeque<>(List.of(this));
        while (!open.isEmpty()) {
            Cascade cascade = open.pop();
            if (seen.add(cascade)) {
                open.addAll(cascade.next(catalog));
            }
        }
        return seen;
    }

    /** The columns of the parent that the key refers to; empty if the parent lacks one of them. */
    public List<Column> parentColumns(Table parent) {
        List<Column> found = reference.key().parentColumns().stream()
                .flatMap(name -> parent.findColumn(name).stream())
                .toList();
        return found.size() == reference.key().parentColumns().size() ? found : List.of();
    }

    /**
     * Whether the child's values follow from the parent's. InnoDB compares and copies the stored bytes, which mean
     * something else in a column of another type: a DECIMAL's digits at another scale, or a CHAR's padding in a
     * VARCHAR.
     */
    public boolean keepsValues(Table parent, Table child) {
        List<Column> from = parentColumns(parent);
        List<Column> to = child.columnsOf(reference.key());
        return IntStream.range(0, from.size())
                .allMatch(i -> keepsValues(from.get(i).type(), to.get(i).type()));
    }

    private boolean keepsValues(ColumnType from, ColumnType to) {
        boolean copies = !parentDeleted && action() == ForeignKey.Action.CASCADE;
        if (from.holdsString() || to.holdsString()) {
            boolean pads = from.base() == DataType.CHAR && to.base() != DataType.CHAR;
            boolean trimsWideSpaces = from.base() != DataType.CHAR && to.base() == DataType.CHAR && hasWideSpaces(to);
            boolean paddingCounts = (from.base() == DataType.CHAR) != (to.base() == DataType.CHAR)
                    && to.collation() != null
                    && !to.collation().padsSpaces()
                    && hasWideSpaces(to);
            return from.family() == to.family()
                    && from.charset().equals(to.charset())
                    && !paddingCounts
                    && !(copies && (pads || trimsWideSpaces));
        }

        return from.base() == to.base()
                && from.scale() == to.scale()
                && (from.base() != DataType.DECIMAL || from.length() == to.length())
                && (!copies || from.members().size() <= to.members().size());
    }

    public static boolean hasWideSpaces(ColumnType type) {
        return WIDE.contains(type.charset());
    }
}
