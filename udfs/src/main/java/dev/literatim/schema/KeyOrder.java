package dev.literatim.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.literatim.bytes.Cursor;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** Compares keys in cell form as the source's ORDER BY does. The source is asked once for each column of text. */
public final class KeyOrder {
    private final List<Column> columns;
    private final Collator collator;

    public KeyOrder(List<Column> columns, Collator collator) {
        this.columns = columns;
        this.collator = collator;
    }

    /** The sign of each left key's comparison with the right key in the same place. */
    public int[] compare(List<List<Cursor>> left, List<List<Cursor>> right) {
        int[] signs = new int[left.size()];
        for (int part = 0; part < columns.size(); part++) {
            int column = part;
            int[] tied =
                    IntStream.range(0, signs.length).filter(i -> signs[i] == 0).toArray();
            int[] compared = compare(
                    columns.get(column).type(),
                    IntStream.of(tied)
                            .mapToObj(i -> new Collator.Pair(
                                    left.get(i).get(column), right.get(i).get(column)))
                            .toList());
            IntStream.range(0, tied.length).forEach(i -> signs[tied[i]] = compared[i]);
        }
        return signs;
    }

    private int[] compare(ColumnType type, List<Collator.Pair> pairs) {
        Comparator<byte[]> order =
                switch (type.family()) {
                    case INTEGER, DECIMAL, YEAR, ENUM, SET ->
                        Comparator.comparing(cell -> new BigDecimal(new String(cell, UTF_8)));
                    case FLOAT, DOUBLE ->
                        Comparator.comparingDouble(cell -> Double.parseDouble(new String(cell, UTF_8)) + 0.0);
                    case TIME -> Comparator.comparing(cell -> new BigDecimal(new String(cell, UTF_8).replace(":", "")));
                    case BIT, BYTES, DATE, DATETIME, TIMESTAMP, JSON, GEOMETRY, VECTOR -> Arrays::compareUnsigned;
                    case TEXT, UUID, INET -> null;
                };
        return order == null
                ? collator.compare(type, pairs)
                : pairs.stream()
                        .mapToInt(pair -> order.compare(
                                pair.left().copy().rest(), pair.right().copy().rest()))
                        .toArray();
    }
}
