package dev.literatim.check;

import dev.literatim.bytes.Bytes;
import dev.literatim.compare.SourceSession;
import dev.literatim.connector.Finding;
import dev.literatim.encode.CellEncoder;
import dev.literatim.encode.Format;
import dev.literatim.encode.Unfit;
import dev.literatim.schema.Table;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** Reads every row of a table as the copy would, and counts the values in each column that the target cannot take. */
record ValueReview(SourceSession source, Format format) {

    /** A row that is larger than a message may be, in bytes, is laid to its largest value. */
    List<Finding> of(Table table, long largestMessage, Runnable eachRow) {
        CellEncoder[] encoders = format.cellEncoders(table, source::transcoder);
        long[] counts = new long[encoders.length];
        Map<Integer, Unfit> firsts = new TreeMap<>();
        Bytes spelled = new Bytes();
        source.scanAsCopied(table, cells -> {
            long size = 0;
            int largest = 0;
            int largestSize = 0;
            for (int i = 0; i < encoders.length; i++) {
                byte[] cell = cells.get(i);
                try {
                    if (cell != null) {
                        encoders[i].write(cell, 0, cell.length, spelled.clear());
                        size += spelled.size();
                        largest = spelled.size() > largestSize ? i : largest;
                        largestSize = Math.max(largestSize, spelled.size());
                    }
                } catch (Unfit unfit) {
                    counts[i]++;
                    firsts.putIfAbsent(i, unfit);
                }
            }
            if (size > largestMessage) {
                counts[largest]++;
                firsts.putIfAbsent(largest, tooLarge(largestMessage));
            }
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

    private static Unfit tooLarge(long largestMessage) {
        return new Unfit(
                "a value that takes its row beyond the " + largestMessage + " bytes that a message may have",
                "Raise max.message.bytes on the topic, to twice the row for an update, or pass --exclude-columns DB.TABLE.COLUMN.");
    }
}
