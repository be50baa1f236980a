package dev.literatim.source.server;

import dev.literatim.follow.GeneratedColumns;
import dev.literatim.mapping.Mapping;
import dev.literatim.schema.Column;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.Table;
import java.util.Map;
import java.util.function.Supplier;

/**
 * Finds the virtual columns that have no one value. A definition does not keep whether a column is stored, so the
 * source is asked.
 */
final class VirtualColumns {
    private VirtualColumns() {}

    static void requireSteady(SourceConnection source, Table table, Mapping mapping) {
        unsteady(() -> source, table, mapping).entrySet().stream().findFirst().ifPresent(found -> {
            String column = table.name() + "." + found.getKey().name();
            throw new Refusal(
                    "%s is a virtual column whose value depends on %s, so the source holds no one value for it.%nLeave it out with --exclude-columns %1$s, or make it a STORED or plain column on the source."
                            .formatted(column, found.getValue()));
        });
    }

    /** Those that would reach the target, with what each depends on. */
    static Map<Column, String> unsteady(Supplier<SourceConnection> source, Table table, Mapping mapping) {
        Map<Column, String> found = GeneratedColumns.unsteady(
                table,
                column -> source.get()
                        .rows(
                                "SELECT 1 FROM information_schema.columns WHERE table_schema = %s AND table_name = %s AND column_name = %s AND (extra LIKE '%%STORED%%' OR extra LIKE '%%PERSISTENT%%')"
                                        .formatted(
                                                SourceSql.text(table.name().database()),
                                                SourceSql.text(table.name().table()),
                                                SourceSql.text(column.name())))
                        .isEmpty());
        found.keySet()
                .removeIf(column -> mapping.table(table).findColumn(column.id()).isEmpty());
        return found;
    }
}
