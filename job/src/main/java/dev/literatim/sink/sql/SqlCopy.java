package dev.literatim.sink.sql;

import static java.util.stream.Collectors.joining;

import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.TableState;
import dev.literatim.delivery.ControlRecord;
import dev.literatim.delivery.Snapshots;
import dev.literatim.follow.Policy;
import dev.literatim.position.Position;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** The target's tables for the commands that work beside the job, on one session. */
public final class SqlCopy implements Snapshots, AutoCloseable {
    private final Control control;
    private final SqlSession session;
    private final TargetRows rows;

    SqlCopy(Control control) {
        this.control = control;
        session = control.session();
        rows = session.dialect().rows(session);
    }

    public SqlSession session() {
        return session;
    }

    public TargetRows rows() {
        return rows;
    }

    public TargetTables tables() {
        return control.tables();
    }

    /** Runs work that deletes and loads a table's rows, and refuses before the commit if the table is not fit. */
    public void replacingRows(PhysicalTable place, Runnable work) {
        control.guard().deleting(place);
        work.run();
        control.guard().approve();
    }

    /** Whether replacing one of this table's rows would lose values in columns that only the target has. */
    public boolean hasExtraColumns(Table table) {
        PhysicalTable place = new PhysicalTable(table.name(), table);
        control.guard().read(List.of(place));
        session.rollBack();
        return !control.guard().extraColumns().of(place).isEmpty();
    }

    public List<SchemaMismatch> misfitsOfControlTables() {
        return control.schema().mismatches();
    }

    /** Of the tables that the pipeline has, and that a run would go on with. */
    public List<SchemaMismatch> misfitsInUse(Policy policy, List<TableName> pipeline) {
        PipelineState state = control.schema().exists() ? control.state() : null;
        if (state == null || !control.head().orElseThrow().unfinished().isEmpty()) {
            return List.of();
        }
        Set<TableName> names = canonical(pipeline);
        return control.guard().mismatches(new Resumption(control, state, policy).continued(), () -> names);
    }

    /** Of the tables that the target has in the place of these. */
    public List<SchemaMismatch> misfitsBeforehand(List<Table> tables, List<TableName> pipeline, boolean overwrite) {
        return new ExistingTables(control, overwrite).mismatches(tables, canonical(pipeline));
    }

    /** Refuses two names that the target takes for one. */
    public void requireApart(List<TableName> names) {
        new ExistingTables(control, false).requireApart(names);
    }

    private Set<TableName> canonical(List<TableName> names) {
        return names.stream().map(session.inspector()::canonical).collect(Collectors.toSet());
    }

    /** The statements that the control tables still need. */
    public List<String> missingControlTables() {
        return control.schema().missing();
    }

    /** The target's columns of a table, in lower case; empty if there is no such table. */
    public Set<String> columnsOf(TableName table) {
        Dialect dialect = session.dialect();
        return Set.copyOf(session.query(
                "SELECT column_name FROM information_schema.columns WHERE table_schema = ? AND table_name = ?",
                row -> dialect.quote(row.getString(1)).toLowerCase(Locale.ROOT),
                dialect.adapt(table.database()),
                dialect.adapt(table.table())));
    }

    /**
     * Begins a transaction that sees one moment, and returns its position; empty while recorded DDL has still to run,
     * or some writers are ahead of it.
     */
    @Override
    public Optional<Position> openSnapshot() {
        session.rollBack();
        session.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ");
        return position();
    }

    private Optional<Position> position() {
        return control.head()
                .filter(head -> head.unfinished().isEmpty())
                .map(Control.Head::progress)
                .map(progress -> Position.parse(progress.position()))
                .filter(position -> WorkerOffset.beyond(control, position).isEmpty());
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

    /** Begins a transaction during which no job can commit, and returns where the pipeline stands. */
    public Optional<Position> lock() {
        session.rollBack();
        session.strings(
                "SELECT pipeline FROM " + control.own(ControlTable.PIPELINES) + " FOR UPDATE", control.pipeline());
        new ControlRecords(control).closed().ifPresent(refusal -> {
            throw refusal;
        });
        return position();
    }

    /** Fences off every job, for good, once the transaction of {@link #lock} commits. */
    public void finishPipeline() {
        Control.Head head = control.head().orElseThrow();
        if (!control.claim(head, head.owner())) {
            throw new IllegalStateException("The pipeline was not locked");
        }
        new ControlRecords(control).write(new ControlRecord.CutOver(System.currentTimeMillis(), null));
    }

    @Override
    public void close() {
        session.close();
    }
}
