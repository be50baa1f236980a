package dev.literatim.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.Rig;
import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.Progress;
import dev.literatim.catalog.SchemaOperation;
import dev.literatim.catalog.TableState;
import dev.literatim.cli.InProcessJob;
import dev.literatim.connector.StateStore;
import dev.literatim.position.Position;
import dev.literatim.schema.RetriableException;
import dev.literatim.testbed.Wait;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** A running job into one target, which a scenario takes through the source's changes step by step. */
final class Pipeline implements AutoCloseable {
    private final Adapter target;
    private final Rig rig;
    private final InProcessJob job;
    private final StateStore record;
    private final Set<Class<?>> taken = ConcurrentHashMap.newKeySet();
    private final Queue<String> duringCopies = new ConcurrentLinkedQueue<>();
    private volatile CommitHook hook = (progress, operations, commit) -> commit.make();

    Pipeline(Adapter target) {
        this.target = target;
        rig = target.rig();
        job = new InProcessJob(rig.arguments("run"), real -> HookedTarget.wrap(real, this::commit));
        record = job.openState();
    }

    private void commit(Progress progress, List<SchemaOperation> operations, CommitHook.Commit commit) {
        operations.forEach(operation -> taken.add(operation.getClass()));
        // No chunk is read before this commit, so the copy is sure to be open when the log brings these changes.
        if (operations.stream().anyMatch(SchemaOperation.BeginCopy.class::isInstance) && !duringCopies.isEmpty()) {
            rig.sql(duringCopies.element());
            duringCopies.remove();
        }
        hook.around(progress, operations, commit);
    }

    void hook(CommitHook next) {
        hook = next;
    }

    /** Has each script run on the source while one of the next copies is open. */
    void duringNextCopies(String... scripts) {
        duringCopies.addAll(List.of(scripts));
    }

    /** The kinds of operation that the target has been given. */
    Set<Class<?>> taken() {
        return taken;
    }

    CompletableFuture<Boolean> ended() {
        return job.ended();
    }

    void follow(String script) {
        rig.sql(script);
        assertInStep("after " + script);
    }

    /** Compares only once, when the target's record says that it has everything. */
    void assertInStep(String when) {
        awaitCaughtUp(when);
        assertEqual(when);
    }

    void awaitCaughtUp(String when) {
        Wait.until("the job has caught up " + when, this::hasCaughtUp);
    }

    void assertEqual(String when) {
        assertThat(target.read().rows())
                .as(when)
                .isEqualTo(Tables.in(rig.source, rig.database).rows());
    }

    private boolean hasCaughtUp() {
        if (job.ended().isDone()) {
            job.ended().join();
        }
        if (!duringCopies.isEmpty()) {
            return false;
        }
        Position source = Position.of(rig.source.value("SELECT REPLACE(@@gtid_executed, '\\n', '')"));
        try {
            return isLiveAt(source, record.state()) && record.progress() != null;
        } catch (RetriableException e) {
            // The job is still creating the place for its record.
            return false;
        }
    }

    private static boolean isLiveAt(Position source, @Nullable PipelineState state) {
        return state != null
                && !state.tables().isEmpty()
                && state.tables().stream().allMatch(table -> table.phase() == TableState.Phase.LIVE)
                && state.progress().position().contains(source);
    }

    @Override
    public void close() {
        job.close();
        record.close();
    }
}
