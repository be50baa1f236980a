package dev.literatim.sink.iceberg;

import dev.literatim.catalog.StateJson;
import dev.literatim.union.UnionTable;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * What pipelines have written into a table's properties. Each that writes to it has the number of its last commit
 * there. A merged table also has its own definition, since it belongs to none of the pipelines that feed it.
 */
record Marks(Map<String, String> properties) {
    static final String LOCK = "literatim.lock";

    /** Empty while the table has no shards. */
    static final String UNION = "literatim.union";

    static final String SHAPE = "literatim.shape";

    private static final String COMMIT = "literatim.commit.";

    /** The right to change a merged table's shards and columns. */
    record Lock(String pipeline, String identity, long epoch) {}

    static Map<String, String> ofCommit(ControlStore control, long sequence) {
        return Map.of(COMMIT + control.pipeline(), control.identity() + " " + sequence);
    }

    /** Empty unless the pipeline writes to the table. */
    Optional<Long> lastCommitOf(ControlStore control) {
        return Optional.ofNullable(properties.get(COMMIT + control.pipeline()))
                .map(mark -> mark.split(" ", 2))
                .filter(mark -> control.is(mark[0]))
                .map(mark -> Long.valueOf(mark[1]));
    }

    /** The keys of the other pipelines' commits. */
    Set<String> ofOthersThan(ControlStore control) {
        return properties.keySet().stream()
                .filter(key -> key.startsWith(COMMIT) && !key.equals(COMMIT + control.pipeline()))
                .collect(Collectors.toSet());
    }

    boolean merged() {
        return properties.containsKey(UNION);
    }

    /** As this pipeline must see it. */
    Optional<UnionTable> union(ControlStore control) {
        return read(UNION, UnionTable.class)
                .map(union -> lastCommitOf(control).isPresent() ? union : union.disowning(control.pipeline()));
    }

    boolean hasShardsOfOthers(ControlStore control) {
        return union(control)
                .filter(union -> union.hasOthersThan(control.pipeline()))
                .isPresent();
    }

    /** The shards that the pipeline's own record has as its, and the table has not. */
    Set<String> lostShards(ControlStore control, UnionTable recorded) {
        Set<String> lost = new TreeSet<>(recorded.shardsOf(control.pipeline()));
        union(control).ifPresent(union -> lost.removeAll(union.shardsOf(control.pipeline())));
        // A table of gaps has one member for all pipelines.
        lost.remove(UnionTable.WHOLE);
        return lost;
    }

    Optional<TableShape> shape() {
        return read(SHAPE, TableShape.class);
    }

    Optional<Lock> lock() {
        return read(LOCK, Lock.class);
    }

    boolean lockedBy(ControlStore control) {
        return lock().filter(lock -> control.is(lock.identity())).isPresent();
    }

    private <T> Optional<T> read(String key, Class<T> type) {
        return Optional.ofNullable(properties.get(key))
                .filter(json -> !json.isEmpty())
                .map(json -> StateJson.read(json, type));
    }
}
