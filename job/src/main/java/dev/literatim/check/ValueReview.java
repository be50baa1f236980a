package dev.literatim.check;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.change.Oversize;
import dev.literatim.encode.CellEncoder;
import dev.literatim.encode.Format;
import dev.literatim.encode.Unfit;
import dev.literatim.schema.Table;
import dev.literatim.source.server.RowLimit;
import dev.literatim.source.server.SourceCharacterSets;
import dev.literatim.source.server.SourceConnection;
import dev.literatim.source.snapshot.Selects;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Reads every row of a table as the copy would, and counts the values in each column that the target cannot take. */
record ValueReview(SourceConnection source, Format format, SourceCharacterSets charsets) {
    List<Finding> of(Table table, Runnable eachRow) {
        CellEncoder[] encoders = format.cellEncoders(table, charsets::transcoder);
        long[] counts = new long[encoders.length];
        Map<Integer, Unfit> firsts = new TreeMap<>();
        Bytes row = new Bytes();
        Bytes spelled = new Bytes();
        source.stream(Selects.all(table), row, start -> {
            RowLimit.requireRow(row.size(), table.name()::toString);
            List<@Nullable Cursor> cells = SourceConnection.split(new Cursor(row.array(), 0, row.size()));
            for (int i = 0; i < encoders.length; i++) {
                Cursor cell = cells.get(i);
                try {
                    if (cell != null) {
                        encoders[i].write(cell.array(), cell.position(), cell.remaining(), spelled.clear());
                    }
                } catch (Unfit unfit) {
                    counts[i]++;
                    firsts.putIfAbsent(i, unfit);
                }
            }
            row.clear();
            Oversize.endTurn();
            eachRow.run();
        });
        return firsts.entrySet().stream()
                .map(first -> {
                    String column = table.name() + "."
                            + table.columns().get(first.getKey()).name();
                    return new Finding(
                            Finding.Level.PROBLEM,
                            String.format(
                                    Locale.ROOT,
                                    "%s holds %s. Rows like that: %,d.",
                                    column,
                                    first.getValue().getMessage(),
                                    counts[first.getKey()]),
                            first.getValue().remedy().replace("DB.TABLE.COLUMN", column));
                })
                .toList();
    }
}
