package dev.literatim.cutover;

import static java.util.Objects.requireNonNull;

import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.Progress;
import dev.literatim.catalog.TableState;
import dev.literatim.check.Finding;
import dev.literatim.config.SourceSettings;
import dev.literatim.delivery.ControlRecord;
import dev.literatim.delivery.StateStore;
import dev.literatim.position.Position;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.TableName;
import dev.literatim.sink.sql.Finishing;
import dev.literatim.sink.sql.SqlCopy;
import dev.literatim.sink.sql.SqlSession;
import dev.literatim.sink.sql.SqlTarget;
import dev.literatim.source.binlog.History;
import dev.literatim.source.binlog.LogScan;
import dev.literatim.source.server.Replication;
import dev.literatim.source.server.SourceConnection;
import dev.literatim.source.server.SourcePositions;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;

/** The steps of a cut-over. Until {@link #finishPipeline} it can be given up, and the pipeline goes on as before. */
public final class Cutover implements AutoCloseable {
    private final SourceSettings settings;
    private final SqlTarget target;
    private final SourceConnection source;
    private final StateStore stateStore;
    private final String began;

    /** What became of the plan. A task that the target refused is a problem among the findings. */
    public record Outcome(List<String> done, List<Finding> left) {}

    /** The state store stays the caller's. */
    public Cutover(SourceSettings settings, SqlTarget target, StateStore stateStore) {
        this.settings = settings;
        this.target = target;
        this.stateStore = stateStore;
        source = SourceConnection.open(settings.server());
        began = SourcePositions.logged(source);
    }

    public boolean sourceIsReadOnly() {
        return !Set.of("0", "OFF").contains(source.value("SELECT @@global.read_only"));
    }

    /**
     * Why writes may still be on their way to the source from another server, with the remedy. There {@code read_only}
     * proves nothing, so it takes the user's word that the writers have stopped.
     */
    public Optional<String> upstream(boolean writesStopped) {
        List<Replication.Channel> channels;
        try {
            channels = Replication.channels(source);
        } catch (Refusal unknown) {
            return Optional.of(String.valueOf(unknown.getMessage()));
        }
        Optional<String> replica = channels.stream()
                .filter(channel -> !writesStopped || !channel.level())
                .findFirst()
                .map(channel -> "The source is " + channel + ". Its primary may hold writes that it does not.\n"
                        + (hasOwnTransactions() ? "Stop" : "Point --source at the primary, or stop")
                        + " the application, let the replica catch up and pass --writes-stopped."
                        + (channel.running()
                                ? ""
                                : " If it has been promoted, run RESET %s ALL there."
                                        .formatted(source.version().mySqlAtLeast(80_022) ? "REPLICA" : "SLAVE")));
        return replica.isPresent() || writesStopped || !Replication.clustered(source)
                ? replica
                : Optional.of(
                        "The source is one member of a cluster, whose other members may still take writes.\nStop the application, and pass --writes-stopped.");
    }

    /** A replica's own are in the pipeline's position, and its primary is then refused for lacking them. */
    private boolean hasOwnTransactions() {
        String server = History.serverOf(source);
        return source.version().mariaDb()
                ? Position.parse(began).lastOfEachServer().stream()
                        .anyMatch(last -> Long.toString(last.server()).equals(server))
                : began.contains(server);
    }

    public long transactionsBehind() {
        return Position.parse(state().progress().position()).lacking(Position.parse(began));
    }

    /**
     * Refuses if the pipeline's tables have changed since the cut-over began. Administrators and replication pass
     * read_only.
     */
    private void requireStill() {
        LogScan.firstChange(settings, began, SourcePositions.logged(source), Set.copyOf(tables()))
                .ifPresent(gtid -> {
                    throw new Refusal(
                            "The source is still taking writes, such as the transaction " + gtid
                                    + ", so nothing has been cut over.\n"
                                    + "Stop the application. On MySQL, SET GLOBAL super_read_only = ON stops administrators too.");
                });
    }

