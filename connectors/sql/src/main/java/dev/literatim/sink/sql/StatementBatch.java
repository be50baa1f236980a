package dev.literatim.sink.sql;

import static java.util.stream.Collectors.joining;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.PrimitiveIterator;
import java.util.function.LongConsumer;

/** Statements that wait to share a round trip. */
final class StatementBatch {
    private static final int FULL_CHARACTERS = 1 << 20;

    private record Group(String purpose, List<String> statements, LongConsumer changed) {}

    private final List<Group> groups = new ArrayList<>();
    private long characters;
    private int[] counts = {};

    void add(String purpose, List<String> statements, LongConsumer changed) {
        groups.add(new Group(purpose, List.copyOf(statements), changed));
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
}
