package dev.literatim.documents;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.literatim.encode.CellEncoder;
import dev.literatim.encode.Format;
import dev.literatim.encode.JsonCells;
import dev.literatim.encode.RowEncoder;
import dev.literatim.schema.Column;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.DataType;
import dev.literatim.schema.Fill;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.ShapedColumns;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import dev.literatim.text.Transcoder;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Spells rows as documents.
 *
 * @param bodies for some tables, the user's own settings and mappings, as the JSON that creates an index
 */
public record DocumentFormat(JsonCells cells, List<Relation> relations, Map<TableName, String> bodies)
        implements Format {
    private static final int LONGEST_NAME_BYTES = 255;

    /** The name under which users find a table's documents. */
    public static String alias(TableName table) {
        return table.toString().toLowerCase(Locale.ROOT);
    }

    @Override
    public CellEncoder cellEncoder(TableName table, Column column, Function<String, Transcoder> transcoders) {
        return column.type().family() == DataType.Family.SET
                ? JsonCells.labelArray(column.type())
                : cells.of(column.type(), transcoders);
    }

    @Override
    public RowEncoder rowEncoder(Table table, Function<String, Transcoder> transcoders) {
        return new DocumentEncoder(
                table,
                cellEncoders(table, transcoders),
                relations.stream().anyMatch(relation -> relation.related().equals(table.name())));
    }

    @Override
    public boolean holdsTables() {
        return true;
    }

    @Override
    public boolean editsJson() {
        return false;
    }

    /** Relations and the user's mappings go by name, and shape an index when it is made. */
    @Override
    public boolean followsRenames() {
        return relations.isEmpty() && bodies.isEmpty();
    }

    @Override
    public Map<String, TableName> tablesNamed() {
        Map<String, TableName> named = new TreeMap<>();
        relations.forEach(relation -> Stream.of(relation.host(), relation.related())
                .forEach(table -> named.put(table + " in " + relation, table)));
        bodies.keySet().forEach(table -> named.put(table + " in --index-mapping", table));
        return named;
    }

    /** The columns by whose values the writer looks for a table's documents. */
    public Set<Column> sought(Table table) {
        Set<Column> sought = new HashSet<>();
        for (Relation relation : relations) {
            if (relation.child().equals(table.name())) {
                sought.addAll(relation.referring(table));
            }
            if (relation.parent().equals(table.name())) {
                table.indexes().stream()
                        .filter(index -> index.unique() && index.onColumnsOnly())
                        .map(table::columnsOf)
                        .forEach(sought::addAll);
            }
        }
        return sought;
    }

    @Override
    public void requireFit(Table table) {
        if (table.keyColumns().isEmpty()) {
            throw new Refusal(
                    table.name()
                            + " has no primary key, so its documents could have no ids.\nGive it one on the source, or leave it out with --exclude.");
        }
        String alias = alias(table.name());
        if (!alias.matches("[^-_+.\\\\/*?\"<>| ,#:][^\\\\/*?\"<>| ,#:]*")
                || alias.getBytes(UTF_8).length > LONGEST_NAME_BYTES) {
            throw new Refusal(
                    "'" + alias
                            + "' cannot be the name of an index.\nGive the table another with --rename, without spaces or signs, or leave it out with --exclude.");
        }
        if ((ShapedColumns.keepsDeleted(table) || ShapedColumns.shardOf(table).isPresent())
                && relations.stream().anyMatch(relation -> relation.involves(table.name()))) {
            throw new Refusal(
                    table.name()
                            + " is merged or keeps its deleted rows, so a foreign key no longer finds its related rows.\nTake it out of --nest and --embed, or out of --merge and --soft-delete.");
        }
        relations.forEach(relation -> relation.requireFit(table));
        FieldNames.requireFit(table, relations);
        if (sought(table).stream().anyMatch(column -> column.type().family() == DataType.Family.SET)) {
            throw new Refusal(
                    table.name()
                            + " is related to another table by a SET column, which an index cannot look up.\nLeave it out with --exclude.");
        }
    }

    @Override
    public String choicesFor(Table table) {
        return cells.largeNumbers() + " "
                + relations.stream()
                        .filter(relation -> relation.involves(table.name()))
                        .toList()
                + (relations.stream().anyMatch(relation -> relation.mayTieByText(table))
                        ? " by the source's weights"
                        : "")
                + bodies.getOrDefault(table.name(), "");
    }

    /** Documents cannot be changed all at once, so only what leaves them as they are is followed in place. */
    @Override
    public @Nullable String obstacle(Table before, Table after) {
        Function<Table, List<Object>> keys = table -> List.of(
                table.keyColumns().stream().map(Column::name).toList(),
                sought(table).stream()
                        .map(column -> column.name() + " " + column.type().collation())
                        .sorted()
                        .toList());
        if (!keys.apply(before).equals(keys.apply(after))) {
            return "its keys have changed";
        }
        if (!before.columns().stream()
                .allMatch(column ->
                        after.findColumn(column.id()).map(DocumentFormat::shape).equals(Optional.of(shape(column))))) {
            return "a column has been dropped, renamed or given another kind of type";
        }
        boolean related = relations.stream().anyMatch(relation -> relation.involves(after.name()));
        return after.columns().stream()
                .filter(column ->
                        before.findColumn(column.id()).isEmpty() && (related || !(column.fill() instanceof Fill.Null)))
                .findFirst()
                .map(column -> "its documents need the new column " + column.name())
                .orElse(null);
    }

    private static List<Object> shape(Column column) {
        ColumnType type = column.type();
        return List.of(
                column.name(),
                type.family(),
                type.scale(),
                type.base() == DataType.BIGINT ? type.unsigned() : "",
                type.base() == DataType.BIT ? type.length() : 0);
    }
}
