package dev.literatim.sink.postgres;

import static java.util.stream.Collectors.joining;

import dev.literatim.bytes.Bytes;
import dev.literatim.encode.PostgresBinary;
import dev.literatim.schema.Column;
import dev.literatim.sink.sql.PhysicalTable;
import dev.literatim.sink.sql.SqlSession;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;

/**
 * One COPY into a table. It is binary where that pays, and where the table is sure to have the types that the rows were
 * spelled for.
 */
record PostgresCopy(PostgresDialect dialect, PhysicalTable place) {
    private static final int MESSAGE = 64 << 10;

    /** With less, the question about the types costs more than it saves. */
    private static final int BINARY_FROM = 256 << 10;

    void run(Connection open, byte[] lines, int length) throws SQLException {
        // The columns that only the target has, whose ids are negative, are carried as text whatever their types.
        if (length < BINARY_FROM
                || length > SqlSession.MOST_COPIED
                || place.table().columns().stream().anyMatch(column -> column.id() < 0)) {
            text(begin(open, ""), lines, length);
            return;
        }
        List<String> types = place.table().columns().stream()
                .map(column -> dialect.type(place.table(), column))
                .toList();
        Optional<PostgresBinary> binary = PostgresBinary.of(types);
        if (binary.isPresent() && has(open, types)) {
            binary(begin(open, " (FORMAT binary)"), binary.get(), lines, length);
        } else {
            text(begin(open, ""), lines, length);
        }
    }

    /** The user may have made the table, or altered it. Once asked, it stays as it is until the transaction ends. */
    private boolean has(Connection open, List<String> types) throws SQLException {
        List<Column> columns = place.table().columns();
        String same = IntStream.range(0, types.size())
                .mapToObj(i -> "pg_typeof(t." + dialect.quote(columns.get(i)) + ") = " + dialect.text(types.get(i))
                        + "::regtype")
                .collect(joining(" AND "));
        try (java.sql.Statement statement = SqlSession.plain(open)) {
            return statement
                    .executeQuery("SELECT FROM (SELECT) one LEFT JOIN " + dialect.quote(place.name())
                            + " t ON FALSE WHERE " + same)
                    .next();
        }
    }

    private CopyIn begin(Connection open, String options) throws SQLException {
        return open.unwrap(PGConnection.class)
                .getCopyAPI()
                .copyIn("COPY " + dialect.quote(place.name()) + " ("
                        + dialect.columnList(place.table().columns()) + ") FROM STDIN" + options);
    }

    private static void text(CopyIn copy, byte[] lines, int length) throws SQLException {
        for (int at = 0; at < length; at += MESSAGE) {
            copy.writeToCopy(lines, at, Math.min(MESSAGE, length - at));
        }
        copy.endCopy();
    }

    private static void binary(CopyIn copy, PostgresBinary binary, byte[] lines, int length) throws SQLException {
        Bytes message = PostgresBinary.header(new Bytes(2 * MESSAGE));
        for (int at = 0; at < length; ) {
            at = binary.row(lines, at, message);
            if (message.size() >= MESSAGE) {
                copy.writeToCopy(message.array(), 0, message.size());
                message.clear();
            }
        }
        PostgresBinary.trailer(message);
        text(copy, message.array(), message.size());
    }
}
