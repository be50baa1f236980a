package dev.literatim.sink.iceberg;

import dev.literatim.connector.Removal;
import dev.literatim.keyvalue.CommitRecord;
import dev.literatim.keyvalue.Histories;
import dev.literatim.keyvalue.LeaseRecord;
import dev.literatim.mapping.Shaping;
import java.io.File;
import java.util.List;
import java.util.Map;
import org.apache.flink.util.FileUtils;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.SupportsPrefixOperations;

/** Drops a pipeline's control table, and deletes the files that no snapshot of its tables will ever name. */
record LakeRemoval(IcebergTarget target, ControlStore control) {
    List<Removal.Step> steps() {
        Lake lake = control.lake();
        return lake.call(() -> lake.find(control.name())).isEmpty()
                ? List.of()
                : List.of(
                        new Removal.Step(
                                "Finish any commit that is decided, "
                                        + (new Histories(target, control, CommitRecord.of(control)).anyOpen()
                                                ? "end the open versions of its histories, "
                                                : "")
                                        + "and delete the files of unfinished copies",
                                () -> lake.run(this::settle)),
                        new Removal.Step(
                                "Drop the control table " + control.name()
                                        + " with its spool, and its namespace if that holds nothing else",
                                () -> lake.run(this::drop)));
    }

    private void settle() {
        LeaseRecord seen = LeaseRecord.of(control);
        LeaseRecord claim = new LeaseRecord(seen.epoch() + 1, "remove", null);
        try (Committer committer = new Committer(control, claim.epoch(), false)) {
            committer.finish(control.claim(seen, claim));
            endHistories(committer, claim.epoch());
        }
        Orphans orphans = new Orphans(control, claim.epoch());
        CommitRecord.of(control).catalog(control).tables().stream()
                .flatMap(table -> target.mapping().placesOf(table.name(), Shaping.hadHistory(table.choices())).stream())
                .flatMap(name -> control.lake().find(name).stream())
                .forEach(orphans::remove);
    }

    private void endHistories(Committer committer, long epoch) {
        CommitRecord head = CommitRecord.of(control);
        Histories histories = new Histories(target, control, head);
        if (histories.anyOpen()) {
            CommitPlan plan = new CommitPlan(target, control, new PendingRows(control, epoch, false));
            histories.endAll(control, head, new HistoryPlan(plan));
            ControlState.Decided decided = plan.decide(Map.of(), head);
            committer.finish(control.change(epoch, now -> now.deciding(decided)));
        }
    }

    /** No snapshot names the state, the spool or the notes, so a purge leaves them. */
    private void drop() {
        Table table = control.table();
        String files = control.partsFolder();
        control.lake().drop(control.name());
        if (table.io() instanceof LocalFileIO) {
            File folder = LocalFileIO.path(table.location()).toFile();
            FileUtils.deleteDirectoryQuietly(folder);
            folder.getParentFile().delete();
        } else if (table.io() instanceof SupportsPrefixOperations io) {
            io.deletePrefix(files);
        }
        control.lake().dropIfEmpty(control.name().database());
    }
}
