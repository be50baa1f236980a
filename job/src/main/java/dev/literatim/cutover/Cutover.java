package dev.literatim.cutover;

import static java.util.Objects.requireNonNull;

import dev.literatim.capture.CutoverSource;
import dev.literatim.capture.SourceSettings;
import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.Progress;
import dev.literatim.catalog.TableState;
import dev.literatim.connector.ApplicationDatabase;
import dev.literatim.connector.ControlRecord;
import dev.literatim.connector.Finding;
import dev.literatim.connector.Finishing;
import dev.literatim.connector.StateStore;
import dev.literatim.position.Position;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.TableName;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The steps of a cut-over. Until {@link #finishPipeline} it can be given up, and the pipeline goes on as before. */
public final class Cutover implements AutoCloseable {
    private final SourceSettings settings;
    private final ApplicationDatabase target;
    private final CutoverSource source;
    private final StateStore stateStore;
    private final Choices choices;

    /**
     * What the user has said about the cut-over itself.
     *
     * @param caseSensitive text is left to compare as the target's own types do
     * @param leftovers the file for the definitions of what stays behind
     */
    public record Choices(boolean caseSensitive, Path leftovers) {}

    /** What became of the plan. A task that the target refused is a problem among the findings. */
    public record Outcome(List<String> done, List<Finding> left) {}

    /** The state store stays the caller's. */
    public Cutover(
            SourceSettings settings,
            CutoverSource.Opener opener,
            ApplicationDatabase target,
            StateStore stateStore,
            Choices choices) {
        this.choices = choices;
        this.settings = settings;
        this.target = target;
        this.stateStore = stateStore;
        source = opener.open(settings);
    }

    /** Empty if the source is read-only. */
    public Optional<String> toMakeSourceReadOnly() {
        return source.readOnly() ? Optional.empty() : Optional.of(source.toMakeReadOnly());
    }

    public Optional<String> upstream(boolean writesStopped) {
        return source.upstream(writesStopped);
    }

    /** To be called before the copy is verified. */
    public void watchWrites(boolean writesStopped) {
        source.watchWrites(writesStopped);
    }

    /** Null for a position without GTIDs, which cannot count them. */
    public @Nullable Long transactionsBehind() {
        if (source.loggedAtFirst().equals(Position.NONE)) {
            return 0L;
        }
        Position applied = state().progress().position();
        return applied.kind() == Position.Kind.GTID_SET
                        && source.loggedAtFirst().kind() == Position.Kind.GTID_SET
                ? applied.lacking(source.loggedAtFirst())
                : null;
    }

    /**
     * Refuses if the pipeline's tables have changed since the cut-over began. Administrators and replication pass
     * read_only.
     */
    private void requireStill() {
        Set<TableName> watched = tables().stream().map(TableState::name).collect(Collectors.toCollection(HashSet::new));
        state().scope().outside().forEach(parent -> watched.add(parent.name()));
        source.firstChange(watched).ifPresent(gtid -> {
            throw new Refusal("The source is still taking writes, such as the transaction " + gtid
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
        try (ApplicationDatabase.Session session = target.openCutover()) {
            if (session.lock().filter(at -> at.contains(source.loggedAtFirst())).isEmpty()
                    || !stateStore.copyingAfter(0).isEmpty()) {
                throw new Refusal(
                        "The pipeline has begun other work since it was verified, so nothing has been cut over. Run cutover again.");
            }
            session.finishPipeline();
        }
    }

    /** The tasks that are still to be done, with nothing run. */
    public List<Plan.Task> rehearse(List<Finding> left) {
        try (ApplicationDatabase.Session session = target.openCutover()) {
            Plan plan = plan(session);
            left.addAll(plan.left());
            left.sort(Comparator.comparing(Finding::level));
            return open(plan);
        }
    }

    /** Does the tasks that are still to be done, and tells the listener how many of how many. */
    public Outcome finishTables(BiConsumer<Integer, Integer> listener) {
        List<String> done = new ArrayList<>();
        List<String> failed = new ArrayList<>();
        List<Finding> left = new ArrayList<>();
        try (ApplicationDatabase.Session session = target.openCutover()) {
            Plan plan = plan(session);
            List<Plan.Task> tasks = open(plan);
            for (Plan.Task task : tasks) {
                listener.accept(done.size() + failed.size(), tasks.size());
                (run(session, task, left) ? done : failed).add(task.name());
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

    private static boolean run(ApplicationDatabase.Session session, Plan.Task task, List<Finding> left) {
        String answer = "";
        for (Finishing.Way way : task.ways()) {
            Optional<String> refused = session.run(way);
            if (refused.isEmpty()) {
                Optional.ofNullable(way.caveat())
                        .ifPresent(caveat -> left.add(new Finding(
                                Finding.Level.WARNING, "The " + task.name() + " could not be made in full.", caveat)));
                return true;
            }
            answer = answer.isEmpty() ? refused.get() : answer;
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

    private Plan plan(ApplicationDatabase.Session session) {
        Plan plan = session.plan(finishing -> new Planner(
                        source, session, finishing, settings.policy().mapping(), choices.caseSensitive())
                .plan(tables()));
        LeftoverFile.write(choices.leftovers(), plan.leftovers()).ifPresent(plan.left()::add);
        return plan;
    }

    private List<TableState> tables() {
        return state().tables().stream()
                .filter(table -> table.phase() != TableState.Phase.KEPT && table.phase() != TableState.Phase.SEQUENCE)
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
