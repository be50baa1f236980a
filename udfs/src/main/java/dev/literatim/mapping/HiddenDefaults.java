package dev.literatim.mapping;

import dev.literatim.catalog.Exposure;
import dev.literatim.schema.Column;
import dev.literatim.schema.Fill;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;

/** Takes the defaults of hidden columns out of a definition, which is stored in the target. Many rows may hold them. */
public final class HiddenDefaults {
    private static final String WITHHELD = "(hidden default)";

    private HiddenDefaults() {}

    public static Table withheld(Table table, Mapping mapping) {
        return table.withColumns(table.columns().stream()
                .map(column -> withheld(table.name(), column, mapping))
                .toList());
    }

    private static Column withheld(TableName table, Column column, Mapping mapping) {
        if (!hasHiddenLiteral(table, column, mapping)) {
            return column;
        }
        // Only a hash depends on the value. A row that leaves such a column out is then read from the source.
        return column.withDefault(
                mapping.level(table, column.name()) == Exposure.Level.HASH
                        ? new Fill.Computed()
                        : new Fill.Constant(new byte[0]),
                WITHHELD);
    }

    /** An empty default gives nothing away, and withholding it would cost a copy whenever a row leaves it out. */
    private static boolean hasHiddenLiteral(TableName table, Column column, Mapping mapping) {
        return column.defaultText() != null
                && column.fill() instanceof Fill.Constant constant
                && constant.cell().length > 0
                && mapping.hides(table, column.name());
    }

    /** Whether a stored definition still has such a default, as format version 1 kept them. */
    public static boolean showsAny(Table table, Mapping mapping) {
        return table.columns().stream()
                .anyMatch(column ->
                        hasHiddenLiteral(table.name(), column, mapping) && !WITHHELD.equals(column.defaultText()));
    }

    /** Whether a definition that was made from a stored one lacks a default that its own rules need. */
    public static boolean lacksAny(Table table, Mapping mapping) {
        return table.columns().stream()
                .anyMatch(column -> WITHHELD.equals(column.defaultText())
                        && mapping.level(table.name(), column.name()) != Exposure.Level.NOTHING
                        && (column.fill() instanceof Fill.Constant || !mapping.hides(table.name(), column.name())));
    }
}
