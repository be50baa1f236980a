package dev.literatim.mapping;

import static java.util.Objects.requireNonNull;

import dev.literatim.bytes.Bytes;
import dev.literatim.encode.Cell;
import dev.literatim.encode.CellEncoder;
import dev.literatim.encode.Row;
import dev.literatim.text.JsonEdit;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A view of a source row that has only the target's columns, with their masks and encodings. */
final class MappedRow implements Row {
    /** Each target column's position in the source's table, in rising order. */
    private final int[] positions;

    private final @Nullable Masking[] maskings;
    /** For each column that is taken for UTF-8, what checks that and then hands it to {@link #next}. */
    private final @Nullable CellEncoder[] checks;

    private CellEncoder next = CellEncoder.VERBATIM;
    private @Nullable Row row;

    MappedRow(int[] positions, @Nullable Masking[] maskings, BitSet recoded) {
        checks = new CellEncoder[positions.length];
        recoded.stream()
                .forEach(i -> checks[i] =
                        Encoding.checking((cell, offset, length, out) -> next.write(cell, offset, length, out)));
        this.positions = positions;
        this.maskings = maskings;
    }

    Row of(Row source) {
        row = source;
        return this;
    }

    int[] placesOf(int[] sourcePositions) {
        return Arrays.stream(sourcePositions)
                .map(position -> Arrays.binarySearch(positions, position))
                .toArray();
    }

    @Override
    public Content content(int column) {
        Content content = requireNonNull(row).content(positions[column]);
        // Only a constant can mask JSON, and no edit changes that.
        return content == Content.EDITS && maskings[column] != null ? Content.ABSENT : content;
    }

    @Override
    public boolean holdsJsonNull(int column) {
        return requireNonNull(row).holdsJsonNull(positions[column]);
    }

    @Override
    public boolean complete() {
        return requireNonNull(row).complete();
    }

    @Override
    public Cell cell(int column) {
        Masking masking = maskings[column];
        Cell cell = requireNonNull(row).cell(positions[column]);
        return masking == null ? cell : masking.over(cell);
    }

    @Override
    public void write(int column, CellEncoder encoder, Bytes out) {
        Masking masking = maskings[column];
        CellEncoder check = checks[column];
        if (check != null) {
            next = encoder;
        }
        requireNonNull(row)
                .write(
                        positions[column],
                        masking != null ? masking.before(encoder) : check != null ? check : encoder,
                        out);
    }

    @Override
    public List<JsonEdit> edits(int column) {
        return requireNonNull(row).edits(positions[column]);
    }

    @Override
    public boolean changed(int column) {
        return requireNonNull(row).changed(positions[column]);
    }
}
