package dev.literatim.sink.postgres;

import static java.util.stream.Collectors.joining;

import dev.literatim.apply.NetChanges;
import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.encode.Fields;
import dev.literatim.schema.Column;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.DataType;
import dev.literatim.schema.Table;
import dev.literatim.schema.TableName;
import dev.literatim.sink.sql.PhysicalTable;
import dev.literatim.sink.sql.SqlSession;
import dev.literatim.sink.sql.TargetRows;
import dev.literatim.sink.sql.TargetTable;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyOut;

/** Loads rows with COPY, and removes them by arrays of their keys, so that no staging table is needed. */
final class PostgresRows implements TargetRows {

    private static final int COPY_HEADER = 19;

    /** So few rows go as an INSERT, which shares its round trip where COPY needs two of its own. */
    private static final int FEW_BYTES = 16 << 10;

    private final SqlSession session;
    private final PostgresDialect dialect;

    /** For the definition that each table had last. */
    private final Map<TableName, Map.Entry<Table, List<PostgresIndex>>> indexes = new HashMap<>();

    PostgresRows(SqlSession session, PostgresDialect dialect) {
        this.session = session;
        this.dialect = dialect;
    }

    @Override
    public void load(PhysicalTable place, byte[] lines, int length) {
        if (length <= FEW_BYTES) {
            session.later("take rows for", place, List.of(insert(place, new Cursor(lines, 0, length))), count -> {});
            return;
        }
        session.load(place, lines, length, (open, bytes) -> new PostgresCopy(dialect, place).run(open, bytes, length));
    }

    @Override
    public void makingRoom(PhysicalTable place, Runnable write) {
        List<PostgresIndex> own = indexes.compute(
                        place.table().name(),
                        (name, known) -> known != null && known.getKey().equals(place.table())
                                ? known
                                : Map.entry(place.table(), PostgresIndex.of(dialect, place.table())))
                .getValue();
        new PostgresIndexes(session, dialect).makingRoom(place.name(), own, write);
    }

    private String insert(PhysicalTable place, Cursor lines) {
        StringJoiner tuples = new StringJoiner(", ");
        while (lines.hasMore()) {
            tuples.add(Fields.readLine(lines).stream().map(dialect::literal).collect(joining(", ", "(", ")")));
        }
        return "INSERT INTO " + dialect.quote(place.name()) + " ("
                + dialect.columnList(place.table().columns()) + ") OVERRIDING SYSTEM VALUE VALUES " + tuples;
    }

    @Override
    public List<String> removing(PhysicalTable place, List<NetChanges.Removal> removals) {
        List<Column> key = place.table().keyColumns();
        List<List<Fields.Field>> values =
                removals.stream().map(removal -> removal.key().fields()).toList();
        String condition = key.isEmpty()
                ? alike(
                        place,
                        values,
                        removals.stream().map(NetChanges.Removal::count).toList())
                : among(place, key, values);
        return List.of("DELETE FROM " + dialect.quote(place.name()) + " WHERE " + condition);
    }

    /** For a table without a key: so many of the rows that print exactly like each of these. */
    private String alike(PhysicalTable place, List<List<Fields.Field>> values, List<Integer> counts) {
        Table table = place.table();
        List<Column> columns = table.columns();
        Function<Column, String> own = column -> "t." + RowHash.asOwnType(dialect, table, column);
        Function<Column, String> given = column -> unnested(table, columns, column);
        // Each partition numbers its rows for itself.
        return "(tableoid, ctid) IN (SELECT found.tableoid, found.ctid FROM unnest(%s, ARRAY%s) AS k (%s, n), LATERAL (SELECT t.tableoid, t.ctid FROM %s t WHERE %s = %s AND %s = %s LIMIT k.n) found)"
                .formatted(
                        arrays(values, columns.size()),
                        counts,
                        aliases(columns.size()),
                        dialect.quote(place.name()),
                        RowHash.of(dialect, table, own),
                        RowHash.of(dialect, table, given),
                        printed(columns, own),
                        printed(columns, given));
    }

    private static String printed(List<Column> columns, Function<Column, String> value) {
        return columns.stream().map(column -> value.apply(column) + "::text").collect(joining(", ", "ARRAY[", "]"));
    }

