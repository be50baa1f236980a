package dev.literatim.sink.sql;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.catalog.Progress;
import dev.literatim.change.Segment;
import dev.literatim.position.Gtid;
import java.util.ArrayList;
import java.util.List;

/** The changes that some workers committed before a crash, and that the log is about to bring again. */
final class AppliedChangeFilter {

    private final List<WorkerOffset> held;

    AppliedChangeFilter(List<WorkerOffset> marks) {
        held = new ArrayList<>(marks);
    }

    void end() {
        held.clear();
    }

    boolean over() {
        return held.isEmpty();
    }

    void reached(Progress progress) {
        held.removeIf(one -> progress.position().contains(one.position()));
    }

    /** The segment without what the target has already. */
    Segment rest(Segment segment) {
        if (over()) {
            return segment;
        }
        Gtid gtid = Gtid.parse(segment.gtid());
        List<WorkerOffset> marks =
                held.stream().filter(one -> one.position().contains(gtid)).toList();

        Bytes rest = new Bytes();
        while (segment.changes().hasMore()) {
            WorkerPartitioner.Change change = WorkerPartitioner.Change.read(segment.changes());
            if (marks.stream()
                    .noneMatch(mark -> mark.whole().contains(segment.table())
                            || (mark.byKey().contains(segment.table())
                                    && WorkerPartitioner.workerOfKey(change.key(), mark.workers()) == mark.worker()))) {
                rest.put(change.whole());
            }
        }
        return new Segment(segment.table(), 0, segment.gtid(), new Cursor(rest.array(), 0, rest.size()));
    }
}
