package dev.literatim.sink.iceberg;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.expressions.Expressions;

/** Works out which files one commit adds to one version of its table, and which rows it deletes there. */
final class FileChanges {
    private final ControlStore control;
    private final long epoch;
    private final boolean exact;
    private final TableCommit commit;
    private final TableShape shape;
    private final Table table;
    private final KeyIndexes indexes;

    /** Those in which a key may be looked for, oldest first. The table's own are among them once they are listed. */
    private final List<LiveFile> files = new ArrayList<>();

    private final List<LiveFile> added = new ArrayList<>();
    private boolean listed;

    /**
     * @param exact a row that is to be removed must be there
     * @param shape the commit's own, {@linkplain TableShape#within within} the table as it is now
     */
    FileChanges(
            ControlStore control,
            long epoch,
            boolean exact,
            TableCommit commit,
            TableShape shape,
            Table table,
            KeyIndexes indexes) {
        this.control = control;
        this.epoch = epoch;
        this.exact = exact;
        this.commit = commit;
        this.table = table;
        this.indexes = indexes;
        this.shape = shape;
        listed = commit.kind() == TableCommit.Kind.REPLACE || commit.ending() != null;
    }

    void commit(RowDelta delta) {
        try (DataFileWriter written =
                new DataFileWriter(table, shape.spec(), shape.order(), () -> control.newFileName(epoch))) {
            commit.parts().forEach(location -> take(load(location), written));
            if (commit.kind() == TableCommit.Kind.REPLACE) {
                removeEverything(delta);
            } else if (commit.kind() == TableCommit.Kind.REWRITE) {
                LiveFile.of(table).forEach(file -> file.copyLive(shape.schema(), written));
                removeEverything(delta);
            }
            Optional.ofNullable(commit.ending())
                    .ifPresent(ending -> new ShareRewrite(
                                    shape, ending, keys -> indexes.find(keys, added, shape, file -> file::isLive))
                            .run(LiveFile.of(table, VersionRewrite.rowsOf(ending.shard())), written, delta));
            Optional.ofNullable(commit.renewal()).ifPresent(renewal -> renew(renewal, written));
            Optional.ofNullable(commit.gap())
                    .ifPresent(gap -> indexes.delete(
                            new TreeMap<>(Map.of(VersionRewrite.writeGap(gap, written), 1)), listed(), shape));
            written.finish().forEach(delta::addRows);
        }
        added.forEach(file -> delta.addRows(file.file()));
        // Each data file has one delete file, which is replaced when more of its rows go.
        for (LiveFile file : files) {
            if (file.hasNewDeletes()) {
                delta.addDeletes(file.writeDeletes(control.newFileName(epoch)));
                file.ownDeletes().forEach(delta::removeDeletes);
            }
        }
        delta.commit();
    }

    private List<LiveFile> listed() {
        if (!listed) {
            files.addAll(0, shape.versions() ? LiveFile.of(table, VersionRewrite.OPEN) : LiveFile.of(table));
            listed = true;
        }
        return files;
    }

    private void take(Part part, DataFileWriter written) {
        if (!part.endings().isEmpty()) {
            new VersionRewrite(shape, written).end(part.endings(), listed(), indexes);
        }
        if (!part.removals().isEmpty()) {
            indexes.delete(part.removals(), listed(), commit.shape().promotedAs(shape));
        }
        if (exact && !shape.keepsDeleted() && !part.removals().isEmpty()) {
            throw new Drift.Found(
                    "lacks " + part.removals().size() + " of the rows that the source has updated or deleted");
        }
        for (DataFile file : part.files()) {
            LiveFile live = new LiveFile(table, file, List.of());
            files.add(live);
            added.add(live);
        }
    }

    private void renew(TableCommit.Renewal renewal, DataFileWriter written) {
        VersionRewrite versions = new VersionRewrite(shape, written);
        files.addAll(LiveFile.of(table, Expressions.and(VersionRewrite.OPEN, VersionRewrite.rowsOf(renewal.shard()))));
        versions.endAll(files, renewal.shard(), renewal.time());
        TableShape planned = renewal.rows();
        if (planned != null) {
            Optional<Table> found = control.lake().find(planned.name());
            TableShape rows = found.flatMap(held -> new Marks(held.properties()).shape())
                    .map(planned::within)
                    .orElse(planned);
            versions.begin(
                    found.filter(held -> rows.matches(held.schema()))
                            .orElseThrow(() -> new Drift.Found(
                                    "cannot begin, since someone else has altered or dropped " + rows.name())),
                    rows,
                    renewal.shard(),
                    renewal.time());
        }
    }

    /** Until their commit, its files look like orphans to any other engine. */
    private Part load(String location) {
        try {
            Part part = Part.read(control.load(location), shape, table.specs());
            if (part.files().stream()
                    .allMatch(file -> table.io().newInputFile(file.location()).exists())) {
                return part;
            }
        } catch (NotFoundException e) {
            control.requireEpoch(control.state(), epoch);
        }
        throw new Drift.Found(
                "has lost files that were still to be committed, perhaps to another engine's removal of orphans");
    }

    private void removeEverything(RowDelta delta) {
        for (FileScanTask task : LiveFile.tasks(table)) {
            delta.removeRows(task.file());
            task.deletes().forEach(delta::removeDeletes);
        }
    }
}
