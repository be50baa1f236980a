package dev.literatim.table;

import dev.literatim.schema.Column;
import dev.literatim.schema.Table;
import java.io.Serializable;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/**
 * What one query reads of one table: its rows are the fields, and then the metadata.
 *
 * @param key the declared primary key, if the query reads all of it
 * @param batch it is read once, from a snapshot
 */
record Scan(
        TableSelection tables,
        List<Field> fields,
        List<String> key,
        List<Metadata> metadata,
        RowOptions options,
        Watermarks watermarks,
        boolean batch)
        implements Serializable {
    enum Watermarks {
        NONE,
        /** Flink makes them from one of the rows' columns. */
        OF_COLUMN,
        SOURCE
    }

    /** Whether the order of different rows' changes matters. Otherwise they are sorted into fewer packets. */
    boolean isOrdered() {
        return options.appends() || watermarks == Watermarks.OF_COLUMN;
    }

    /** Whether a row's metadata says which change made it. */
    boolean hasOrigins() {
        return metadata.stream().anyMatch(Metadata::ofChange);
    }

    /** Whether a row can be retracted only with the metadata that it was given. */
    boolean isVersioned() {
        return hasOrigins() && !options.appends() && !batch;
    }

    boolean retractsTables() {
        return !batch && options.onTruncate() == RowOptions.OnTruncate.RETRACT;
    }

    /**
     * The columns whose values say where a row goes, and which row it is. Without a key, rows that the query cannot
     * tell apart may stand in for each other, unless they have metadata of their own.
     */
    List<Column> identity(Table table) {
        if (batch) {
            return List.of();
        }
        return table.rowKey().isPresent() ? table.keyColumns() : isVersioned() ? table.columns() : columns(table);
    }

    /** The source's columns for the fields, without any that it lacks. */
    List<Column> columns(Table table) {
        return fields.stream()
                .flatMap(field -> table.findColumn(field.name()).stream())
                .toList();
    }

    /** The same for any two scans that can take over each other's state. */
    String signature() {
        return "%s (%s) key %s, metadata %s, %s, on truncate %s, %s, encoding %s"
                .formatted(
                        tables.pattern(),
                        fields.stream().map(Field::form).collect(Collectors.joining(", ")),
                        key,
                        metadata.stream().map(Metadata::key).toList(),
                        options.appends() ? "append" : "retract",
                        options.onTruncate().name().toLowerCase(Locale.ROOT),
                        options.copied() ? "with a copy" : "without a copy",
                        options.encodings());
    }
}
