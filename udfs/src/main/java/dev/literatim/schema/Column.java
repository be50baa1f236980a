package dev.literatim.schema;

import org.jspecify.annotations.Nullable;

/**
 * One column of a table.
 *
 * @param id stays the same through renames, moves and type changes; a column that an ALTER adds gets an id that no
 *     column had before that ALTER
 * @param defaultText the DEFAULT clause's value as it was written, if there is one
 * @param generatedFrom a generated column's expression, as it was written
 */
public record Column(
        int id,
        String name,
        ColumnType type,
        boolean nullable,
        Fill fill,
        @Nullable String defaultText,
        @Nullable String generatedFrom,
        boolean autoIncrement,
        boolean invisible) {
    public Column withType(ColumnType changed) {
        return new Column(id, name, changed, nullable, fill, defaultText, generatedFrom, autoIncrement, invisible);
    }

    public Column withName(String changed) {
        return new Column(id, changed, type, nullable, fill, defaultText, generatedFrom, autoIncrement, invisible);
    }

    /** A counter and a generated column stay computed, whatever their default. */
    public Column withDefault(Fill changed, @Nullable String text) {
        return new Column(
                id,
                name,
                type,
                nullable,
                autoIncrement || generatedFrom != null ? fill : changed,
                text,
                generatedFrom,
                autoIncrement,
                invisible);
    }

    public Column withId(int changed) {
        return new Column(changed, name, type, nullable, fill, defaultText, generatedFrom, autoIncrement, invisible);
    }

    public Column asNullable() {
        return new Column(id, name, type, true, fill, defaultText, generatedFrom, autoIncrement, invisible);
    }

    public Column withInvisible(boolean changed) {
        return new Column(id, name, type, nullable, fill, defaultText, generatedFrom, autoIncrement, changed);
    }
}
