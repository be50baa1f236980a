package dev.literatim.filter;

import static java.util.Objects.requireNonNull;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.encode.Cell;
import dev.literatim.encode.CellEncoder;
import dev.literatim.encode.CellParser;
import dev.literatim.encode.Row;
import dev.literatim.encode.TextCell;
import dev.literatim.schema.ColumnType;
import dev.literatim.schema.DataType;
import dev.literatim.text.JsonEdit;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A row from row state, without the outcomes that a {@link Sieve} has put in front of its masked values. */
final class WithoutOutcomes implements Row {
    private final int[] outcomes;
    private final CellParser parser = new CellParser(ColumnType.of(DataType.VARCHAR, 0, 0));
    private @Nullable Row row;

    WithoutOutcomes(int[] outcomes) {
        this.outcomes = outcomes;
    }

    Row of(Row stored) {
        row = stored;
        return this;
    }

    private Row stored() {
        return requireNonNull(row);
    }

    @Override
    public Cell cell(int column) {
        if (outcomes[column] == 0) {
            return stored().cell(column);
        }
        Bytes masked = new Bytes();
        write(column, CellEncoder.VERBATIM, masked);
        return new TextCell(parser, new Cursor(masked.toArray()));
    }

    @Override
    public void write(int column, CellEncoder encoder, Bytes out) {
        int skipped = outcomes[column];
        stored().write(
                        column,
                        skipped == 0
                                ? encoder
                                : (cell, offset, length, to) ->
                                        encoder.write(cell, offset + skipped, length - skipped, to),
                        out);
    }

    @Override
    public Content content(int column) {
        return stored().content(column);
    }

    @Override
    public boolean complete() {
        return stored().complete();
    }

    @Override
    public boolean holdsJsonNull(int column) {
        return stored().holdsJsonNull(column);
    }

    @Override
    public List<JsonEdit> edits(int column) {
        return stored().edits(column);
    }

    @Override
    public boolean changed(int column) {
        return stored().changed(column);
    }
}
