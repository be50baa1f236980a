package dev.literatim.sink.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.literatim.bytes.Cursor;
import dev.literatim.compare.JsonSpelling;
import dev.literatim.compare.KeyRange;
import dev.literatim.compare.Reading;
import dev.literatim.compare.Rows;
import dev.literatim.compare.SourceCells;
import dev.literatim.compare.TableCopy;
import dev.literatim.compare.View;
import dev.literatim.encode.CellEncoder;
import dev.literatim.encode.Unfit;
import dev.literatim.schema.Column;
import dev.literatim.schema.DataType;
import dev.literatim.schema.ShapedColumns;
import dev.literatim.schema.Table;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.DateTimeUtil;
import org.jspecify.annotations.Nullable;

/**
 * One version of an Iceberg table, beside its source. Both sides' values become Iceberg's, and are compared as they
 * print.
 */
record IcebergCopy(
        IcebergTarget target, Lake lake, Supplier<List<org.apache.iceberg.Table>> held, Table table, SourceCells source)
        implements TableCopy {
    private static final JsonSpelling JSON = new JsonSpelling("\0", false);

    @Override
    public List<View> views() {
        Table mapped = target.mapping().compared(table);
        List<Column> columns = mapped.columns().stream()
                .map(column -> table.findColumn(column.id()).orElse(column))
                .toList();
        List<CellEncoder> encoders = columns.stream()
                .map(column -> target.format().cellEncoder(table.name(), column, source::transcoder))
                .toList();
        List<Type> types = types();
        List<Function<Object, byte[]>> printers = printers();
        View view = new View(
                mapped.columns().stream().map(Column::name).toList(),
                types.stream()
                        .map(type -> switch (type.typeId()) {
                            case BINARY -> Reading.Look.BYTES;
                            case STRING -> Reading.Look.TEXT;
                            default -> Reading.Look.NUMBER;
                        })
                        .toList(),
                mapped.positionsOf(IcebergFormat.identity(mapped)),
                mapped.rowKey().isEmpty(),
                source.from(table),
                mapped.columns().stream()
                        .map(column -> source.cell(table, column))
                        .toList(),
                List.of(),
                next -> cells -> {
                    for (int i = 0; i < types.size(); i++) {
                        try {
                            cells[i] = cells[i] == null
                                    ? null
                                    : printers.get(i)
                                            .apply(ColumnCodec.read(
                                                    types.get(i),
                                                    new Cursor(encoders.get(i).encode(cells[i]))));
                        } catch (Unfit e) {
                            // No table holds such a value, so it stays as it is, and differs.
                        }
                    }
                    next.accept(cells);
                });
        return target.mapping().shaping().hasHistory(table.name()) ? List.of(view, view.inHistory()) : List.of(view);
    }

    private List<Type> types() {
        return target.mapping().compared(table).columns().stream()
                .map(target.spelling()::typeOf)
                .toList();
    }

    private List<Function<Object, byte[]>> printers() {
        List<Column> columns = target.mapping().compared(table).columns();
        List<Type> types = types();
        return IntStream.range(0, types.size())
                .mapToObj(i -> printer(types.get(i), columns.get(i)))
                .toList();
    }

    private static Function<Object, byte[]> printer(Type type, Column column) {
        return switch (type.typeId()) {
            case BINARY -> value -> ByteBuffers.toByteArray((ByteBuffer) value);
            case DATE -> value -> text(DateTimeUtil.dateFromDays((Integer) value));
            case TIMESTAMP -> value -> text(DateTimeUtil.timestampFromMicros((Long) value));
            default -> column.type().base() == DataType.JSON ? value -> JSON.of(text(value)) : IcebergCopy::text;
        };
    }

    private static byte[] text(Object value) {
        return value.toString().getBytes(UTF_8);
    }

    @Override
    public void scan(KeyRange range, boolean located, List<Rows> views) {
        List<org.apache.iceberg.Table> tables = held.get();
        scan(
                tables.get(0),
                target.mapping().shaping().softDeletes(table.name()) ? ShapedColumns.DELETED_AT : null,
                views.get(0));
        if (views.size() > 1) {
            scan(tables.get(1), ShapedColumns.VALID_TO, views.get(1));
        }
    }

    /** @param end the rows in which it is set are no longer the source's */
    private void scan(org.apache.iceberg.Table holder, @Nullable Column end, Rows rows) {
        List<Function<Object, byte[]>> printers = printers();
        Schema schema = holder.schema();
        ToIntFunction<String> place =
                name -> schema.columns().indexOf(schema.asStruct().caseInsensitiveField(name));
        int[] places = target.mapping().compared(table).columns().stream()
                .map(Column::name)
                .mapToInt(place)
                .toArray();
        String shard = target.mapping().naming().shard(table.name());

        int shardPlace = place.applyAsInt(ShapedColumns.SHARD_NAME);
        int endPlace = end == null ? -1 : place.applyAsInt(end.name());
        lake.run(() -> LiveFile.of(holder)
                .forEach(file -> file.readLive(schema, row -> {
                    if ((shard != null && !shard.equals(String.valueOf(row.get(shardPlace, Object.class))))
                            || (end != null && row.get(endPlace, Object.class) != null)) {
                        return;
                    }
                    byte[] @Nullable [] cells = new byte[printers.size()][];
                    for (int i = 0; i < cells.length; i++) {
                        Object value = row.get(places[i], Object.class);
                        cells[i] = value == null ? null : printers.get(i).apply(value);
                    }
                    rows.accept(cells);
                })));
    }
}
