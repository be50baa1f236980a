package dev.literatim.sink.sql;

import dev.literatim.schema.Column;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a new copy does with each column of the old table. Names are quoted.
 *
 * @param matches one for each column of the new definition
 * @param dropped the pipeline's columns that the new definition lacks
 * @param users the columns that the user has added
 * @param key pairs a row of the old table with its new self; empty if nothing does
 */
public record ColumnPlan(List<Match> matches, List<Dropped> dropped, List<String> users, List<Match> key) {
    /**
     * A column of the new definition.
     *
     * @param former the old table's column, unless it is new
     * @param origin what the old column was made from, if that is known
     */
    public record Match(Column column, @Nullable String former, Lineage.@Nullable Origin origin) {}

    /** A column that goes. Unless the source dropped it, it may be left out on purpose, and must not stay. */
    public record Dropped(String name, boolean bySource) {}

    /** Takes the quoted names of the columns that the old table has. */
    public static ColumnPlan of(SqlSession session, Replacement.Swap swap, List<String> present) {
        Dialect dialect = session.dialect();
        Lineage lineage = swap.lineage();
        List<Column> wanted = swap.fresh().table().columns();
        Map<String, Lineage.Origin> origins = lineage.among(dialect, present);
        List<String> free = new ArrayList<>(present);
        Map<Column, String> formers = new HashMap<>();
        origins.forEach((name, origin) -> wanted.stream()
                .filter(column -> column.name().equalsIgnoreCase(origin.now()) && !formers.containsKey(column))
                .findFirst()
                .ifPresent(column -> {
                    formers.put(column, name);
                    free.remove(name);
                }));
        // Where one of our columns is missing, the user has renamed it as the source did.
        boolean allOurs = lineage.columns().isEmpty();
        boolean renamedByHand = origins.size() < lineage.columns().size();
        List<Match> matches = new ArrayList<>();
        for (Column column : wanted) {
            String former = formers.get(column);
            if (former == null) {
                former = find(free, dialect.quote(column)).orElse(null);
                free.remove(former);
                if (former != null && !origins.containsKey(former) && !allOurs && !renamedByHand) {
                    requireUnused(session, swap.name(), former);
                }
            }
            matches.add(new Match(column, former, origins.get(former)));
        }
        List<Dropped> dropped = free.stream()
                .filter(name -> allOurs || origins.containsKey(name))
                .map(name -> new Dropped(
                        name, origins.containsKey(name) && origins.get(name).now() == null))
                .toList();
        dropped.forEach(column -> free.remove(column.name()));
        return new ColumnPlan(matches, dropped, free, key(swap, matches));
    }

    /** MySQL does not mind the case of a column's name. */
    static Optional<String> find(List<String> names, String name) {
        return names.contains(name)
                ? Optional.of(name)
                : names.stream().filter(name::equalsIgnoreCase).findFirst();
    }

    private static List<Match> key(Replacement.Swap swap, List<Match> matches) {
        List<String> former = swap.lineage().key();
        List<Match> old = matches.stream()
                .filter(match ->
                        match.origin() != null && former.contains(match.origin().name()))
                .toList();
        if (!former.isEmpty() && old.size() == former.size()) {
            return old;
        }
        List<Match> fresh = matches.stream()
                .filter(match -> swap.fresh().table().keyColumns().contains(match.column()))
                .toList();
        return fresh.stream().allMatch(match -> match.former() != null) ? fresh : List.of();
    }

    private static void requireUnused(SqlSession session, TableName table, String column) {
        if (holdsValues(session, table, column)) {
            throw new Refusal(
                    "The source's new column %s has the name of a column that was added to %s in the target.%nRename or drop the target's column, and run again. The old table is as it was."
                            .formatted(column, table));
        }
    }

    /** Refuses a column of the user's whose values can neither be carried over nor be computed again. */
    public void requireKey(SqlSession session, TableName table, String column) {
        if (key.isEmpty() && holdsValues(session, table, column)) {
            throw new Refusal(
                    "A new copy of %s would lose the values of the column %s, which was added in the target: no key pairs the old rows with the new.%nMove the values to a table of your own, drop the column, and run again. The old table is as it was."
                            .formatted(table, column));
        }
    }

    private static boolean holdsValues(SqlSession session, TableName table, String column) {
        return !session.strings(
                        "SELECT 1 FROM " + session.dialect().quote(table) + " WHERE " + column + " IS NOT NULL LIMIT 1")
                .isEmpty();
    }

    /** The refusal for something of the user's that uses a column which the new copy lacks. */
    public static Refusal stranded(TableName table, String column, List<String> objects) {
        return new Refusal(
                "The new copy of %s has no column %s, on which this depends: %s.%nDrop or change that, and run again. If the source has only renamed the column, give it the new name in the target instead. The old table is as it was."
                        .formatted(table, column, String.join(", ", objects)));
    }

    /** The refusal for something of the user's that would be lost or broken with a column. */
    public static Refusal droppedInPlace(TableName table, String column, String objects) {
        return new Refusal(
                "The source has dropped the column %s of %s, on which this depends: %s.%nDrop or change that and run again, or keep the column with --on-drop keep."
                        .formatted(column, table, objects));
    }
}