    /** To be called once the copy has been verified. */
    public void finishPipeline() {
        requireStill();
        state().progress().prepared().forEach((xid, rows) -> {
            if (!rows.equals(Progress.NO_ROWS)) {
                throw new Refusal(
                        "The XA transaction " + xid
                                + " is prepared and not decided, so nothing has been cut over.\nFind it with XA RECOVER on the source, and commit it or roll it back.");
            }
        });
        try (SqlCopy copy = target.openCopy()) {
            if (copy.lock().filter(at -> at.contains(Position.parse(began))).isEmpty()
                    || !stateStore.copyingAfter(0).isEmpty()) {
                throw new Refusal(
                        "The pipeline has begun other work since it was verified, so nothing has been cut over. Run cutover again.");
            }
            copy.finishPipeline();
            copy.session().commit();
        }
    }

    /** The tasks that are still to be done, with nothing run. */
    public List<Plan.Task> rehearse(List<Finding> left) {
        try (SqlCopy copy = target.openCopy()) {
            Plan plan = plan(copy);
            left.addAll(plan.left());
            return open(plan);
        }
    }

    /** Does the tasks that are still to be done, and tells the listener how many of how many. */
    public Outcome finishTables(BiConsumer<Integer, Integer> listener) {
        List<String> done = new ArrayList<>();
        List<String> failed = new ArrayList<>();
        List<Finding> left = new ArrayList<>();
        try (SqlCopy copy = target.openCopy()) {
            Plan plan = plan(copy);
            List<Plan.Task> tasks = open(plan);
            for (Plan.Task task : tasks) {
                listener.accept(done.size() + failed.size(), tasks.size());
                (run(copy.session(), task, left) ? done : failed).add(task.name());
            }
            left.addAll(plan.left());
        }
        stateStore
                .inbox()
                .leave(new ControlRecord.CutOver(
                        stateStore
                                .inbox()
                                .note(ControlRecord.CutOver.class)
                                .orElseThrow()
                                .atMillis(),
                        failed));
        return new Outcome(
                done, left.stream().sorted(Comparator.comparing(Finding::level)).toList());
    }

    private static boolean run(SqlSession session, Plan.Task task, List<Finding> left) {
        String answer = "";
        for (Finishing.Way way : task.ways()) {
            try {
                session.lockRetry().repeating(() -> way.statements().forEach(session::execute));
                session.commit();
                Optional.ofNullable(way.caveat())
                        .ifPresent(caveat -> left.add(new Finding(
                                Finding.Level.WARNING, "The " + task.name() + " could not be made in full.", caveat)));
                return true;
            } catch (SqlSession.Rejected rejected) {
                session.rollBack();
                answer = rejected.answer();
            }
        }
        left.add(new Finding(
                Finding.Level.PROBLEM,
                "The target refused the " + task.name() + ": " + answer,
                "Remove the cause and run cutover again, or adapt and run: "
                        + String.join("; ", task.ways().get(0).statements()) + ";"));
        return false;
    }

    // What has been done is not done again, since the user may have changed it.
    private List<Plan.Task> open(Plan plan) {
        Optional<List<String>> failed =
                stateStore.inbox().note(ControlRecord.CutOver.class).map(ControlRecord.CutOver::failed);
        return plan.tasks().stream()
                .filter(task -> failed.isEmpty() || failed.get().contains(task.name()))
                .toList();
    }

    private Plan plan(SqlCopy copy) {
        Plan plan = new Plan(settings, source, target, copy.session(), tables());
        copy.session().rollBack();
        return plan;
    }

    private List<TableName> tables() {
        return state().tables().stream()
                .filter(table -> table.phase() != TableState.Phase.KEPT && table.phase() != TableState.Phase.SEQUENCE)
                .map(TableState::name)
                .toList();
    }

    private PipelineState state() {
        return requireNonNull(stateStore.state());
    }

    @Override
    public void close() {
        source.close();
    }
}
