package dev.literatim.ddl;

import dev.literatim.schema.Column;
import dev.literatim.schema.ForeignKey;
import dev.literatim.schema.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * All that one CREATE or ALTER asks for, as the parsers collect it. The server does not apply clauses one by one: each
 * refers to the table as it was, so they are kept by kind.
 */
final class Edits {
    /**
     * A column to add, or to put in another's place.
     *
     * @param replaces the former name; null for a new column
     * @param after the column to follow, empty for FIRST, or null to stay in place or go last
     * @param conditional IF EXISTS or IF NOT EXISTS
     */
    record Definition(
            ColumnSpec column,
            @Nullable String replaces,
            @Nullable String after,
            boolean conditional) {}

    /** A change to a column that leaves its type alone. */
    record Adjustment(String column, UnaryOperator<Column> change, boolean ifExists) {}

    record Drop(Dropped what, String name, boolean ifExists) {}

    enum Dropped {
        COLUMN,
        INDEX,
        FOREIGN_KEY,
        /** A foreign key, a unique index, or a check. */
        CONSTRAINT
    }

    record IndexRename(String from, String to) {}

    record ForeignKeySpec(
            @Nullable String name,
            List<String> columns,
            TableName parent,
            List<String> parentColumns,
            ForeignKey.Action onDelete,
            ForeignKey.Action onUpdate,
            IndexSpec index) {}

    final TableName table;
    final List<Definition> definitions = new ArrayList<>();
    final List<Adjustment> adjustments = new ArrayList<>();
    final List<Drop> drops = new ArrayList<>();
    final List<IndexSpec> indexes = new ArrayList<>();
    final List<IndexRename> indexRenames = new ArrayList<>();
    final List<ForeignKeySpec> foreignKeys = new ArrayList<>();
    final CollationChoice collation = new CollationChoice();
    final CollationChoice conversion = new CollationChoice();

    @Nullable
    String engine;

    boolean versioned;

    @Nullable
    String rowEnd;

    /** Why rows change that the log does not show. */
    @Nullable
    String unlogged;

    /** Why some clause could not be read. */
    @Nullable
    String unreadable;

    Edits(TableName table) {
        this.table = table;
    }

    boolean drops(Dropped what, String name) {
        return drops.stream()
                .anyMatch(drop -> drop.what() == what && drop.name().equalsIgnoreCase(name));
    }
}
