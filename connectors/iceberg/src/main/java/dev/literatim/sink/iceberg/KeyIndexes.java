package dev.literatim.sink.iceberg;

import static java.util.Objects.requireNonNull;

import dev.literatim.schema.ShapedColumns;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongPredicate;
import java.util.stream.Collectors;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;

/**
 * The indexes of one table's files. Each is built when a key is first looked for in its file, so a table that only
 * grows has none.
 */
final class KeyIndexes {
    private final Map<String, KeyIndex> byLocation = new HashMap<>();
    private List<Integer> fields = List.of();

    /** Looks in the newest files first, and leaves in the map the keys that were not found. */
    void delete(NavigableMap<RowKey, Integer> wanted, List<LiveFile> files, TableShape shape) {
        find(wanted, files, shape, file -> file::delete);
    }

    /** As {@link #delete}, but the function says whether a row counts, and what becomes of it. */
    void find(
            NavigableMap<RowKey, Integer> wanted,
            List<LiveFile> files,
            TableShape shape,
            Function<LiveFile, LongPredicate> found) {
        Schema identity = shape.identity();
        Types.NestedField end =
                shape.versions() ? shape.schema().asStruct().field(ShapedColumns.VALID_TO.name()) : null;
        List<Integer> now =
                identity.columns().stream().map(Types.NestedField::fieldId).toList();
        keepOnly(
                now.equals(fields)
                        ? files.stream().map(live -> live.file().location()).collect(Collectors.toSet())
                        : Set.of());
        fields = now;
        for (int i = files.size() - 1; i >= 0 && !wanted.isEmpty(); i--) {
            LiveFile file = files.get(i);
            byLocation
                    .computeIfAbsent(file.file().location(), unused -> new KeyIndex(file, identity, end))
                    .delete(wanted, found.apply(file));
        }
    }

    void keepOnly(Set<String> locations) {
        List.copyOf(byLocation.keySet()).stream()
                .filter(location -> !locations.contains(location))
                .forEach(location -> requireNonNull(byLocation.remove(location)).release());
    }
}