    @Override
    public String among(PhysicalTable place, List<Column> columns, List<List<Fields.Field>> values) {
        // The column's own equality lets its index be used, and the source's keys may differ where that finds none.
        List<Column> folding = columns.stream()
                .filter(column -> dialect.format().folds(place.table().name(), column))
                .toList();
        if (columns.size() == 1 && folding.isEmpty()) {
            return dialect.quote(columns.get(0)) + " = ANY (" + array(values, 0) + ")";
        }

        return "(%s) IN (SELECT %s FROM unnest(%s) AS k (%s))"
                .formatted(
                        Stream.concat(
                                        columns.stream().map(dialect::quote),
                                        folding.stream().map(column -> dialect.quote(column) + "::text COLLATE \"C\""))
                                .collect(joining(", ")),
                        Stream.concat(
                                        columns.stream().map(column -> unnested(place.table(), columns, column)),
                                        folding.stream().map(column -> "k.c" + columns.indexOf(column)))
                                .collect(joining(", ")),
                        arrays(values, columns.size()),
                        aliases(columns.size()));
    }

    // A cast to varchar(n) would cut a longer value, and could make it match.
    private String unnested(Table table, List<Column> columns, Column column) {
        return "k.c" + columns.indexOf(column) + "::"
                + dialect.type(table, column).replaceFirst("^varchar.*", "varchar");
    }

    private static String aliases(int count) {
        return IntStream.range(0, count).mapToObj(i -> "c" + i).collect(joining(", "));
    }

    private String arrays(List<List<Fields.Field>> values, int columns) {
        return IntStream.range(0, columns)
                .mapToObj(i -> array(values, i) + "::text[]")
                .collect(joining(", "));
    }

    private String array(List<List<Fields.Field>> values, int column) {
        Bytes array = new Bytes().put('{');
        for (List<Fields.Field> row : values) {
            if (array.size() > 1) {
                array.put(',');
            }
            if (row.get(column).isNull()) {
                array.putUtf8("NULL");
                continue;
            }
            array.put('"');
            for (byte b : row.get(column).value()) {
                (b == '"' || b == '\\' ? array.put('\\') : array).put(b);
            }
            array.put('"');
        }
        return dialect.text(array.put('}').toString());
    }

    @Override
    public String literal(PhysicalTable place, Column column, Fields.Field field) {
        return dialect.literal(field);
    }

    @Override
    public String oneRow(PhysicalTable place, List<Fields.Field> identity) {
        List<Column> key = place.table().keyColumns();
        return key.isEmpty() ? alike(place, List.of(identity), List.of(1)) : among(place, key, List.of(identity));
    }

    @Override
    public String field(Column column) {
        return dialect.quote(column) + "::text";
    }

    @Override
    public ColumnType carrier(TargetTable.Field field) {
        return ColumnType.of(DataType.LONGTEXT, 0, 0);
    }

    @Override
    public void scan(
            PhysicalTable place, List<String> expressions, String condition, Consumer<byte[] @Nullable []> rows) {
        session.execute("SET LOCAL enable_seqscan = on");
        lookUp(place, expressions, condition, rows);
    }

    @Override
    public void lookUp(
            PhysicalTable place, List<String> expressions, String condition, Consumer<byte[] @Nullable []> rows) {
        session.call("give the rows of " + place.name(), open -> {
            CopyOut copy = open.unwrap(PGConnection.class)
                    .getCopyAPI()
                    .copyOut("COPY (SELECT " + String.join(", ", expressions) + " FROM " + dialect.quote(place.name())
                            + " WHERE " + condition + ") TO STDOUT (FORMAT binary)");
            // Each message is one row. The first has the file's header in front, and the last is only an end mark.
            int start = COPY_HEADER;
            for (byte[] message = copy.readFromCopy(); message != null; message = copy.readFromCopy(), start = 0) {
                ByteBuffer in = ByteBuffer.wrap(message).position(start);
                if (in.getShort() >= 0) {
                    rows.accept(cells(in, expressions.size()));
                }
            }
            return true;
        });
    }

    private static byte[] @Nullable [] cells(ByteBuffer in, int count) {
        byte[] @Nullable [] cells = new byte[count][];
        for (int i = 0; i < count; i++) {
            int length = in.getInt();
            if (length >= 0) {
                cells[i] = new byte[length];
                in.get(cells[i]);
            }
        }
        return cells;
    }
}
