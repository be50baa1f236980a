package dev.literatim.sink.sql;

import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.Progress;
import dev.literatim.follow.Policy;
import dev.literatim.position.Position;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** The target's tables for the commands that work beside the job, on one session. */
public final class SqlCopy implements AutoCloseable {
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

    UnionRecords unionRecords() {
        return new UnionRecords(control);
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

    /** What a run would set aside in these tables. */
    List<Suspended> toSuspend(List<Table> tables) {
        return new ExistingTables(control, false).toSuspend(tables);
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

    Optional<Position> position() {
        return control.head()
                .filter(head -> head.unfinished().isEmpty())
                .map(Control.Head::progress)
                .map(Progress::position)
                .filter(position -> WorkerOffset.beyond(control, position).isEmpty());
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

    @Override
    public void close() {
        session.close();
    }
}
