package dev.literatim.mapping;

import dev.literatim.catalog.GhostNames;
import dev.literatim.schema.Column;
import dev.literatim.schema.ShapedColumns;
import dev.literatim.schema.TableName;
import java.io.Serializable;
import java.util.Locale;

/**
 * A column that the target has beside the source's.
 *
 * @param text the value of a constant
 */
public record AddedColumn(TablePattern tables, String name, Kind kind, String text) implements Serializable {
    private static final String CONSTANT = "constant:";

    public enum Kind {
        CONSTANT,
        /** When the row's last change was committed, or when it was copied. */
        TIME,
        /** The transaction of that change. A copied row has none. */
        POSITION
    }

    /** From {@code db.table.column=what}. Throws {@link IllegalArgumentException} with a message for the user. */
    public static AddedColumn parse(String rule, String database) {
        String[] halves = rule.split("=", 2);
        ColumnPattern column = ColumnPattern.parse(halves[0], database);
        if (column.column().replaceAll("\\\\.", "").matches("(?s).*[*?].*")) {
            throw new IllegalArgumentException("the new column's name takes no wildcards");
        }
        String name = Naming.Rename.parts(column.column()).get(0);
        TablePattern tables = new TablePattern(column.tables());
        String what = halves.length < 2 ? "" : halves[1].stripLeading();
        if (what.startsWith(CONSTANT)) {
            return new AddedColumn(tables, name, Kind.CONSTANT, what.substring(CONSTANT.length()));
        }
        return switch (what.strip()) {
            case "time" -> new AddedColumn(tables, name, Kind.TIME, "");
            case "position" -> new AddedColumn(tables, name, Kind.POSITION, "");
            default -> throw new IllegalArgumentException("after = comes time, position, or constant:TEXT");
        };
    }

    /** What holds for a table holds for its {@link GhostNames}, which can then take its place. */
    boolean appliesTo(TableName table) {
        return tables.matches(table) || GhostNames.originals(table).stream().anyMatch(tables::matches);
    }

    Column column(int number) {
        return switch (kind) {
            case CONSTANT -> ShapedColumns.constant(number, name, text);
            case TIME -> ShapedColumns.changeTime(number, name);
            case POSITION -> ShapedColumns.changePosition(number, name);
        };
    }

    @Override
    public String toString() {
        return tables + "." + name + "="
                + (kind == Kind.CONSTANT ? CONSTANT + text : kind.name().toLowerCase(Locale.ROOT));
    }
}
