package dev.literatim.history;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a run of changes to one table comes to in its history. A version that its own transaction replaces has been seen
 * by nobody, and is left out.
 *
 * @param <K> a row's key
 * @param <R> its values
 */
public final class NetVersions<K, R> {
    /**
     * One that begins within the run.
     *
     * @param to null while it is open
     */
    public record Version<K, R>(
            K key, R row, long from, @Nullable Long to) {}

    private final Map<K, @Nullable Version<K, R>> latest = new LinkedHashMap<>();
    private final Map<K, Long> endings = new LinkedHashMap<>();
    private final List<Version<K, R>> closed = new ArrayList<>();

    /** Ends the key's open version, be it of this run or in the history already. */
    public void end(K key, long time) {
        boolean seen = latest.containsKey(key);
        Version<K, R> open = latest.put(key, null);
        if (!seen) {
            endings.put(key, time);
        } else if (open != null && open.from() != time) {
            closed.add(new Version<>(key, open.row(), open.from(), time));
        }
    }

    /** For a key that has no open version. */
    public void begin(K key, R row, long time) {
        latest.put(key, new Version<>(key, row, time, null));
    }

    /** When each of the versions ends that were open before the run. */
    public Map<K, Long> endings() {
        return endings;
    }

    public List<Version<K, R>> closed() {
        return closed;
    }

    public List<Version<K, R>> open() {
        return latest.values().stream().filter(Objects::nonNull).toList();
    }
}
