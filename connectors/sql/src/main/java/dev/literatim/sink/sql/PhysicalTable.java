package dev.literatim.sink.sql;

import dev.literatim.catalog.TableState;
import dev.literatim.schema.ShapedColumns;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import dev.literatim.union.UnionTable;

/**
 * A table in the target.
 *
 * @param name differs from the definition's for a shadow
 */
public record PhysicalTable(TableName name, Table table) {
    /** Where a table's rows go at present. */
    static PhysicalTable of(TableState state, String pipelineTag) {
        return new PhysicalTable(
                state.shadow()
                        ? new TableName(
                                state.name().database(),
                                "_literatim_" + pipelineTag + "_" + state.copy() + "_" + state.id())
                        : state.name(),
                state.table());
    }

    /** The rows that one source table has in one of the target's. */
    record Share(TableName name, String shard) {
        static Share whole(TableName name) {
            return new Share(name, UnionTable.WHOLE);
        }
    }

    Share share() {
        return new Share(name, ShapedColumns.shardOf(table).orElse(UnionTable.WHOLE));
    }
}
