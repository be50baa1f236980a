package dev.literatim.query;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.literatim.schema.ServerVersion;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Somewhere to ask a MySQL server about itself. */
public interface Queries extends AutoCloseable {
    ServerVersion version();

    /** Each row's cells, as bytes. */
    List<List<byte @Nullable []>> cells(String sql);

    /** Each row's cells as UTF-8 text, with NULL as the empty string. */
    default List<List<String>> rows(String sql) {
        return cells(sql).stream()
                .map(row -> row.stream()
                        .map(cell -> cell == null ? "" : new String(cell, UTF_8))
                        .toList())
                .toList();
    }

    default String value(String sql) {
        return rows(sql).get(0).get(0);
    }

    @Override
    void close();
}
