package dev.literatim.sink.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.literatim.apply.NetChanges;
import dev.literatim.encode.Fields;
import dev.literatim.encode.MySqlFormat;
import dev.literatim.schema.Column;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.DataType;
import dev.literatim.schema.Index;
import dev.literatim.schema.Table;
import dev.literatim.sink.sql.Dialect;
import dev.literatim.sink.sql.PhysicalTable;
import dev.literatim.sink.sql.SqlSession;
import dev.literatim.sink.sql.TargetRows;
import dev.literatim.sink.sql.TargetTable;
import dev.literatim.text.JsonTypes;
import java.sql.ResultSet;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds rows by lists of literals, which needs neither a staging table nor the privilege to make one. */
final class MySqlRows implements TargetRows {
    /** Longer lists can pass the optimizer's memory limit for ranges, and turn into a scan. */
    private static final int KEYS_AT_ONCE = 1000;

    private final SqlSession session;
    private final Dialect dialect;
    private final MySqlValues values;
    private final MySqlLoad load;
    private boolean shared;

    MySqlRows(SqlSession session, MySqlValues values) {
        this.session = session;
        this.dialect = session.dialect();
        this.values = values;
        load = new MySqlLoad(session, values);
    }

    @Override
    public void load(PhysicalTable place, byte[] lines, int length) {
        load.load(place, lines, length);
    }

    @Override
    public TargetRows besideOtherWriters() {
        shared = true;
        return this;
    }

    @Override
    public List<String> removing(PhysicalTable place, List<NetChanges.Removal> removals) {
        List<Column> key = place.table().keyColumns();
        String delete = "DELETE FROM " + dialect.quote(place.name()) + " WHERE ";
        // A small table would be scanned, and a scan waits for every row that another writer holds.
        boolean forced = shared
                && place.table()
                        .rowKey()
                        .filter(index -> index.kind() == Index.Kind.PRIMARY
                                && index.parts().stream().allMatch(part -> part.prefix() == 0))
                        .isPresent();
        String deleteByKey = forced
                ? "DELETE %1$s FROM %1$s FORCE INDEX (PRIMARY) WHERE ".formatted(dialect.quote(place.name()))
                : delete;
        List<String> statements = new ArrayList<>();
        for (int i = 0; i < removals.size(); i += KEYS_AT_ONCE) {
            List<NetChanges.Removal> some = removals.subList(i, Math.min(removals.size(), i + KEYS_AT_ONCE));
            statements.addAll(
                    key.isEmpty()
                            ? some.stream()
                                    .map(removal -> delete
                                            + alike(place.table(), removal.key().fields()) + " LIMIT "
                                            + removal.count())
                                    .toList()
                            : List.of(deleteByKey
                                    + among(
                                            place,
                                            key,
                                            some.stream()
                                                    .map(removal ->
                                                            removal.key().fields())
                                                    .toList())));
        }
        return statements;
    }

    /**
     * Equality lets the index find the row, and its bytes tell it from others that the collation takes for the same. Of
     * JSON documents with one text, those with the same types come first: a table that was copied as text has none.
     */
    private String alike(Table table, List<Fields.Field> fields) {
        StringJoiner conditions = new StringJoiner(" AND ");
        StringJoiner order = new StringJoiner(", ", " ORDER BY ", "").setEmptyValue("");
        for (int i = 0; i < fields.size(); i++) {
            Column column = table.columns().get(i);
            Fields.Field field = fields.get(i);
            DataType.Family family = column.type().family();
            if (field.isNull()) {
                conditions.add(dialect.quote(column) + " IS NULL");
                continue;
            }
            boolean opaque = Set.of(DataType.Family.JSON, DataType.Family.GEOMETRY, DataType.Family.VECTOR)
                    .contains(family);
            if (!opaque) {
                conditions.add(dialect.quote(column) + " IN (" + values.sought(column.type(), field) + ")");
            }
            if (family == DataType.Family.JSON) {
                conditions.add(sameText(table, column, field));
                values.typedJson(column)
                        .ifPresent(typed -> order.add(
                                "CAST(" + typed + " AS BINARY) = " + MySqlValues.hex(field.value()) + " DESC"));
            } else if (opaque || family == DataType.Family.TEXT) {
                conditions.add("HEX(" + printed(column) + ") = " + hex(field.value()));
            }
        }
        return conditions.toString() + order;
    }

