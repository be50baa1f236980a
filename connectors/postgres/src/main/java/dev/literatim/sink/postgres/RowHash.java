package dev.literatim.sink.postgres;

import dev.literatim.schema.Column;
import dev.literatim.schema.Table;
import java.util.Comparator;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.regex.Pattern;

/**
 * The expression by which the rows of a table without a key are indexed, so that finding one is not a scan. An array is
 * hashed in place of the value, because that function takes any type and hashes null too.
 */
final class RowHash {
    private static final int MOST_COLUMNS = 16;
    private static final Pattern UNHASHABLE = Pattern.compile("bit.*|json|geometry");

    private RowHash() {}

    static String of(PostgresDialect dialect, Table table, Function<Column, String> value) {
        StringJoiner hash = new StringJoiner(" # ", "(", ")").setEmptyValue("(0)");
        for (Column column : columns(dialect, table)) {
            hash.add("hash_array_extended(ARRAY[" + value.apply(column) + "], " + column.id() + ")");
        }
        return hash.toString();
    }

    /** A column of a wider type can hash and print differently. A cast to its own type leaves no trace in an index. */
    static String asOwnType(PostgresDialect dialect, Table table, Column column) {
        String type = dialect.type(table, column);
        return dialect.quote(column)
                + (type.matches("smallint|integer|bigint|numeric.*|real|jsonb") ? "::" + type : "");
    }

    static List<Column> columns(PostgresDialect dialect, Table table) {

        return table.columns().stream()
                .filter(column ->
                        !UNHASHABLE.matcher(dialect.type(table, column)).matches())
                .sorted(Comparator.comparingInt(Column::id))
                .limit(MOST_COLUMNS)
                .toList();
    }
}
