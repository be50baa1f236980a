package dev.literatim.sink.sql;

import dev.literatim.encode.Amendment;
import dev.literatim.schema.TableName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Knows the tables in which an UPDATE has the same effect as a delete and an insert. A trigger would tell the two
 * apart, and so might a unique key while values move between rows. It belongs to one session.
 */
final class AmendableTables {
    private final SqlSession session;

    /** As each table was last seen: the columns by which a row can collide with another. */
    private final Map<TableName, List<String>> keyed = new HashMap<>();

    AmendableTables(SqlSession session) {
        this.session = session;
    }

    void see(PhysicalTable place, TargetTable table) {
        if (table.triggers().isEmpty() && table.peculiarities().isEmpty()) {
            keyed.put(
                    place.name(),
                    Stream.concat(
                                    table.uniqueKeys().stream().flatMap(key -> key.columns().stream()),
                                    table.exclusive().stream())
                            .toList());
        } else {
            keyed.remove(place.name());
        }
    }

    boolean takes(PhysicalTable place, Amendment amendment) {
        List<String> keys = keyed.get(place.name());
        if (keys == null || session.inspector().hidesTriggers(place.name())) {
            return false;
        }
        Set<String> changed = amendment.changed().stream()
                .mapToObj(column -> session.inspector()
                        .canonicalColumn(
                                session.dialect().quote(place.table().columns().get(column))))
                .collect(Collectors.toSet());
        return keys.stream()
                .noneMatch(name -> changed.contains(
                        session.inspector().canonicalColumn(session.dialect().quote(name))));
    }
}
