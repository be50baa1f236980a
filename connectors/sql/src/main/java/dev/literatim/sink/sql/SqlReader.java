package dev.literatim.sink.sql;

import static java.util.stream.Collectors.joining;

import dev.literatim.catalog.TableState;
import dev.literatim.compare.SourceCells;
import dev.literatim.compare.TableCopy;
import dev.literatim.compare.TargetReader;
import dev.literatim.position.Position;
import dev.literatim.schema.Column;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/** Reads a SQL target for verify, in transactions that see one moment. */
final class SqlReader implements TargetReader {
    private final SqlTarget target;
    private final Control control;
    private final SqlSession session;
    private final SqlCopy copy;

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
        if (!copy.columnsOf(name).isEmpty()) {
            copy.tables().hasRows(name);
        }
        return true;
    }

    @Override
    public Optional<String> obstacle(Table table) {
        Table mapped = target.mapping().table(table);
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

    /** Replacing a row would lose its values in columns that only the target has. */
    @Override
    public Optional<RowRepair> rowRepair(Table table) {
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
