package dev.literatim.mapping;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.literatim.schema.ShapedColumns;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;

/**
 * The rows that one source table has in one of the target's.
 *
 * @param shard empty unless that table is merged from several
 */
public record Share(TableName table, String shard) {
    public static Share whole(TableName table) {
        return new Share(table, "");
    }

    /** Takes a table that has been mapped. */
    public static Share of(Table table) {
        return new Share(table.name(), ShapedColumns.shardOf(table).orElse(""));
    }

    /** The same shard of the table's history. */
    public Share history() {
        return new Share(Shaping.historyOf(table), shard);
    }

    @JsonIgnore
    public boolean isWhole() {
        return shard.isEmpty();
    }
}
