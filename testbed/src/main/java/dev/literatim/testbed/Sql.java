package dev.literatim.testbed;

import static java.util.stream.Collectors.joining;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;

/** One JDBC session, whose failures are unchecked and name their statement. */
public final class Sql implements AutoCloseable {
    public static final String NULL = "NULL";

    private final Connection connection;

    /** The server refused a statement, or could not be reached. */
    public static final class Failure extends IllegalStateException {
        private static final long serialVersionUID = 1;

        Failure(String doing, SQLException cause) {
            super(
                    cause.getMessage() + " (error " + cause.getErrorCode() + ") in: "
                            + doing.substring(0, Math.min(doing.length(), 500)),
                    cause);
        }
    }

    Sql(String url, String user, String password) {
        try {
            connection = DriverManager.getConnection(url, user, password);
        } catch (SQLException e) {
            throw new Failure(url, e);
        }
    }

    public void execute(String sql) {
        rows(sql);
    }

    /** The rows of the last result, with {@link #NULL} for null. */
    public List<List<String>> rows(String sql) {
        try (java.sql.Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            List<List<String>> rows = new ArrayList<>();
            for (boolean more = statement.execute(sql);
                    more || statement.getUpdateCount() >= 0;
                    more = statement.getMoreResults()) {
                if (more) {
                    rows = read(statement.getResultSet());
                }
            }
            return rows;
        } catch (SQLException e) {
            throw new Failure(sql, e);
        }
    }

    private static List<List<String>> read(ResultSet result) throws SQLException {
        List<List<String>> rows = new ArrayList<>();
        int width = result.getMetaData().getColumnCount();
        while (result.next()) {
            List<String> row = new ArrayList<>();
            for (int i = 1; i <= width; i++) {
                row.add(Objects.requireNonNullElse(result.getString(i), NULL));
            }
            rows.add(row);
        }
        return rows;
    }

    public String value(String sql) {
        return rows(sql).get(0).get(0);
    }

    /** A derived table {@code numbers} whose column {@code n} counts from 1, for any version of any server. */
    public static String numbers(int count) {
        String digits = IntStream.range(0, 10)
                .mapToObj(digit -> "SELECT " + digit + " AS d")
                .collect(joining(" UNION ALL ", "(", ")"));
        int places = Integer.toString(count - 1).length();
        String sum = IntStream.range(0, places)
                .mapToObj(place -> "d" + place + ".d * 1" + "0".repeat(place))
                .collect(joining(" + "));
        return "(SELECT 1 + %1$s AS n FROM %2$s WHERE %1$s < %3$d ORDER BY 1 LIMIT %3$d) numbers"
                .formatted(
                        sum,
                        IntStream.range(0, places)
                                .mapToObj(place -> digits + " d" + place)
                                .collect(joining(", ")),
                        count);
    }

    @Override
    public void close() {
        try {
            connection.close();
        } catch (SQLException e) {
            throw new Failure("closing", e);
        }
    }
}
