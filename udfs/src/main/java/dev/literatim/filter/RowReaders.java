package dev.literatim.filter;

import dev.literatim.bytes.Bytes;
import dev.literatim.encode.Cell;
import dev.literatim.encode.CellEncoder;
import dev.literatim.encode.Row;
import dev.literatim.schema.Column;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.Table;
import java.math.BigDecimal;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;

/** Reads what a criterion needs from the rows of one layout. It belongs to one thread. */
final class RowReaders implements Criterion.Readers {
    static final byte PASSED = '1';
    static final byte FAILED = '0';

    private final Table table;
    private final List<List<Criterion.Tested>> stored;
    private final Function<Criterion.Tested, CellEncoder> testing;
    private final Bytes outcome = new Bytes();

    /**
     * @param stored for each column, the tests whose outcomes stand in the place of its value
     * @param testing gives what writes a test's outcome for a value
     */
    RowReaders(Table table, List<List<Criterion.Tested>> stored, Function<Criterion.Tested, CellEncoder> testing) {
        this.table = table;
        this.stored = stored;
        this.testing = testing;
    }

    @Override
    public Predicate<Row> isNull(Column column) {
        int position = table.columns().indexOf(column);
        return row -> switch (row.content(position)) {
            case NULL -> true;
            case VALUE -> false;
            case ABSENT, EDITS ->
                throw new Refusal(
                        "A change to %s came without its value of %s, which --where needs.%nRun: literatim recopy %1$s"
                                .formatted(table.name(), column.name()));
        };
    }

    @Override
    public Predicate<Row> passes(Criterion.Tested test) {
        int position = table.columns().indexOf(test.column());
        int place = stored.get(position).indexOf(test);
        CellEncoder encoder =
                place < 0 ? testing.apply(test) : (cell, offset, length, out) -> out.put(cell[offset + place]);
        return row -> {
            row.write(position, encoder, outcome.clear());
            return outcome.array()[0] == PASSED;
        };
    }

    @Override
    public Function<Row, BigDecimal> key(Column column, Scale scale) {
        int position = table.columns().indexOf(column);
        Function<Cell, BigDecimal> keys = scale.keys(column.type());
        return row -> keys.apply(row.cell(position));
    }
}
