package dev.literatim.sink.sql;

import dev.literatim.catalog.CatalogChange;
import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.TableState;
import dev.literatim.connector.CommandInbox;
import dev.literatim.follow.Policy;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.TableName;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a run does with the tables that the last one left, before it reads the log. */
final class Resumption {
    private static final Logger LOG = LoggerFactory.getLogger(Resumption.class);

    private final Control control;
    private final PipelineState state;
    private final Policy policy;
    private final Set<TableName> requested;

    Resumption(Control control, PipelineState state, Policy policy) {
        this.control = control;
        this.state = state;
        this.policy = policy;
        requested = control.requestsAfter(state.progress().lastRequest()).stream()
                .map(CommandInbox.Request::table)
                .collect(Collectors.toSet());
    }

    /** Runs the DDL that is recorded, unless the user has since given up the tables that it is for. */
    void finishDdl(long epoch) {
        control.finish(epoch, control.head().orElseThrow().unfinished(), statement -> {
            if (statement.task() != null) {
                finishTask(epoch, statement, statement.task());
                return;
            }
            List<TableState> concerned = state.tables().stream()
                    .filter(table -> concerns(control, statement, table))
                    .toList();
            if (!concerned.isEmpty() && concerned.stream().allMatch(this::excluded)) {
                giveUp(epoch, concerned);
                return;
            }
            try {
                control.run(statement);
            } catch (SqlSession.Rejected rejected) {
                if (concerned.isEmpty() || !concerned.stream().allMatch(this::leaving)) {
                    throw rejected;
                }
                giveUp(epoch, concerned);
            }
        });
    }

    /** A swap that has begun must end, so it is given up only once it has refused to begin. */
    private void finishTask(long epoch, TargetTables.Deferred statement, Replacement.Task task) {
        try {
            control.run(statement);
        } catch (Refusal refusal) {
            List<TableState> concerned = state.tables().stream()
                    .filter(table -> control.mapped()
                            .mapping()
                            .naming()
                            .table(table.name())
                            .equals(task.swap().name()))
                    .toList();
            if (refusal instanceof SqlSession.Rejected
                    || concerned.isEmpty()
                    || !concerned.stream().allMatch(this::excluded)) {
                throw refusal;
            }
            if (!task.rehearsal()) {
                control.tables().dropIfExists(task.swap().fresh().name());
                control.tables().deferred().forEach(control::run);
            }
            giveUp(epoch, concerned);
        }
    }

    /** The source's names of the tables that a recorded statement is for. */
    static List<TableName> tablesOf(Control control, TargetTables.Deferred statement) {
        Replacement.Task task = statement.task();
        return control.tableStates("").stream()
                .filter(table -> task == null
                        ? concerns(control, statement, table)
                        : control.mapped()
                                .mapping()
                                .naming()
                                .table(table.name())
                                .equals(task.swap().name()))
                .map(TableState::name)
                .toList();
    }

    private static boolean concerns(Control control, TargetTables.Deferred statement, TableState table) {
        TableState mapped = control.mapped().of(table.with(table.name(), null));
        Dialect dialect = control.session().dialect();
        String sql = statement.sql();
        return sql.contains(dialect.quote(mapped.name()))
                || (table.shadow()
                        && sql.contains(dialect.quote(
                                control.place(control.mapped().of(table)).name())))
                || sql.equals(control.tables().createSchema(mapped.name().database()));
    }

    // If this run ends before it has let go of the tables, the next must not take them to be in step.
    private void giveUp(long epoch, List<TableState> tables) {
        tables.forEach(table -> LOG.info(
                "A recorded change to the target's copy of {} is not made, since that copy is given up.",
                table.name()));
        List<TableState> stale = tables.stream()
                .filter(table -> table.phase() == TableState.Phase.LIVE)
                .map(table -> table.pending(table.definition(), table.exact()))
                .toList();
        control.record(epoch, new CatalogChange(List.of(), stale, List.of(), null));
    }

    /** The tables that this run goes on with as they are. */
    List<PhysicalTable> continued() {
        return state.tables().stream()
                .filter(table -> table.phase() == TableState.Phase.LIVE || table.phase() == TableState.Phase.COPYING)
                .filter(table -> !leaving(table))
                .map(table -> control.place(control.mapped().of(table)))
                .toList();
    }

    private boolean excluded(TableState table) {
        return !policy.filter().includes(table.name());
    }

    /** Whether this run is about to let go of the table, or to copy it again. */
    private boolean leaving(TableState table) {
        return excluded(table) || requested.contains(table.name()) || policy.retypes(table);
    }
}
