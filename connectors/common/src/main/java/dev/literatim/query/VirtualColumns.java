package dev.literatim.query;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.literatim.ddl.GeneratedColumns;
import dev.literatim.mapping.Mapping;
import dev.literatim.schema.Column;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.Table;
import java.util.Map;
import java.util.function.Predicate;

/** Finds the virtual columns that have no one value. A definition does not keep whether a column is stored. */
public final class VirtualColumns {
    private VirtualColumns() {}

    /** Takes the table's SHOW CREATE TABLE. */
    public static void requireSteady(Table table, byte[] shown, Mapping mapping, Predicate<Column> read) {
        unsteady(table, column -> new String(shown, UTF_8).contains(column.generatedFrom() + " VIRTUAL"), mapping)
                .entrySet()
                .stream()
                .filter(found -> read.test(found.getKey()))
                .findFirst()
                .ifPresent(found -> {
                    throw new Refusal(
                            "%s is a virtual column whose value depends on %s, so the source holds no one value for it.%nLeave it out with --exclude-columns %1$s, or make it a STORED or plain column on the source."
                                    .formatted(
                                            table.name() + "." + found.getKey().name(), found.getValue()));
                });
    }

    /** Those that would reach the target, with what each depends on. */
    public static Map<Column, String> unsteady(Table table, Predicate<Column> virtual, Mapping mapping) {
        Map<Column, String> found = GeneratedColumns.unsteady(table, virtual);
        found.keySet()
                .removeIf(column -> mapping.table(table).findColumn(column.id()).isEmpty());
        return found;
    }
}
