package dev.literatim.sink.sql;

import dev.literatim.apply.Slice;
import dev.literatim.catalog.Step;
import dev.literatim.schema.Column;
import dev.literatim.schema.Outage;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.TableName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The columns without a default that only the target has. Whatever is in them is the user's, and an update, which
 * replaces the whole row, would lose it. It belongs to one session.
 */
final class ExtraColumns {
    private static final int KEYS_AT_ONCE = 1000;

    private final SqlSession session;

    /** Quoted and canonical, as each table was last seen. */
    private final Map<TableName, Set<String>> known = new HashMap<>();

    /**
     * For each table whose rows have been replaced since it was last seen, the columns that needed no look or had one.
     */
    private final Map<TableName, Set<String>> covered = new HashMap<>();

    ExtraColumns(SqlSession session) {
        this.session = session;
    }

    private Set<String> keys(List<Column> columns) {
        return columns.stream()
                .map(column ->
                        session.inspector().canonicalColumn(session.dialect().quote(column)))
                .collect(Collectors.toSet());
    }

    void see(Place place, TargetTable table) {
        Set<String> extra = table.columns().stream()
                .filter(field -> field.filling() == TargetTable.Filling.DEFAULT
                        && field.nullable()
                        && Set.of("", "NULL").contains(field.initial()))
                .map(field ->
                        session.inspector().canonicalColumn(session.dialect().quote(field.name())))
                .collect(Collectors.toCollection(TreeSet::new));
        extra.removeAll(keys(place.table().columns()));
        known.put(place.name(), extra);
        Set<String> looked = covered.remove(place.name());
        if (looked != null && !looked.containsAll(extra)) {
            throw new Outage(
                    "The target's table " + place.name()
                            + " has a new column, so the job starts over from its last commit.",
                    null);
        }
    }

    /** Takes a step that has been mapped. */
    void follow(Step step) {
        if (step instanceof Step.Drop drop) {
            known.remove(drop.name());
        } else if (step instanceof Step.Rename rename) {
            Map<TableName, Set<String>> moved = new HashMap<>();
            rename.moves()
                    .forEach(move ->
                            moved.put(move.to(), Objects.requireNonNullElse(known.remove(move.from()), Set.of())));
            known.putAll(moved);
        }
    }

    /**
     * Refuses to replace the rows with these keys if they have values of the user's. Kept columns are not the user's.
     */
    void requireEmpty(Place place, List<Column> kept, TargetRows rows, List<Slice> replaced) {
        Set<String> exempt = keys(kept);
        List<String> columns = known.getOrDefault(place.name(), Set.of()).stream()
                .filter(column -> !exempt.contains(column))
                .toList();
        covered.put(
                place.name(), Stream.concat(exempt.stream(), columns.stream()).collect(Collectors.toSet()));
        for (String column : columns) {
            for (int i = 0; i < replaced.size(); i += KEYS_AT_ONCE) {
                String among = rows.among(
                        place,
                        place.table().keyColumns(),
                        replaced.subList(i, Math.min(replaced.size(), i + KEYS_AT_ONCE)).stream()
                                .map(Slice::fields)
                                .toList());
                if (!session.strings("SELECT 1 FROM " + session.dialect().quote(place.name()) + " WHERE " + column
                                + " IS NOT NULL AND " + among + " LIMIT 1")
                        .isEmpty()) {
                    throw new Refusal(
                            "The target's table " + place.name() + " has values in the column " + column
                                    + ", which the source lacks, and an update would lose them.\nMove them to a table of their own, set them to null, and run again.");
                }
            }
        }
    }
}
