package dev.literatim.sink.iceberg;

import static java.util.Objects.requireNonNull;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.schema.ShapedColumns;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;

/**
 * Ends and begins versions in a history. A row cannot be changed in its file, so an open version is deleted there, and
 * written again with its end.
 */
final class VersionRewrite {
    static final Expression OPEN = Expressions.isNull(ShapedColumns.VALID_TO.name());

    private final TableShape shape;
    private final DataFileWriter written;
    private final int from;
    private final int to;
    private final Bytes cells = new Bytes();

    VersionRewrite(TableShape shape, DataFileWriter written) {
        this.shape = shape;
        this.written = written;
        from = shape.placeOf(ShapedColumns.VALID_FROM.name());
        to = shape.placeOf(ShapedColumns.VALID_TO.name());
    }

    static Expression rowsOf(String shard) {
        return shard.isEmpty() ? Expressions.alwaysTrue() : Expressions.equal(ShapedColumns.SHARD_NAME, shard);
    }

    /** A key that has no open version is passed over, since users may delete from a history. */
    void end(Map<RowKey, Long> endings, List<LiveFile> files, KeyIndexes indexes) {
        NavigableMap<RowKey, Integer> wanted = new TreeMap<>();
        endings.keySet().forEach(key -> wanted.put(key, 1));
        Map<LiveFile, BitSet> found = new LinkedHashMap<>();
        indexes.find(wanted, files, shape, file -> position -> {
            boolean open = file.delete(position);
            if (open) {
                found.computeIfAbsent(file, unused -> new BitSet()).set((int) position);
            }
            return open;
        });
        Schema schema = shape.schema();
        int[] key = shape.identity().columns().stream()
                .mapToInt(schema.columns()::indexOf)
                .toArray();
        found.forEach((file, positions) -> file.readAll(schema, (row, position) -> {
            if (positions.get((int) position)) {
                cells.clear();
                IntStream.of(key).forEach(place -> ColumnCodec.write(row.get(place, Object.class), cells));
                close(row, requireNonNull(endings.get(RowKey.of(cells))));
            }
        }));
    }

    void endAll(List<LiveFile> files, String shard, long time) {
        Predicate<StructLike> own = isOf(shape, shard);
        Schema schema = shape.schema();
        files.forEach(file -> file.readAll(schema, (row, position) -> {
            if (row.get(to, Object.class) == null && own.test(row) && file.delete(position)) {
                close(row, time);
            }
        }));
    }

    private static Predicate<StructLike> isOf(TableShape shape, String shard) {
        int place = shape.placeOf(ShapedColumns.SHARD_NAME);
        return row -> shard.isEmpty() || shard.equals(String.valueOf(row.get(place, Object.class)));
    }

    private void close(StructLike row, long time) {
        if (row.get(from, Long.class) < time) {
            cells.clear();
            for (int place = 0; place < row.size(); place++) {
                ColumnCodec.write(place == to ? Long.valueOf(time) : row.get(place, Object.class), cells);
            }
            written.write(new Cursor(cells.array(), 0, cells.size()));
        }
    }

    /** Opens a version for each live row that a shard has in its table. */
    void begin(Table table, TableShape rows, String shard, long time) {
        Schema schema = rows.schema();
        int deletedAt = rows.keepsDeleted() ? rows.placeOf(ShapedColumns.DELETED_AT.name()) : -1;
        int[] places = rows.writtenPlaces().filter(place -> place != deletedAt).toArray();
        Predicate<StructLike> own = isOf(rows, shard);
        UnaryOperator<Cursor> widening = Widening.to(shape);
        LiveFile.of(table, rowsOf(shard))
                .forEach(file -> file.readLive(schema, row -> {
                    if (own.test(row) && (deletedAt < 0 || row.get(deletedAt, Object.class) == null)) {
                        cells.clear();
                        IntStream.of(places).forEach(place -> ColumnCodec.write(row.get(place, Object.class), cells));
                        ColumnCodec.write(time, cells);
                        ColumnCodec.write(null, cells);
                        written.write(widening.apply(new Cursor(cells.array(), 0, cells.size())));
                    }
                }));
    }

    /** Writes a gap's row into a table of gaps, and returns its key. */
    static RowKey writeGap(TableCommit.Gap gap, DataFileWriter written) {
        Bytes row = new Bytes();
        Bytes key = new Bytes();
        ColumnCodec.write(gap.from(), row);
        ColumnCodec.write(gap.to(), row);
        if (!gap.shard().isEmpty()) {
            ColumnCodec.write(gap.shard(), row);
            ColumnCodec.write(gap.shard(), key);
        }
        ColumnCodec.write(gap.from(), key);
        written.write(new Cursor(row.array(), 0, row.size()));
        return RowKey.of(key);
    }
}
