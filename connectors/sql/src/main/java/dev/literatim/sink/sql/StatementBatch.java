package dev.literatim.sink.sql;

import static java.util.stream.Collectors.joining;

import dev.literatim.schema.TableName;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.PrimitiveIterator;
import java.util.function.LongConsumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Statements that wait to share a round trip. */
final class StatementBatch {
    private static final int FULL_CHARACTERS = 1 << 20;
    /** PostgreSQL's driver counts every statement as failed, and gives the first one's number only in its message. */
    private static final Pattern FAILED_ENTRY = Pattern.compile("^Batch entry (\\d+(?:[^\\w\\s]\\d{3})*) ");

    private record Group(String purpose, List<TableName> tables, List<String> statements, LongConsumer changed) {}

    private final List<Group> groups = new ArrayList<>();
    private long characters;
    private int[] counts = {};

    void add(String purpose, List<TableName> tables, List<String> statements, LongConsumer changed) {
        groups.add(new Group(purpose, tables, List.copyOf(statements), changed));
        statements.forEach(sql -> characters += sql.length());
    }

    boolean isEmpty() {
        return groups.isEmpty();
    }

    boolean full() {
        return characters >= FULL_CHARACTERS;
    }

    /** The drivers do not say reliably which statement of a batch has failed. */
    String purpose() {
        return groups.stream().map(Group::purpose).distinct().limit(3).collect(joining(", or "))
                + (groups.size() > 3 ? ", or what followed" : "");
    }

    void send(Connection open) throws SQLException {
        try (java.sql.Statement batch = SqlSession.plain(open)) {
            for (Group group : groups) {
                for (String sql : group.statements()) {
                    batch.addBatch(sql);
                }
            }
            counts = batch.executeBatch();
        }
    }

    /** Tells each group's owner how many rows it changed, once they have been sent. */
    void report() {
        PrimitiveIterator.OfInt each = Arrays.stream(counts).iterator();
        groups.forEach(group -> group.changed()
                .accept(group.statements().stream()
                        .mapToLong(sql -> each.nextInt())
                        .sum()));
    }

    /** The table of the statement that the target rejected. Empty if it has none, or the driver does not say which. */
    List<TableName> failed(@Nullable Throwable failure) {
        List<List<TableName>> each = groups.stream()
                .flatMap(group -> group.statements().stream().map(sql -> group.tables()))
                .toList();
        int first = each.stream().distinct().count() == 1
                ? 0
                : failure instanceof BatchUpdateException batch ? firstFailed(batch) : -1;
        return first >= 0 && first < each.size() ? each.get(first) : List.of();
    }

    private static int firstFailed(BatchUpdateException failure) {
        Matcher entry = FAILED_ENTRY.matcher(String.valueOf(failure.getMessage()));
        if (entry.find()) {
            return Integer.parseInt(entry.group(1).replaceAll("\\D", ""));
        }
        List<Integer> answers = Arrays.stream(failure.getUpdateCounts()).boxed().toList();
        return answers.stream().allMatch(count -> count == java.sql.Statement.EXECUTE_FAILED)
                ? -1
                : answers.indexOf(java.sql.Statement.EXECUTE_FAILED);
    }
}
