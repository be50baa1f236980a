package dev.literatim.sink.mysql;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.literatim.encode.Fields;
import dev.literatim.schema.Column;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.DataType;
import dev.literatim.schema.ForeignKey;
import dev.literatim.schema.Table;
import dev.literatim.sink.sql.Dialect;
import dev.literatim.sink.sql.SqlFinishing;
import dev.literatim.sink.sql.SqlSession;
import java.math.BigInteger;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Gives MySQL's tables back what was left off them. Their types are the source's, so they need no checks. */
final class MySqlFinishing implements SqlFinishing {
    private final SqlSession session;
    private final Dialect dialect;
    private final MySqlTypes types;
    private final MySqlValues values;

    MySqlFinishing(SqlSession session) {
        this.session = session;
        dialect = session.dialect();
        types = new MySqlTypes(session);
        values = new MySqlValues(session);
    }

    @Override
    public Optional<List<Way>> initial(Table table, Automatic automatic) {
        return Optional.of(automatic.stamped() ? List.of() : Way.only(alter(table) + modify(automatic)));
    }

    @Override
    public List<Way> stamps(Table table, List<Automatic> stamped) {
        return Way.only(alter(table) + stamped.stream().map(this::modify).collect(joining(", ")));
    }

    private String modify(Automatic automatic) {
        Column column = automatic.column();
        return "MODIFY " + types.definition(column, column.nullable())
                + (automatic.constant() != null
                        ? " DEFAULT " + constant(column.type(), automatic.constant())
                        : column.defaultText() != null ? " DEFAULT " + computed(column) : "")
                + (automatic.stamped() ? " ON UPDATE " + now(column) : "");
    }

    private String constant(ColumnType type, Fields.Field field) {
        if (type.members().isEmpty()) {
            // MySQL takes a large object's default only as an expression.
            return type.base().largeObject() ? "(" + values.literal(type, field) + ")" : values.literal(type, field);
        }
        long number = Long.parseUnsignedLong(field.text());
        return dialect.text(IntStream.range(0, type.members().size())
                .filter(i -> type.base() == DataType.ENUM ? i + 1 == number : ((number >>> i) & 1) == 1)
                .mapToObj(type.members()::get)
                .collect(joining(",")));
    }

    private static String computed(Column column) {
        String text = requireNonNull(column.defaultText());
        boolean temporal =
                column.type().base() == DataType.TIMESTAMP || column.type().base() == DataType.DATETIME;
        if (temporal && NOW.matcher(text).matches()) {
            return now(column);
        }
        return text.matches("(?s)'.*'|-?[\\d.e]+") && !column.type().base().largeObject() ? text : "(" + text + ")";
    }

    private static String now(Column column) {
        return "CURRENT_TIMESTAMP(" + column.type().scale() + ")";
    }

    @Override
    public List<Way> counter(Table table, Column column, BigInteger next) {
        return Way.only(alter(table) + "MODIFY " + types.definition(column, column.nullable())
                + " AUTO_INCREMENT, AUTO_INCREMENT = " + next);
    }

    @Override
    public List<Way> checks(Table table) {
        return List.of();
    }

    @Override
    public Optional<List<Way>> foreignKey(Table table, ForeignKey key, Table parent) {
        return Optional.of(
                has(table, "table_constraints", "constraint_type = 'FOREIGN KEY' AND constraint_name", key.name())
                        ? List.of()
                        : Way.only(alter(table) + SqlFinishing.clause(dialect, table, key, parent)));
    }

    @Override
    public List<Way> tidy(Table table) {
        return table.rowKey().isEmpty() && has(table, "statistics", "index_name", MySqlIndex.ROWS)
                ? Way.only(alter(table) + "DROP INDEX " + MySqlIndex.ROWS)
                : List.of();
    }

    private boolean has(Table table, String view, String column, String name) {
        return !session.strings(
                        "SELECT table_name FROM information_schema." + view
                                + " WHERE table_schema = ? AND table_name = ? AND " + column + " = ?",
                        table.name().database(),
                        table.name().table(),
                        name)
                .isEmpty();
    }

    private String alter(Table table) {
        return "ALTER TABLE " + dialect.quote(table.name()) + " ";
    }
}
