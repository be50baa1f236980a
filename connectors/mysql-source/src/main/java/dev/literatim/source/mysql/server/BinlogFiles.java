package dev.literatim.source.mysql.server;

import static java.util.stream.Collectors.joining;

import dev.literatim.position.GtidSet;
import dev.literatim.query.SourceSql;
import java.util.List;
import java.util.function.Predicate;

/** The source's binlog files, oldest first. */
public record BinlogFiles(SourceConnection source, List<Place> files) {
    /** A place in a file. In the list of files it is the file's end. */
    public record Place(String file, long offset) {
        /** Files are numbered in order, until the log is reset. */
        public long number() {
            return Long.parseLong(file.substring(file.lastIndexOf('.') + 1));
        }
    }

    public static final long FIRST_EVENT = 4;

    public static BinlogFiles of(SourceConnection source) {
        return new BinlogFiles(
                source,
                source.rows("SHOW BINARY LOGS").stream().map(BinlogFiles::place).toList());
    }

    public static Place end(SourceConnection source) {
        return place(status(source).get(0));
    }

    /** The end of the log and its filters; no row if the log is closed. */
    static List<List<String>> status(SourceConnection source) {
        return source.rows(source.version().mySqlAtLeast(80_200) ? "SHOW BINARY LOG STATUS" : "SHOW MASTER STATUS");
    }

    private static Place place(List<String> row) {
        return new Place(row.get(0), Long.parseLong(row.get(1)));
    }

    /** -1 if there is no such file. */
    public int indexOf(String file) {
        return files.stream().map(Place::file).toList().indexOf(file);
    }

    /**
     * How many of the oldest files begin at a position that passes a test, which no later one passes once one has
     * failed.
     */
    public int beginning(Predicate<GtidSet> test) {
        int passing = 0;
        for (int beyond = files.size(); passing < beyond; ) {
            int middle = (passing + beyond) >>> 1;
            if (test.test(before(files.get(middle).file()))) {
                passing = middle + 1;
            } else {
                beyond = middle;
            }
        }
        return passing;
    }

    private GtidSet before(String file) {
        return GtidSet.parse(
                source.version().mariaDb()
                        ? source.value("SELECT BINLOG_GTID_POS(" + SourceSql.text(file) + ", 4)")
                        : events(new Place(file, FIRST_EVENT)).stream()
                                .filter(event -> event.get(2).equals("Previous_gtids"))
                                .map(event -> event.get(5))
                                .collect(joining()));
    }

    /** Whether MySQL's first transaction from here has no GTID. Each change of {@code gtid_mode} begins a new file. */
    public boolean anonymousAt(Place place) {
        return events(place).stream().anyMatch(event -> event.get(2).equals("Anonymous_Gtid"));
    }

    /** At a file's start, its two headers and the event that opens a transaction. Elsewhere only that event. */
    private List<List<String>> events(Place from) {
        return source.rows("SHOW BINLOG EVENTS IN '%s' FROM %d LIMIT %d"
                .formatted(
                        from.file().replace("\\", "\\\\").replace("'", "''"),
                        from.offset(),
                        from.offset() == FIRST_EVENT ? 3 : 1));
    }
}
