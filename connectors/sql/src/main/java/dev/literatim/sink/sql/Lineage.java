package dev.literatim.sink.sql;

import dev.literatim.mapping.Naming;
import dev.literatim.schema.Column;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.Fill;
import dev.literatim.schema.Index;
import dev.literatim.schema.Table;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the pipeline made a table from, and what the source has since done to those columns. Whatever else the table has
 * is the user's. All names are the target's.
 *
 * @param columns includes those that are left out now, since an earlier run may have copied them
 * @param key the columns that identify a row
 * @param indexes the names of those of the source's indexes that a target is given
 */
public record Lineage(List<Origin> columns, List<String> key, List<String> indexes) {
    /** For a copy that began before lineages were kept. Every column counts as the pipeline's. */
    static final Lineage UNKNOWN = new Lineage(List.of(), List.of(), List.of());

    /**
     * One of the table's columns.
     *
     * @param now what it is called in the newest definition; null if the source has dropped it
     */
    public record Origin(String name, @Nullable String now, ColumnType type, boolean nullable) {
        public Column column() {
            return new Column(0, name, type, nullable, new Fill.Null(), null, null, false, false);
        }

        Origin called(@Nullable String changed) {
            return new Origin(name, changed, type, nullable);
        }
    }

    /** Of a table that has just this definition, and the columns that the source has dropped. */
    static Lineage of(Table table, List<Column> kept, Naming naming) {
        UnaryOperator<String> named = column -> naming.column(table.name(), column);
        Stream<Origin> present = table.columns().stream().map(column -> origin(column, named));
        Stream<Origin> dropped =
                kept.stream().map(column -> origin(column, named).called(null));
        return new Lineage(
                Stream.concat(present, dropped).toList(),
                table.keyColumns().stream().map(Column::name).map(named).toList(),
                table.indexes().stream()
                        .filter(Index::ordinary)
                        .map(Index::name)
                        .toList());
    }

    /** With the columns that the pipeline has added, which are no more the user's than the source's are. */
    Lineage adding(List<Column> added) {
        return new Lineage(
                Stream.concat(columns.stream(), added.stream().map(column -> origin(column, name -> name)))
                        .toList(),
                key,
                indexes);
    }

    private static Origin origin(Column column, UnaryOperator<String> named) {
        String name = named.apply(column.name());
        return new Origin(name, name, column.type(), column.nullable());
    }

    /** Follows a change between two definitions whose columns are matched by id. */
    Lineage through(Table before, Table after, Naming naming) {
        return new Lineage(
                columns.stream()
                        .map(origin -> before.columns().stream()
                                .filter(column -> naming.column(before.name(), column.name())
                                        .equals(origin.now()))
                                .findFirst()
                                .map(former -> origin.called(after.findColumn(former.id())
                                        .map(column -> naming.column(after.name(), column.name()))
                                        .orElse(null)))
                                .orElse(origin))
                        .toList(),
                key,
                indexes);
    }

    /** Those of a table's columns that are the pipeline's. Takes and gives quoted names. */
    public Map<String, Origin> among(Dialect dialect, List<String> present) {
        Map<String, Origin> found = new LinkedHashMap<>();
        for (Origin origin : columns) {
            ColumnPlan.find(present, dialect.quote(origin.column())).ifPresent(name -> found.putIfAbsent(name, origin));
        }
        return found;
    }

    /** Describes those of a table's columns that are the user's. Takes quoted names. */
    public List<String> strangers(Dialect dialect, List<String> present) {
        Map<String, Origin> own = among(dialect, present);
        return present.stream()
                .filter(name -> !columns.isEmpty() && !own.containsKey(name))
                .map(name -> "column " + name)
                .toList();
    }

    /** The quoted names that the key's columns have in the table. */
    public List<String> keyAmong(Dialect dialect, List<String> present) {
        Map<String, Origin> own = among(dialect, present);
        return key.stream()
                .flatMap(name -> own.entrySet().stream()
                        .filter(entry -> entry.getValue().name().equals(name)))
                .map(Map.Entry::getKey)
                .toList();
    }
}
