package dev.literatim.sink.sql;

import static java.util.stream.Collectors.joining;

import dev.literatim.apply.Slice;
import dev.literatim.bytes.Bytes;
import dev.literatim.encode.Fields;
import dev.literatim.schema.Column;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.Fill;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Carries the values in a table's {@link ExtraColumns} from the rows that updates delete to those that they insert. */
final class ExtraValues {
    private static final int ROWS_AT_ONCE = 100;

    private final SqlSession session;
    private final TargetRows rows;
    private final PhysicalTable place;
    private final List<Column> columns;

    ExtraValues(SqlSession session, TargetRows rows, PhysicalTable place, List<TargetTable.Field> fields) {
        this.session = session;
        this.rows = rows;
        this.place = place;
        columns = IntStream.range(0, fields.size())
                .mapToObj(i -> column(-1 - i, fields.get(i).name(), rows.carrier(fields.get(i))))
                .toList();
    }

    private static Column column(int id, String name, ColumnType type) {
        return new Column(id, name, type, true, new Fill.Null(), null, null, false, false);
    }

    boolean none() {
        return columns.isEmpty();
    }

    /** Locks these rows, and gives the end of the line for each one that is there. */
    Map<Slice, byte[]> read(List<Slice> identities) {
        Map<Slice, byte[]> ends = new HashMap<>();
        String fields = IntStream.range(0, columns.size())
                .mapToObj(i -> rows.field(columns.get(i)) + " AS _literatim_" + i)
                .collect(joining(", "));
        String table = session.dialect().quote(place.name());
        for (int from = 0; from < identities.size(); from += ROWS_AT_ONCE) {
            // The rows are told apart by number, since the server may spell a key otherwise than we do.
            String query = IntStream.range(from, Math.min(identities.size(), from + ROWS_AT_ONCE))
                    .mapToObj(i -> "SELECT * FROM (SELECT " + i + " AS _literatim_row, " + fields + " FROM " + table
                            + " WHERE " + rows.oneRow(place, identities.get(i).fields()) + " FOR UPDATE) found")
                    .collect(joining(" UNION ALL "));
            try {
                session.query(query, row -> {
                            Bytes end = new Bytes();
                            for (int i = 0; i < columns.size(); i++) {
                                Fields.write(rows.toLoad(columns.get(i), row.getBytes(i + 2)), end.put('\t'));
                            }
                            return Map.entry(
                                    identities.get(row.getInt(1)), end.put('\n').toArray());
                        })
                        .forEach(entry -> ends.put(entry.getKey(), entry.getValue()));
            } catch (SqlSession.Rejected rejected) {
                throw rejected.kind() == Rejection.MISSING ? ExtraColumns.changed(place) : rejected;
            }
        }
        return ends;
    }

    /** Where the lines that have those ends go. */
    PhysicalTable widened() {
        return new PhysicalTable(
                place.name(),
                place.table()
                        .withColumns(Stream.concat(place.table().columns().stream(), columns.stream())
                                .toList()));
    }
}
