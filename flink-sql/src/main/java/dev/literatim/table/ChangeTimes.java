package dev.literatim.table;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Keeps the times of each scan's changes from falling. The binlog has the time at which a statement began, which may be
 * before that of a change that was committed earlier, or behind the watermark. A temporal join would then keep the
 * older row, and a window drop the late one.
 */
final class ChangeTimes {
    private final List<Scan> scans;

    /**
     * For each scan, the least time that its next change may have. Last comes that for the scans that go by the
     * watermarks.
     */
    private final long[] earliest;

    /** @param saved empty in a first run */
    ChangeTimes(List<Scan> scans, List<Long> saved) {
        this.scans = scans;
        earliest = IntStream.rangeClosed(0, scans.size())
                .mapToLong(i -> saved.isEmpty() ? 0 : saved.get(i))
                .toArray();
    }

    List<Long> saved() {
        return LongStream.of(earliest).boxed().toList();
    }

    void watermark(long epochMillis) {
        earliest[scans.size()] = Math.max(earliest[scans.size()], epochMillis + 1);
    }

    private long least(int scan) {
        return Math.max(
                earliest[scan], scans.get(scan).watermarks() == Scan.Watermarks.SOURCE ? earliest[scans.size()] : 0);
    }

    /** A session can set its clock into the future, which must not take every later change there. */
    ScanChange of(int scan, ScanChange change) {
        long time = Math.max(change.epochMillis(), least(scan));
        if (time > earliest[scan]) {
            earliest[scan] = Math.max(earliest[scan], Math.min(time, System.currentTimeMillis()));
        }
        return change.at(time);
    }

    /** It comes strictly between the table's old rows and its new ones, which may be in other buckets. */
    long emptied(int scan, long epochMillis) {
        long time = Math.max(Math.min(epochMillis, System.currentTimeMillis()), least(scan)) + 1;
        earliest[scan] = time + 1;
        return time;
    }
}
