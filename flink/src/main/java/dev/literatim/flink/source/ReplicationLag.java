package dev.literatim.flink.source;

import dev.literatim.capture.Source;
import dev.literatim.capture.SourceSettings;
import dev.literatim.catalog.Chunk;
import dev.literatim.catalog.Progress;
import dev.literatim.catalog.TableState;
import dev.literatim.compare.SourceSession;
import dev.literatim.connector.StateStore;
import dev.literatim.position.Position;
import dev.literatim.schema.TableName;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.function.Supplier;

/**
 * Where a pipeline stands, as its two servers tell it.
 *
 * @param copying how many tables are being copied
 * @param estimatedRows the source's guess at their rows
 * @param behind how many of the source's transactions the target lacks
 * @param inBytes it counts bytes of the log instead, since the source has no GTIDs
 * @param time how long ago the source held what the target holds, in its stalest table
 * @param restarts the most times that an open copy has begun again
 */
public record ReplicationLag(
        int copying, long copiedRows, long estimatedRows, long behind, boolean inBytes, Duration time, int restarts) {
    /** Asks the servers, and remembers the estimates. */
    public static final class Observer implements AutoCloseable {
        /** Beyond this many tables only they are counted and not their rows, so that looking stays cheap. */
        public static final int MOST_EXAMINED = 100;

        private final SourceSession source;
        private final Source kind;
        private final StateStore stateStore;
        private final Map<TableName, Long> estimates = new HashMap<>();
        /** For each copy that has been seen, its rows so far. They stay in the total once it has finished. */
        private final Map<Long, Long> copied = new HashMap<>();

        /** A quiet source's last transaction can be days old, and says nothing about the age of the next. */
        private long levelAtMillis;

        public Observer(SourceSettings settings, Supplier<StateStore> stateStores) {
            stateStore = stateStores.get();
            try {
                kind = settings.source();
                source = kind.openSession(settings);
            } catch (RuntimeException e) {
                stateStore.close();
                throw e;
            }
        }

        public Optional<ReplicationLag> look() {
            Progress progress = stateStore.progress();
            if (progress == null) {
                return Optional.empty();
            }
            long behind = source.behind(progress.position());
            long now = System.currentTimeMillis();
            levelAtMillis = behind == 0 || (levelAtMillis == 0 && progress.sourceMillis() == 0)
                    ? now
                    : Math.max(levelAtMillis, progress.sourceMillis());
            List<TableState> tables = stateStore.copyingAfter(0);
            Duration lag = tables.stream()
                    .map(table -> table.staleAt(now))
                    .reduce(
                            Duration.ofMillis(Math.max(0, now - levelAtMillis)),
                            BinaryOperator.maxBy(Comparator.naturalOrder()));
            if (tables.isEmpty()) {
                copied.clear();
                estimates.clear();
            }
            List<TableState> examined = tables.size() > MOST_EXAMINED ? List.of() : tables;
            long left = 0;
            for (TableState table : examined) {
                long rows = stateStore.chunks(table.copy()).stream()
                        .mapToLong(Chunk::rows)
                        .sum();
                copied.merge(table.copy(), rows, Math::max);
                left += Math.max(0, estimates.computeIfAbsent(table.name(), source::estimatedRows) - rows);
            }
            long done = copied.values().stream().mapToLong(Long::longValue).sum();
            return Optional.of(new ReplicationLag(
                    tables.size() + kind.copyingWithLog(progress).size(),
                    done,
                    done + left,
                    behind,
                    progress.position().kind() == Position.Kind.OFFSET,
                    lag,
                    tables.stream().mapToInt(TableState::restartCount).max().orElse(0)));
        }

        @Override
        public void close() {
            source.close();
            stateStore.close();
        }
    }
}
