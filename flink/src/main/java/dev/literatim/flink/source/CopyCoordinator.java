package dev.literatim.flink.source;

import dev.literatim.capture.ChunkSource;
import dev.literatim.capture.ChunkTask;
import dev.literatim.capture.SourceSettings;
import dev.literatim.capture.signal.Signal;
import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.Progress;
import dev.literatim.catalog.TableState;
import dev.literatim.connector.StateStore;
import dev.literatim.follow.Policy;
import dev.literatim.position.Position;
import dev.literatim.schema.Refusal;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Hands out the chunks of every open copy, on a thread of its own. It learns of copies from the target's state store,
 * so a chunk is never read before its table exists there.
 */
final class CopyCoordinator {
    /** One to read, and one to go on with at once. */
    private static final int TASKS_PER_READER = 2;

    private static final int VISIBILITY_POLLS = 40;
    private static final Duration BUSY = Duration.ofMillis(10);

    /** How often new copies are looked for while the readers have work. Each look reads the whole catalog. */
    private static final Duration WHILE_READING = Duration.ofMillis(500);

    /** The way to the readers. */
    public interface Readers {
        int count();

        void assign(int reader, ChunkTask task);

        /** Tells the reader that has the log, and with it the {@link CopyFinisher}. */
        void tellFollower(Signal signal);
    }

    private final SourceSettings settings;
    private final Policy policy;
    private final StateStore stateStore;
    private final long epoch;
    private final Readers readers;
    private final BlockingQueue<Signal> inbox;
    private final Map<Long, ChunkPlan> plans = new LinkedHashMap<>();
    private final Set<Long> expected = new HashSet<>();
    /**
     * Copies that were begun under other options, or by an earlier version. The follower gives them up as it starts.
     */
    private final Set<Long> outdated = new HashSet<>();

    /** Copies that an earlier attempt has begun. No other can have chunks yet. */
    private final Set<Long> inherited = new HashSet<>();

    private final int[] load;
    private long lastCopy;
    private long discovered;

    private ChunkSource.@Nullable Planner source;

    public CopyCoordinator(
            SourceSettings settings, StateStore stateStore, long epoch, Readers readers, BlockingQueue<Signal> inbox) {
        this.settings = settings;
        this.policy = settings.policy();
        this.stateStore = stateStore;
        this.epoch = epoch;
        this.readers = readers;
        this.inbox = inbox;
        load = new int[readers.count()];
    }

    /** Runs until it is interrupted. */
    public void run(@Nullable PipelineState state) throws InterruptedException {
        CommandPoller commands = new CommandPoller(
                stateStore,
                state == null ? 0 : state.progress().lastRequest(),
                policy.filter().setAside(),
                readers::tellFollower);
        if (state != null) {
            state.tables().stream()
                    .map(TableState::copy)
                    .filter(copy -> copy != 0)
                    .forEach(inherited::add);
            expected.addAll(inherited);
            state.tables().stream()
                    .filter(table ->
                            !policy.filter().includes(table.name()) || policy.retypes(table) || policy.outdates(table))
                    .map(TableState::copy)
                    .forEach(outdated::add);
        }
        try {
            while (true) {
                discover();
                assign();
                commands.passOn();
                for (Signal signal = inbox.poll(
                                (expected.isEmpty() ? CommandPoller.INTERVAL : BUSY).toMillis(), TimeUnit.MILLISECONDS);
                        signal != null;
                        signal = inbox.poll()) {
                    handle(signal);
                }
            }
        } finally {
            disconnect();
        }
    }

    private void handle(Signal signal) {
        if (signal instanceof Signal.CopyBegun begun && begun.copy() > lastCopy) {
            expected.add(begun.copy());
        } else if (signal instanceof Signal.CopyAbandoned abandoned) {
            expected.remove(abandoned.copy());
            plans.remove(abandoned.copy());
            // The finisher hears it from here, so that it cannot come before the copy's assignment.
            readers.tellFollower(abandoned);
        } else if (signal instanceof Signal.ChunkRead read) {
            load[read.reader()]--;
        }
    }

    private void discover() throws InterruptedException {
        if (expected.isEmpty() || (!plans.isEmpty() && System.nanoTime() - discovered < WHILE_READING.toNanos())) {
            return;
        }
        discovered = System.nanoTime();
        List<TableState> tables = stateStore.copyingAfter(lastCopy);
        // Read second: if no DDL is unfinished now, these tables exist.
        Progress progress = tables.isEmpty() ? null : stateStore.progress();
        if (progress == null || !becomesVisible(progress.position())) {
            return;
        }
        for (TableState copy : tables) {
            lastCopy = copy.copy();
            expected.remove(lastCopy);
            if (outdated.contains(lastCopy)) {
                continue;
            }
            ChunkPlan plan = new ChunkPlan(copy, inherited.remove(lastCopy) ? stateStore.chunks(lastCopy) : List.of());
            if (plan.resumable()) {
                plans.put(lastCopy, plan);
            } else {
                readers.tellFollower(new Signal.CopySpoiled(lastCopy, "its snapshot ended with the last run"));
            }
        }
    }

    /**
     * The log can deliver a transaction before a query sees it, and rows from before a copy began are not spooled. The
     * wait is short, since the source never reaches a position that the follower is about to give up, as after a reset.
     */
    private boolean becomesVisible(Position logged) throws InterruptedException {
        for (int polls = 0; polls < VISIBILITY_POLLS; polls++) {
            if (source().atMostVisible().contains(logged)) {
                return true;
            }
            Thread.sleep(polls);
        }
        return false;
    }

    private void assign() {
        // An exact copy cannot be resumed or shared out, so it gains the most from starting first.
        if (assign(true) && assign(false) && expected.isEmpty()) {
            disconnect();
        }
    }

    /** Returns false if the readers have all the work that they can take. */
    private boolean assign(boolean exact) {
        for (Iterator<ChunkPlan> open = plans.values().iterator(); open.hasNext(); ) {
            ChunkPlan plan = open.next();
            if (plan.table().exact() != exact) {
                continue;
            }
            try {
                while (!plan.exhausted()) {
                    int reader = IntStream.range(0, load.length)
                            .boxed()
                            .min(Comparator.comparingInt(i -> load[i]))
                            .orElseThrow();
                    if (load[reader] >= TASKS_PER_READER) {
                        return false;
                    }
                    readers.assign(
                            reader,
                            new ChunkTask(epoch, settings.server().identity(), plan.table(), plan.next(source())));
                    load[reader]++;
                }
                readers.tellFollower(Signal.CopyAssigned.of(plan.table()));
            } catch (ChunkSource.TableChanged e) {
                readers.tellFollower(new Signal.CopySpoiled(plan.copy(), "it changed during its copy"));
            } catch (Refusal refusal) {
                throw refusal.about(plan.table().name());
            }
            open.remove();
        }
        return true;
    }

    private ChunkSource.Planner source() {
        if (source == null) {
            source = settings.chunks().openPlanner(settings);
        }
        return source;
    }

    private void disconnect() {
        if (source != null) {
            source.close();
            source = null;
        }
    }
}
