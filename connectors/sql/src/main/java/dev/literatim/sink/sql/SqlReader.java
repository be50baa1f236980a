package dev.literatim.sink.sql;

import static java.util.stream.Collectors.joining;

import dev.literatim.catalog.TableState;
import dev.literatim.compare.SourceCells;
import dev.literatim.compare.TableCopy;
import dev.literatim.compare.TargetReader;
import dev.literatim.mapping.Shaping;
import dev.literatim.position.Position;
import dev.literatim.schema.Column;
import dev.literatim.schema.ShapedColumns;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import dev.literatim.union.Contribution;
import dev.literatim.union.UnionTable;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Reads a SQL target for verify, in transactions that see one moment. */
final class SqlReader implements TargetReader {
    private final SqlTarget target;
    private final Control control;
    private final SqlSession session;
    private final SqlCopy copy;

    /** The members of merged tables, at the open snapshot. */
    private final Map<TableName, Map<String, UnionTable.Member>> unions = new HashMap<>();

    SqlReader(SqlTarget target) {
        this.target = target;
        control = target.connectRecorded();
        session = control.session();
        copy = new SqlCopy(control);
    }

    /**
     * Begins a transaction that sees one moment, and returns its position; empty while recorded DDL has still to run,
     * or some writers are ahead of it.
     */
    @Override
    public Optional<Position> openSnapshot() {
        session.rollBack();
        unions.clear();
        session.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ");
        return copy.position();
    }

    @Override
    public void releaseSnapshot() {
        session.rollBack();
    }

    @Override
    public List<TableState> states(Collection<Long> ids) {
        return control.tableStates(
                ids.stream().map(Object::toString).collect(joining(", ", " AND table_id IN (", ") ORDER BY table_id")));
    }

    @Override
    public boolean transactional() {
        return true;
    }

    /** A table that a transaction has read stays locked against DDL. */
    @Override
    public boolean pin(TableName table) {
        TableName name = target.mapping().naming().table(table);
        for (TableName held :
                target.mapping().shaping().hasHistory(table) ? List.of(name, Shaping.historyOf(name)) : List.of(name)) {
            if (!copy.columnsOf(held).isEmpty()) {
                copy.tables().hasRows(held);
            }
        }
        return true;
    }

    @Override
    public Optional<String> obstacle(Table table) {
        Table mapped = target.mapping().table(table);
        return lack(mapped)
                .or(() -> target.mapping().shaping().hasHistory(table.name())
                        ? lack(Contribution.versionsOf(mapped).withName(Shaping.historyOf(mapped.name())))
                        : Optional.empty())
                .or(() -> ShapedColumns.shardOf(mapped).flatMap(shard -> strayShard(mapped.name(), shard)));
    }

    /**
     * Rows under a name that no pipeline has would be compared with nothing. The first of this pipeline's shards looks
     * for them.
     */
    private Optional<String> strayShard(TableName name, String shard) {
        Map<String, UnionTable.Member> members = unions.computeIfAbsent(
                name,
                unused -> new UnionRecords(control)
                        .read(name)
                        .map(UnionTable::members)
                        .orElse(Map.of()));
        if (!members.entrySet().stream()
                .filter(member -> member.getValue().pipeline().equals(control.pipeline()))
                .findFirst()
                .map(Map.Entry::getKey)
                .equals(Optional.of(shard))) {
            return Optional.empty();
        }
        Dialect dialect = session.dialect();
        return session
                .strings(
                        "SELECT DISTINCT " + dialect.quote(ShapedColumns.shard(shard)) + " FROM " + dialect.quote(name))
                .stream()
                .filter(found -> found == null || !members.containsKey(found))
                .map(found -> name + " has rows of the shard '" + found
                        + "', which no pipeline has written. Delete them there")
                .findFirst();
    }

    private Optional<String> lack(Table mapped) {
        Set<String> copied = copy.columnsOf(mapped.name());
        Dialect dialect = session.dialect();
        List<String> lacking = mapped.columns().stream()
                .filter(column -> !copied.contains(dialect.quote(column).toLowerCase(Locale.ROOT)))
                .map(Column::name)
                .toList();
        return lacking.isEmpty()
                ? Optional.empty()
                : Optional.of(
                        copied.isEmpty()
                                ? "the target has no table " + mapped.name()
                                : "the target lacks the columns " + lacking);
    }

    @Override
    public TableCopy copyOf(Table table, List<Table> others, SourceCells source) {
        return new SqlTableCopy(copy, target.mapping(), table, source);
    }

    /**
     * Replacing a row would lose its values in columns that only the target has, and would leave no trace in a history.
     */
    @Override
    public Optional<RowRepair> rowRepair(Table table) {
        if (target.mapping().sharesTable(table.name())
                || target.mapping().shaping().hasHistory(table.name())) {
            return Optional.empty();
        }
        Table mapped = target.mapping().table(table);
        PhysicalTable place = new PhysicalTable(mapped.name(), mapped);
        control.guard().read(List.of(place));
        session.rollBack();
        return control.guard().extraColumns().of(place).isEmpty()
                ? Optional.of(new SqlRowRepair(copy, control.guard(), place))
                : Optional.empty();
    }

    @Override
    public void close() {
        copy.close();
    }
}
