package dev.literatim.sink.mysql;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.literatim.schema.TableName;
import dev.literatim.sink.sql.Dialect;
import dev.literatim.sink.sql.PhysicalTable;
import dev.literatim.sink.sql.SchemaMismatch;
import dev.literatim.sink.sql.SqlSession;
import dev.literatim.sink.sql.TargetTable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The foreign keys that refer to the pipeline's tables. The job's sessions do not enforce any, so that they change no
 * row. Those of the pipeline's own tables hold because the source's do, and the others are checked here.
 */
final class OutsideKeys {
    /** MariaDB opens every table to answer, so the answer is kept for a while. */
    private static final Duration KEPT_FOR = Duration.ofMinutes(1);

    private record Pair(String child, String parent) {}

    private final SqlSession session;
    private Map<TargetTable.Link, List<Pair>> keys = Map.of();
    private long readAt = System.nanoTime() - KEPT_FOR.toNanos();

    OutsideKeys(SqlSession session) {
        this.session = session;
    }

    /** Takes canonical names. */
    List<TargetTable.Link> to(Set<TableName> parents) {
        if (System.nanoTime() - readAt >= KEPT_FOR.toNanos()) {
            keys = read();
            readAt = System.nanoTime();
        }
        return keys.keySet().stream()
                .filter(link -> parents.contains(link.parent()))
                .toList();
    }

    private Map<TargetTable.Link, List<Pair>> read() {
        Map<TargetTable.Link, List<Pair>> found = new LinkedHashMap<>();
        session.query(
                        "SELECT constraint_name, table_schema, table_name, referenced_table_schema, referenced_table_name, column_name, referenced_column_name"
                                + " FROM information_schema.key_column_usage WHERE referenced_table_name IS NOT NULL"
                                + " AND table_schema NOT IN ('mysql', 'sys', 'information_schema', 'performance_schema')",
                        row -> Map.entry(
                                new TargetTable.Link(
                                        row.getString(1),
                                        new TableName(row.getString(2), row.getString(3)),
                                        new TableName(row.getString(4), row.getString(5)),
                                        false,
                                        false),
                                new Pair(row.getString(6), row.getString(7))))
                .forEach(entry -> found.computeIfAbsent(entry.getKey(), unused -> new ArrayList<>())
                        .add(entry.getValue()));
        return found;
    }

    /** Whether the key's table has a row without a parent. */
    boolean orphans(TargetTable.Link link) {
        return orphans(link, link.parent());
    }

    /** The same, if the parent had this table's rows. One that lacks the key's columns is refused for that. */
    boolean orphansUnder(TargetTable.Link link, PhysicalTable fresh) {
        return requireNonNull(keys.get(link)).stream()
                        .allMatch(
                                pair -> fresh.table().findColumn(pair.parent()).isPresent())
                && orphans(link, fresh.name());
    }

    /** The next question reads the keys anew. */
    void forget() {
        readAt = System.nanoTime() - KEPT_FOR.toNanos();
    }

    private boolean orphans(TargetTable.Link link, TableName parent) {
        Dialect dialect = session.dialect();
        return refers(
                link,
                " AND NOT EXISTS (SELECT 1 FROM " + dialect.quote(parent) + " p WHERE "
                        + requireNonNull(keys.get(link)).stream()
                                .map(pair ->
                                        "p." + dialect.quote(pair.parent()) + " = c." + dialect.quote(pair.child()))
                                .collect(joining(" AND "))
                        + ")");
    }

    /** Whether the key's table has a row that refers to anything. */
    boolean inUse(TargetTable.Link link) {
        return refers(link, "");
    }

    private boolean refers(TargetTable.Link link, String condition) {
        try {
            return hasRow(link, condition);
        } catch (SqlSession.Rejected rejected) {
            // The key's table may have been renamed or dropped since the keys were read.
            Map<TargetTable.Link, List<Pair>> now = read();
            if (requireNonNull(keys.get(link)).equals(now.get(link))) {
                throw rejected;
            }
            forget();
            return false;
        }
    }

    private boolean hasRow(TargetTable.Link link, String condition) {
        Dialect dialect = session.dialect();
        return !session.strings("SELECT 1 FROM " + dialect.quote(link.child()) + " c WHERE "
                        + requireNonNull(keys.get(link)).stream()
                                .map(pair -> "c." + dialect.quote(pair.child()) + " IS NOT NULL")
                                .collect(joining(" AND "))
                        + condition + " LIMIT 1")
                .isEmpty();
    }

    SchemaMismatch mismatch(TargetTable.Link link) {
        return SchemaMismatch.attached(
                link.parent(),
                "would lose rows that " + link.child() + " refers to by the foreign key " + link.name(),
                "Delete the rows that refer to them, or drop that key, and run again.",
                SchemaMismatch.Stops.WRITES);
    }
}
