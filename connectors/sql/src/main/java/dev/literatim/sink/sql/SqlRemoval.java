package dev.literatim.sink.sql;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.literatim.catalog.Catalog;
import dev.literatim.catalog.CatalogChange;
import dev.literatim.catalog.PipelineState;
import dev.literatim.connector.ControlRecord;
import dev.literatim.connector.Finding;
import dev.literatim.connector.Finishing;
import dev.literatim.connector.Removal;
import dev.literatim.history.ChangeClock;
import dev.literatim.history.OpenHistories;
import dev.literatim.mapping.Naming;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The pipeline's rows go last but for the control tables, since they tell what else there is to do. */
final class SqlRemoval implements Removal {
    private static final String OWNER = "remove";

    private final Control control;
    private final SqlSession session;
    private final String schema;

    SqlRemoval(Control control, String schema) {
        this.control = control;
        this.schema = schema;
        session = control.session();
    }

    @Override
    public boolean isRunning() {
        return control.hasWriters();
    }

    @Override
    public List<Step> steps(List<Finding> left) {
        List<Step> steps = new ArrayList<>();
        if (!control.schema().exists()) {
            return steps;
        }
        control.head().ifPresent(head -> {
            steps.add(step("Fence off any job that comes back meanwhile", () -> fence(head)));
            if (!head.unfinished().isEmpty()) {
                steps.add(step("Finish the schema change that the last run began", () -> finishDdl(left)));
            }
            if (!OpenHistories.of(control.state()).tables().isEmpty()) {
                steps.add(step(Removal.END_HISTORIES, () -> endHistories(left)));
            }
            List<Suspended> suspended = new Suspensions(control).own();
            if (!suspended.isEmpty()) {
                steps.add(step(
                        "Put back the "
                                + suspended.stream().map(Suspended::description).collect(joining(", the ")),
                        () -> putBack(left)));
            }
            List<TableName> shadows = shadows();
            if (!shadows.isEmpty() || !head.unfinished().isEmpty()) {
                steps.add(step(
                        "Drop the shadow tables"
                                + shadows.stream().map(name -> " " + name).collect(joining(",")),
                        () -> shadows()
                                .forEach(name -> ddl("DROP TABLE IF EXISTS "
                                        + session.dialect().quote(name)))));
            }
            steps.add(step("Delete its record and spool from the control tables in " + schema, this::deleteRows));
        });
        if (others().isEmpty()) {
            steps.add(step(
                    "Drop the control tables, and " + schema + " if it holds nothing else",
                    () -> dropControlTables(left)));
        }
        session.commit();
        return steps;
    }

    private Step step(String what, Runnable work) {
        return new Step(what, () -> {
            work.run();
            session.commit();
        });
    }

    private void ddl(String statement) {
        session.lockRetry().repeating(() -> session.execute(statement));
        session.commit();
    }

    private void fence(Control.Head seen) {
        if (!control.claim(seen, OWNER)) {
            throw new Refusal(
                    "A job has just started on the pipeline, so nothing has been removed. Stop it, and run remove again.");
        }
    }

    /** In the middle of a swap the table's rows may lie under a shadow's name, so that must end first. */
    private void finishDdl(List<Finding> left) {
        Control.Head head = control.head().orElseThrow();
        control.finish(head.epoch(), head.unfinished(), statement -> {
            try {
                control.run(statement);
            } catch (Refusal refusal) {
                if (statement.task() != null && refusal instanceof SqlSession.Rejected) {
                    throw refusal;
                }
                session.rollBack();
                left.add(new Finding(
                        Finding.Level.WARNING, "The target has not taken this change: " + statement.sql(), null));
            }
        });
    }

    private void endHistories(List<Finding> left) {
        PipelineState state = requireNonNull(control.state());
        Naming naming = namingOf(control);
        ChangeClock clock = new StoredClock(control, true).clock();
        clock.tick(state.progress().sourceMillis());
        Unions unions =
                new Unions(control, Catalog.of(state), new CatalogChange(List.of(), List.of(), List.of(), null));
        HistoryOperations histories = new HistoryOperations(control, clock, unions);
        OpenHistories.of(state).tables().values().stream()
                .map(naming::share)
                .forEach(share -> histories.end(new ShareSql(session, share.table(), share.shard()), true));
        unions.finish();
        control.recordUnfinished(
                control.head().orElseThrow().epoch(), control.tables().deferred());
        session.commit();
        finishDdl(left);
    }

