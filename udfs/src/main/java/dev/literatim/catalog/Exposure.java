package dev.literatim.catalog;

import dev.literatim.schema.Column;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.TableName;
import java.util.List;
import java.util.Optional;

/**
 * How much of each of a table's columns the pipeline has let through. It outlives the table's definition, so that
 * hidden values are not taken for new ones when they come back.
 */
public record Exposure(TableName table, List<Entry> columns) {
    public Exposure {
        columns = List.copyOf(columns);
    }

    /** From the least that the target learns to the most. */
    public enum Level {
        /** Left out, or made constant. */
        NOTHING,
        HASH,
        CLEAR
    }

    /** The type is without what a copy of the column may lose, such as its collation. */
    public record Entry(String name, String type, Level level) {
        public static Entry of(Column column, Level level) {
            ColumnType type = column.type();
            return new Entry(column.name(), type.base() + "(" + type.length() + "," + type.scale() + ")", level);
        }

        public boolean hidden() {
            return level != Level.CLEAR;
        }
    }

    public Optional<Entry> find(String column) {
        return columns.stream()
                .filter(entry -> entry.name().equalsIgnoreCase(column))
                .findFirst();
    }

    /** Whether it has a column of this name and type. */
    public boolean has(Entry column) {
        return find(column.name())
                .filter(own -> own.type().equals(column.type()))
                .isPresent();
    }

    public List<Entry> hidden() {
        return columns.stream().filter(Entry::hidden).toList();
    }
}
