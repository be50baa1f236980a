package dev.literatim.sink.sql;

import dev.literatim.connector.Finding;
import dev.literatim.mapping.Mapping;
import dev.literatim.schema.Column;
import dev.literatim.schema.ShapedColumns;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import dev.literatim.union.Contribution;
import dev.literatim.union.Joining;
import dev.literatim.union.UnionTable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Works out for {@code check} what a first run would make of the shards. */
record UnionForecast(SqlSession session) implements Joining.Context {
    /** Takes mapped tables, and gives each merged one once. A shard that does not fit is a finding. */
    List<Table> merged(List<Table> tables, List<Finding> findings) {
        List<Table> whole = new ArrayList<>();
        Map<TableName, UnionTable> unions = new LinkedHashMap<>();
        for (Table table : tables) {
            if (ShapedColumns.shardOf(table).isEmpty()) {
                whole.add(table);
                continue;
            }
            Contribution shard = Contribution.of(
                    "", 0, table, Mapping.NONE, session.dialect().format()::choicesFor);
            Finding.collecting(
                    findings,
                    () -> unions.compute(
                            table.name(),
                            (name, union) -> union == null
                                    ? UnionTable.of(shard)
                                    : Joining.join(name, union, shard, null, this)
                                            .orElseThrow()));
        }
        unions.values().forEach(union -> whole.add(union.table()));
        return whole;
    }

    @Override
    public boolean holds(Table table, Column wide, Column narrow) {
        return session.dialect().holds(table, wide, narrow);
    }

    @Override
    public String canonical(String column) {
        return session.inspector().canonicalColumn(session.dialect().quote(column));
    }

    @Override
    public Joining.Standing standing(String shard, UnionTable.Member member) {
        return Joining.Standing.IN_STEP;
    }
}
