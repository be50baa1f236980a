package dev.literatim.sink.iceberg;

import dev.literatim.catalog.StateJson;
import dev.literatim.keyvalue.CommitRecord;
import dev.literatim.keyvalue.LeaseRecord;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The records that only the job with the lease may change.
 *
 * @param records each is JSON
 * @param sequence the number of the last {@link TableCommit} that has been decided
 * @param decided null if every table has what has been decided
 */
record ControlState(
        int version,
        Map<String, String> records,
        long sequence,
        @Nullable Decided decided) {
    static final ControlState NEW = new ControlState(StateJson.VERSION, Map.of(), 0, null);

    private static final Pattern OF_COPY = Pattern.compile("(?:chunk|copy|files|spool)/(\\d+)/.*");

    /**
     * A commit that any job must finish before it goes on: the tables' first, and then the records, of which null
     * removes one.
     */
    record Decided(List<TableCommit> commits, Map<String, @Nullable String> records) {}

    <T> Optional<T> get(String key, Class<T> type) {
        return Optional.ofNullable(records.get(key)).map(json -> StateJson.read(json, type));
    }

    /** In the order of their keys. */
    <T> List<T> list(String prefix, Class<T> type) {
        return texts(prefix).map(json -> StateJson.read(json, type)).toList();
    }

    Stream<String> texts(String prefix) {
        return records.keySet().stream()
                .filter(key -> key.startsWith(prefix))
                .sorted()
                .map(records::get);
    }

    long epoch() {
        return get(LeaseRecord.KEY, LeaseRecord.class).map(LeaseRecord::epoch).orElse(0L);
    }

    Optional<CommitRecord> head() {
        return get(CommitRecord.KEY, CommitRecord.class);
    }

    /** What is recorded for a copy goes with it, even if a chunk's writer has added that since the copy was ended. */
    ControlState with(Map<String, @Nullable String> changes) {
        Map<String, String> changed = new TreeMap<>(records);
        changes.forEach((key, json) -> changed.compute(key, (same, old) -> json));
        String head = changes.get(CommitRecord.KEY);
        if (head != null) {
            Set<Long> open = StateJson.read(head, CommitRecord.class).spools().keySet();
            changed.keySet().removeIf(key -> {
                Matcher copy = OF_COPY.matcher(key);
                return copy.matches() && !open.contains(Long.valueOf(copy.group(1)));
            });
        }
        return new ControlState(StateJson.VERSION, changed, sequence, decided);
    }

    /** Only one writer decides, so anything that is decided already is this, by a commit that seemed to fail. */
    ControlState deciding(Decided next) {
        return decided != null
                ? this
                : new ControlState(
                        StateJson.VERSION, records, sequence + next.commits().size(), next);
    }

    ControlState finished() {
        return decided == null
                ? this
                : new ControlState(StateJson.VERSION, records, sequence, null).with(decided.records());
    }
}