    /** The target may print a typed value otherwise than the source does. */
    private String sameText(Table table, Column column, Fields.Field field) {
        boolean typed = JsonTypes.areIn(field.value(), 0, field.value().length);
        return "HEX(" + printed(column) + ") IN (" + hex(JsonTypes.text(field.value()))
                + (typed ? ", HEX(CAST(" + values.literal(table, column, field) + " AS BINARY)))" : ")");
    }

    private static String hex(byte[] bytes) {
        return "'" + HexFormat.of().withUpperCase().formatHex(bytes) + "'";
    }

    @Override
    public String among(PhysicalTable place, List<Column> columns, List<List<Fields.Field>> rows) {
        if (columns.size() == 1) {
            return dialect.quote(columns.get(0)) + " IN "
                    + rows.stream()
                            .map(row -> values.sought(columns.get(0).type(), row.get(0)))
                            .collect(joining(", ", "(", ")"));
        }
        // Unlike a list of rows, this is turned into ranges by every version, whatever the types.
        return rows.stream()
                .map(row -> IntStream.range(0, columns.size())
                        .mapToObj(i -> dialect.quote(columns.get(i)) + " IN ("
                                + values.sought(columns.get(i).type(), row.get(i)) + ")")
                        .collect(joining(" AND ")))
                .collect(joining(" OR ", "(", ")"));
    }

    @Override
    public String literal(PhysicalTable place, Column column, Fields.Field field) {
        return values.literal(place.table(), column, field);
    }

    @Override
    public boolean assignsEveryValue(PhysicalTable place, BitSet columns) {
        return columns.stream()
                .noneMatch(column -> values.mayDrawWarning(
                        place.table().columns().get(column).type()));
    }

    @Override
    public String oneRow(PhysicalTable place, List<Fields.Field> identity) {
        List<Column> key = place.table().keyColumns();
        return key.isEmpty() ? alike(place.table(), identity) + " LIMIT 1" : among(place, key, List.of(identity));
    }

    @Override
    public String field(Column column) {
        return values.typedJson(column)
                .map(typed -> "CAST(" + typed + " AS BINARY)")
                .orElseGet(() -> printed(column));
    }

    @Override
    public ColumnType carrier(TargetTable.Field field) {
        return MySqlTypeFit.parse(field.type(), field.collation())
                .orElseGet(() -> ColumnType.of(DataType.LONGBLOB, 0, 0));
    }

    @Override
    public Fields.Field toLoad(Column column, byte @Nullable [] value) {
        boolean delicate =
                column.type().base() == DataType.JSON || column.type().base() == DataType.ENUM;
        return delicate && value != null ? new Fields.Field(Fields.DELICATE, value) : Fields.Field.of(value);
    }

    private String printed(Column column) {
        String name = dialect.quote(column);
        return switch (column.type().family()) {
            case ENUM, SET, BIT -> "CAST(CAST(" + name + " AS UNSIGNED) AS BINARY)";
            case FLOAT, DOUBLE -> "CAST(" + name + " * 1e0 AS BINARY)";
            case GEOMETRY, VECTOR -> name;
            default ->
                "CAST(" + (MySqlFormat.sentAsUtf8(column.type()) ? "CONVERT(" + name + " USING utf8mb4)" : name)
                        + " AS BINARY)";
        };
    }

    @Override
    public void scan(
            PhysicalTable place, List<String> expressions, String condition, Consumer<byte[] @Nullable []> rows) {
        session.call("give the rows of " + place.name(), open -> {
            try (java.sql.Statement statement = SqlSession.plain(open)) {
                statement.setFetchSize(1);
                ResultSet result = statement.executeQuery("SELECT " + String.join(", ", expressions) + " FROM "
                        + dialect.quote(place.name()) + " WHERE " + condition);
                boolean[] doubles = new boolean[expressions.size()];
                for (int i = 0; i < doubles.length; i++) {
                    doubles[i] = result.getMetaData().getColumnType(i + 1) == java.sql.Types.DOUBLE;
                }
                while (result.next()) {
                    byte[] @Nullable [] cells = new byte[expressions.size()][];
                    for (int i = 0; i < cells.length; i++) {
                        cells[i] = doubles[i]
                                ? Optional.ofNullable(result.getString(i + 1))
                                        .map(text -> text.getBytes(UTF_8))
                                        .orElse(null)
                                : result.getBytes(i + 1);
                    }
                    rows.accept(cells);
                }
                return true;
            }
        });
    }
}
