package dev.literatim.flink.source;

import dev.literatim.capture.Source;
import dev.literatim.catalog.Chunk;
import dev.literatim.catalog.PipelineState;
import dev.literatim.catalog.Progress;
import dev.literatim.catalog.TableState;
import dev.literatim.compare.SourceSession;
import dev.literatim.connector.ControlRecord;
import dev.literatim.connector.StateStore;
import dev.literatim.position.Position;
import dev.literatim.schema.TableName;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Works out a pipeline's lag from one look after another. Each look reads the target first and then the source, so that
 * a caller can tell which of them failed. It belongs to one thread.
 */
public final class LagTracker {
    /** The rows of only so many copies are counted at each look, so that looking stays cheap. */
    public static final int MOST_EXAMINED = 100;

    private final Source kind;
    private final Map<TableName, Long> estimates = new HashMap<>();

    /** For each copy that has been seen, its rows so far. They stay in the total once it has finished. */
    private final Map<Long, Long> copied = new HashMap<>();

    /** A quiet source's last transaction can be days old, and says nothing about the age of the next. */
    private long levelAtMillis;

    private volatile long toldLevelAtMillis;

    /**
     * How far one copy has come.
     *
     * @param loaded the target has all of its rows
     */
    public record Copy(TableState table, long rows, boolean loaded) {
        public static Copy read(StateStore stateStore, TableState table) {
            List<Chunk> chunks = stateStore.chunks(table.copy());
            return new Copy(table, chunks.stream().mapToLong(Chunk::rows).sum(), ChunkPlan.complete(table, chunks));
        }
    }

    /**
     * What the target holds.
     *
     * @param examined those of the copies whose turn is first
     * @param waiting the tables whose copies have not begun, as for want of row state
     * @param setAside how many tables are set aside, which are in none of the lists
     */
    public record Applied(
            Progress progress, List<TableState> copying, List<Copy> examined, List<TableState> waiting, int setAside) {
        /**
         * Empty before the first commit, and while recorded DDL has still to be run.
         *
         * @param recorded the whole record, which may be older, since it is slow to read
         */
        public static Optional<Applied> read(StateStore stateStore, @Nullable PipelineState recorded) {
            if (stateStore.progress() == null) {
                return Optional.empty();
            }
            Set<TableName> setAside =
                    ControlRecord.SetAside.in(stateStore.inbox()).names();
            List<TableState> copying = stateStore.copyingAfter(0).stream()
                    .filter(table -> !setAside.contains(table.name()))
                    .toList();
            List<Copy> examined = copying.stream()
                    .sorted(Comparator.comparing(table -> !table.exact()))
                    .limit(MOST_EXAMINED)
                    .map(table -> Copy.read(stateStore, table))
                    .toList();
            Set<TableName> begun = copying.stream().map(TableState::name).collect(Collectors.toSet());
            List<TableState> waiting = Stream.ofNullable(recorded)
                    .flatMap(state -> state.tables().stream())
                    .filter(table -> table.phase() == TableState.Phase.PENDING
                            && !setAside.contains(table.name())
                            && !begun.contains(table.name()))
                    .toList();
            // Read again, or the time that the chunks took would count as lag.
            return Optional.ofNullable(stateStore.progress())
                    .map(progress -> new Applied(progress, copying, examined, waiting, setAside.size()));
        }

        /** The tables that the target does not hold in step. */
        List<TableState> unfinished() {
            return Stream.concat(copying.stream(), waiting.stream()).toList();
        }
    }

    public LagTracker(Source kind) {
        this.kind = kind;
    }

    public ReplicationLag measure(Applied applied, SourceSession source) {
        Progress progress = applied.progress();
        long behind = source.behind(progress.position());
        long now = System.currentTimeMillis();
        levelAtMillis = behind == 0 || (levelAtMillis == 0 && progress.sourceMillis() == 0)
                ? now
                : Math.max(Math.max(levelAtMillis, toldLevelAtMillis), progress.sourceMillis());
        List<TableState> unfinished = applied.unfinished();
        Duration lag = unfinished.stream()
                .map(table -> table.staleAt(now))
                .reduce(
                        Duration.ofMillis(Math.max(0, now - levelAtMillis)),
                        BinaryOperator.maxBy(Comparator.naturalOrder()));
        if (unfinished.isEmpty()) {
            copied.clear();
            estimates.clear();
        }
        long left = 0;
        for (Copy copy : applied.examined()) {
            copied.merge(copy.table().copy(), copy.rows(), Math::max);
            long estimate = estimates.computeIfAbsent(copy.table().name(), source::estimatedRows);
            left += copy.loaded() ? 0 : Math.max(0, estimate - copy.rows());
        }
        List<TableState> next = applied.waiting().stream()
                .limit(MOST_EXAMINED - applied.examined().size())
                .toList();
        for (TableState table : next) {
            left += estimates.computeIfAbsent(table.name(), source::estimatedRows);
        }
        long done = copied.values().stream().mapToLong(Long::longValue).sum();
        int copying = unfinished.size() + kind.copyingWithLog(progress).size();
        return new ReplicationLag(
                copying,
                done,
                copying == applied.examined().size() + next.size() ? done + left : null,
                copying > 0
                        && copying
                                == applied.examined().stream()
                                        .filter(Copy::loaded)
                                        .count(),
                behind,
                progress.position().kind() == Position.Kind.OFFSET,
                lag,
                unfinished.stream().mapToInt(TableState::restartCount).max().orElse(0));
    }

    /**
     * Says that the source logged nothing before this time which the target lacks. Without it, a backlog at the first
     * look is taken to be as old as the last transaction before it. Any thread may call this.
     */
    public void wasLevelAt(long epochMillis) {
        toldLevelAtMillis = epochMillis;
    }

    /** The source's guesses at the rows of the tables that have been examined. */
    public Map<TableName, Long> estimates() {
        return Map.copyOf(estimates);
    }
}
