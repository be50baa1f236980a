package dev.literatim.source.mysql.server;

import static java.util.stream.Collectors.joining;

import dev.literatim.position.BinlogOffset;
import dev.literatim.position.GtidSet;
import dev.literatim.query.SourceSql;
import dev.literatim.schema.Refusal;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** The ends of the source's binlog files, oldest first. */
public record BinlogFiles(SourceConnection source, List<BinlogOffset> files) {

    public static BinlogFiles of(SourceConnection source) {
        return new BinlogFiles(
                source,
                source.rows("SHOW BINARY LOGS").stream().map(BinlogFiles::place).toList());
    }

    public static BinlogOffset end(SourceConnection source) {
        List<List<String>> status = status(source);
        if (status.isEmpty()) {
            throw new Refusal(
                    "The source keeps no binlog.\n" + Hosting.of(source).toKeepABinlog());
        }
        return place(status.get(0));
    }

    /** The end of the log and its filters; no row if the log is closed. */
    static List<List<String>> status(SourceConnection source) {
        return source.rows(source.version().mySqlAtLeast(80_200) ? "SHOW BINARY LOG STATUS" : "SHOW MASTER STATUS");
    }

    private static BinlogOffset place(List<String> row) {
        return new BinlogOffset(row.get(0), Long.parseLong(row.get(1)));
    }

    /** -1 if there is no such file. */
    public int indexOf(String file) {
        return files.stream().map(BinlogOffset::file).toList().indexOf(file);
    }

    /**
     * How many of the oldest files begin at a position that passes a test, which no later one passes once one has
     * failed.
     */
    public int beginning(Predicate<GtidSet> test) {
        return leading(file -> test.test(before(file)));
    }

    /** As {@link #beginning}, for a test of a file's name. */
    public int leading(Predicate<String> test) {
        int passing = 0;
        for (int beyond = files.size(); passing < beyond; ) {
            int middle = (passing + beyond) >>> 1;
            if (test.test(files.get(middle).file())) {
                passing = middle + 1;
            } else {
                beyond = middle;
            }
        }
        return passing;
    }

    /** The GTIDs of all earlier files. */
    public GtidSet before(String file) {
        return GtidSet.parse(
                source.version().mariaDb()
                        ? source.value("SELECT BINLOG_GTID_POS(" + SourceSql.text(file) + ", 4)")
                        : events(source, BinlogOffset.startOf(file)).stream()
                                .filter(event -> event.get(2).equals("Previous_gtids"))
                                .map(event -> event.get(5))
                                .collect(joining()));
    }

    /** The bytes of the log after an offset. */
    public long bytesAfter(BinlogOffset from) {
        return files.stream()
                .filter(from::isBefore)
                .mapToLong(end -> end.offset() - (end.file().equals(from.file()) ? from.offset() : 0))
                .sum();
    }

    /** Whether MySQL has logged a transaction without a GTID from here on. */
    public boolean anonymousFrom(BinlogOffset from) {
        return anonymousAt(from)
                || files.stream()
                        .skip(indexOf(from.file()) + 1L)
                        .anyMatch(file -> anonymousAt(BinlogOffset.startOf(file.file())));
    }

    /**
     * Each change of {@code gtid_mode} begins a new file, so the first transaction tells unless the mode is permissive.
     */
    private boolean anonymousAt(BinlogOffset place) {
        List<String> types =
                events(source, place).stream().map(event -> event.get(2)).toList();
        return (place.offset() > BinlogOffset.FIRST_EVENT && types.contains("Previous_gtids"))
                ? anonymousAt(BinlogOffset.startOf(place.file()))
                : types.contains("Anonymous_Gtid");
    }

    /** Empty if the event that starts there is of another type. */
    public static Optional<BinlogOffset> endOfEvent(SourceConnection source, BinlogOffset start, String type) {
        return events(source, start).stream()
                .limit(1)
                .filter(event -> event.get(2).equals(type))
                .map(event -> new BinlogOffset(start.file(), Long.parseLong(event.get(4))))
                .findFirst();
    }

    /** At a file's start, its two headers and the event that opens a transaction. Elsewhere only that event. */
    private static List<List<String>> events(SourceConnection source, BinlogOffset from) {
        return source.rows("SHOW BINLOG EVENTS IN '%s' FROM %d LIMIT %d"
                .formatted(
                        from.file().replace("\\", "\\\\").replace("'", "''"),
                        from.offset(),
                        from.offset() == BinlogOffset.FIRST_EVENT ? 3 : 1));
    }
}