    private static Naming namingOf(Control pipeline) {
        return new ControlRecords(pipeline)
                .read(ControlRecord.Options.class)
                .map(ControlRecord.Options::naming)
                .orElse(Naming.SAME);
    }

    /** The record is the only place that has the definitions of what the job took off an application's tables. */
    private void putBack(List<Finding> left) {
        Suspensions suspensions = new Suspensions(control);
        Map<TableName, String> heirs = tablesOfOthers();
        for (Suspended one : suspensions.own()) {
            Stream.of(one.table(), one.parent())
                    .flatMap(table -> Stream.ofNullable(heirs.get(table)))
                    .findFirst()
                    .ifPresent(heir -> {
                        suspensions.handOver(one, heir);
                        left.add(new Finding(
                                Finding.Level.NOTE,
                                "The " + one.description() + " stays aside until the cut-over of the pipeline '" + heir
                                        + "'.",
                                null));
                    });
        }
        session.commit();
        suspensions.restorations(Set.of(), left).forEach((name, ways) -> restore(name, ways, left));
    }

    private void restore(String name, List<Finishing.Way> ways, List<Finding> left) {
        String answer = "";
        for (Finishing.Way way : ways) {
            Optional<String> refused = new SqlCutover(control).run(way);
            if (refused.isEmpty()) {
                Optional.ofNullable(way.caveat())
                        .ifPresent(caveat -> left.add(new Finding(
                                Finding.Level.WARNING, "The " + name + " could not be made in full.", caveat)));
                return;
            }
            answer = answer.isEmpty() ? refused.get() : answer;
        }
        left.add(new Finding(
                Finding.Level.MANUAL,
                "The target refused the " + name + ": " + answer,
                "Remove the cause, and run: " + ways.get(0).statements().get(0) + ";"));
    }

    /** The tables that another pipeline still writes to, each with that pipeline's name. */
    private Map<TableName, String> tablesOfOthers() {
        Map<TableName, String> tables = new HashMap<>();
        for (String pipeline : others()) {
            Control other = new Control(session, pipeline, schema, control.mapped());
            ControlRecords notes = new ControlRecords(other);
            Naming naming = namingOf(other);
            if (notes.closed().isEmpty()) {
                other.tableStates("")
                        .forEach(table ->
                                tables.put(session.inspector().canonical(naming.table(table.name())), pipeline));
            }
        }
        return tables;
    }

    private List<String> others() {
        return session.strings(
                "SELECT pipeline FROM " + control.table(ControlTable.PIPELINES) + " WHERE pipeline <> ?",
                control.pipeline());
    }

    private List<TableName> shadows() {
        return session
                .query(
                        "SELECT table_schema, table_name FROM information_schema.tables WHERE table_name LIKE ? ORDER BY 1, 2",
                        row -> new TableName(row.getString(1), row.getString(2)),
                        control.sparePrefix() + "%")
                .stream()
                .filter(name -> name.table().startsWith(control.sparePrefix()))
                .toList();
    }

    private void deleteRows() {
        new UnionRecords(control).disown();
        for (ControlTable table : ControlTable.values()) {
            session.update("DELETE FROM " + control.own(table), control.pipeline());
        }
    }

    private void dropControlTables(List<Finding> left) {
        String drop = Stream.of(ControlTable.values()).map(control::table).collect(joining(", ", "DROP TABLE ", ""));
        try {
            if (others().isEmpty()) {
                ddl(drop);
                dropSchema(left);
            }
        } catch (SqlSession.Rejected rejected) {
            session.rollBack();
            left.add(new Finding(
                    Finding.Level.MANUAL,
                    "The control tables are empty, and this user cannot drop them: " + rejected.answer(),
                    "Have their owner run: " + drop + ";"));
        }
    }

    private void dropSchema(List<Finding> left) {
        try {
            if (control.tables().dropSchemaIfEmpty(schema)) {
                return;
            }
        } catch (SqlSession.Rejected inUseOrNotOurs) {
            session.rollBack();
        }
        left.add(new Finding(
                Finding.Level.NOTE,
                schema + " stays, since it may hold something else or is not this user's to drop.",
                null));
    }

    @Override
    public void close() {
        session.close();
    }
}
