package dev.literatim.sink.iceberg;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.iceberg.types.Types;

/**
 * Gives a source table's row the fields of a table that has other shards' columns too, or earlier ones. It belongs to
 * one thread.
 */
final class Widening implements UnaryOperator<Cursor> {
    private final int[] places;
    private final boolean[] sized;
    private final int[] starts;
    private final int[] lengths;
    private final Bytes row = new Bytes();

    private Widening(TableShape shape) {
        List<Types.NestedField> fields = shape.schema().columns();
        places = shape.written().stream().mapToInt(place -> place).toArray();
        sized = new boolean[fields.size()];
        Arrays.stream(places)
                .forEach(place ->
                        sized[place] = ColumnCodec.isSized(fields.get(place).type()));
        starts = new int[fields.size()];
        lengths = new int[fields.size()];
    }

    /** Each row that it gives is valid until the next. */
    static UnaryOperator<Cursor> to(TableShape shape) {
        return shape.written().isEmpty() ? UnaryOperator.identity() : new Widening(shape);
    }

    @Override
    public Cursor apply(Cursor cells) {
        for (int place : places) {
            starts[place] = cells.position();
            ColumnCodec.skip(sized[place], cells);
            lengths[place] = cells.position() - starts[place];
        }
        row.clear();
        for (int place = 0; place < starts.length; place++) {
            if (lengths[place] == 0) {
                row.put(0);
            } else {
                row.put(cells.array(), starts[place], lengths[place]);
            }
        }
        return new Cursor(row.array(), 0, row.size());
    }
}
