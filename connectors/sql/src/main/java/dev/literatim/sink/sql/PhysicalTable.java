package dev.literatim.sink.sql;

import dev.literatim.catalog.TableState;
import dev.literatim.mapping.Share;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;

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

    Share share() {
        return new Share(name, Share.of(table).shard());
    }
}
