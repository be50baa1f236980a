package dev.literatim.sink.sql;

import dev.literatim.catalog.SchemaOperation;
import dev.literatim.mapping.Share;
import dev.literatim.schema.RetriableException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Knows the columns that only the target has, and whose values an update would lose, since it replaces the whole row.
 * It belongs to one session.
 */
final class ExtraColumns {
    private final SqlSession session;

    /** As each table was last seen. */
    private final Map<Share, List<TargetTable.Field>> known = new HashMap<>();

    /** For each table whose rows have been replaced since it was last seen, the columns that it was taken to have. */
    private final Map<Share, List<TargetTable.Field>> assumed = new HashMap<>();

    ExtraColumns(SqlSession session) {
        this.session = session;
    }

    private List<TargetTable.Field> beyond(PhysicalTable place, List<TargetTable.Field> fields) {
        if (fields.isEmpty()) {
            return fields;
        }
        Dialect dialect = session.dialect();
        Inspector inspector = session.inspector();
        Set<String> copied = place.table().columns().stream()
                .map(column -> inspector.canonicalColumn(dialect.quote(column)))
                .collect(Collectors.toSet());
        return fields.stream()
                .filter(field -> !copied.contains(inspector.canonicalColumn(dialect.quote(field.name()))))
                .toList();
    }

    void see(PhysicalTable place, TargetTable table) {
        List<TargetTable.Field> extra = beyond(place, table.columns()).stream()
                .filter(field -> field.filling() != TargetTable.Filling.GENERATED
                        && field.filling() != TargetTable.Filling.STAMP)
                .toList();
        known.put(place.share(), extra);
        List<TargetTable.Field> before = assumed.remove(place.share());
        if (before != null && !Set.copyOf(before).equals(Set.copyOf(extra))) {
            throw changed(place);
        }
    }

    /** The next attempt reads the columns anew. */
    static RetriableException changed(PhysicalTable place) {
        return new RetriableException(
                "The columns of the target's table " + place.name()
                        + " have changed, so the job starts over from its last commit.",
                null);
    }

    /** Takes an operation that has been mapped. */
    void follow(SchemaOperation operation) {
        if (operation instanceof SchemaOperation.Drop drop) {
            known.remove(Share.whole(drop.name()));
        } else if (operation instanceof SchemaOperation.Rename rename) {
            Map<Share, List<TargetTable.Field>> moved = new HashMap<>();
            rename.moves()
                    .forEach(move -> moved.put(
                            Share.whole(move.to()),
                            Objects.requireNonNullElse(known.remove(Share.whole(move.from())), List.of())));
            known.putAll(moved);
        }
    }

    List<TargetTable.Field> of(PhysicalTable place) {
        return beyond(place, known.getOrDefault(place.share(), List.of()));
    }

    /** Rows are about to be replaced. They will not commit if the answer of {@link #of} was out of date. */
    void relyOn(PhysicalTable place) {
        assumed.computeIfAbsent(place.share(), unused -> of(place));
    }
}
