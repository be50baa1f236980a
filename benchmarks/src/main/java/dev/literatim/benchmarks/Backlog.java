package dev.literatim.benchmarks;

import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Server;
import java.nio.file.Path;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.stream.Stream;

/**
 * A workload's changes, waiting in the source's binlog.
 *
 * @param gtids the position before them, which {@code file} and {@code offset} give too
 */
record Backlog(
        Server source, Workload workload, int changes, String gtids, String file, String offset, long sumBefore) {
    static Backlog starting(Server source, Workload workload, int changes) {
        List<String> status =
                source.rows("FLUSH BINARY LOGS; SHOW BINARY LOG STATUS").get(0);
        return new Backlog(
                source, workload, changes, status.get(4), status.get(0), status.get(1), sum(source, workload));
    }

    private static long sum(Server source, Workload workload) {
        return Long.parseLong(source.rows(workload.fingerprint("`")).get(0).get(1));
    }

    /** Every change must be there once: the events are counted, and one column is summed through them. */
    void checkEvents(Path folder) {
        LongSummaryStatistics added;
        try (Stream<Event> all = Event.in(folder)) {
            added = all.mapToLong(event -> event.after().path("customer_id").asLong()
                            - event.before().path("customer_id").asLong())
                    .summaryStatistics();
        }
        long events = added.getCount();
        if (events != changes || sumBefore + added.getSum() != sum(source, workload)) {
            throw new IllegalStateException("The output has " + events + " events for " + changes
                    + " changes, or other values than the source.");
        }
    }

    boolean isIn(Server target) {
        return source.rows(workload.fingerprint("`"))
                .equals(target.rows(workload.fingerprint(target.flavor() == Flavor.POSTGRES ? "\"" : "`")));
    }
}
