package dev.literatim.sink.iceberg;

import dev.literatim.schema.TableName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.iceberg.RewriteFiles;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.util.PartitionMap;
import org.apache.iceberg.util.PropertyUtil;
import org.apache.iceberg.util.SnapshotUtil;

/**
 * Keeps a table quick to read, a step after each of its commits. None of this changes its rows, so it gives way to any
 * other commit.
 */
final class Upkeep {
    /** So many files of up to so many rows are left alone. The last tier spares the chunks of a fresh copy. */
    private static final Map<Long, Integer> MOST_FILES_BY_ROWS = Map.of(10_000L, 8, 100_000L, 48);

    private static final long SMALL_BYTES = 16 << 20;
    private static final double LEAST_LIVE = 0.7;

    private final ControlStore control;
    private final long epoch;
    private final Orphans orphans;

    Upkeep(ControlStore control, long epoch) {
        this.control = control;
        this.epoch = epoch;
        orphans = new Orphans(control, epoch);
    }

    void after(TableName name) {
        if (control.state().records().containsKey(Drift.recordKey(name))) {
            return;
        }
        control.lake().find(name).ifPresent(table -> {
            compact(table);
            expire(table);
            orphans.removeOnce(name, table);
        });
    }

    private void compact(Table loaded) {
        StagedTable staged = new StagedTable(loaded);
        Table table = staged.table();
        // A successor removes this job's uncommitted files only after a commit of its own, which this version must be
        // from before.
        control.requireEpoch(control.state(), epoch);
        List<LiveFile> chosen;
        try {
            chosen = choose(table, LiveFile.of(table));
        } catch (Drift.Found e) {
            // The next commit that removes a row finds that too, and stops the job.
            return;
        }
        if (chosen.isEmpty()) {
            return;
        }
        Snapshot current = table.currentSnapshot();
        RewriteFiles rewrite =
                Committer.standingAs(current, table.newRewrite().validateFromSnapshot(current.snapshotId()));

        for (List<LiveFile> partition : byPartition(table, chosen.stream())) {
            try (DataFileWriter files =
                    new DataFileWriter(table, table.spec(), table.sortOrder(), () -> control.newFileName(epoch))) {
                for (LiveFile file : partition) {
                    file.copyLive(table.schema(), files);
                    rewrite.deleteFile(file.file());
                    file.ownDeletes().forEach(rewrite::deleteFile);
                }
                files.finish().forEach(rewrite::addFile);
            }
        }
        rewrite.commit();
        staged.publish();
    }

    /** Files with many deleted rows, and the small ones of a partition that has many. */
    private static List<LiveFile> choose(Table table, List<LiveFile> files) {

        Stream<LiveFile> worn = files.stream()
                .filter(file -> (double) file.liveRows()
                        < LEAST_LIVE * (double) file.file().recordCount());
        List<LiveFile> chosen = new ArrayList<>();
        long bytes = 0;
        for (LiveFile file : Stream.concat(
                        MOST_FILES_BY_ROWS.entrySet().stream()
                                .flatMap(tier -> crowded(table, files, tier.getKey(), tier.getValue())),
                        worn)
                .distinct()
                .toList()) {
            if (bytes < DataFileWriter.FILE_BYTES) {
                chosen.add(file);
                bytes += file.file().fileSizeInBytes();
            }
        }
        return chosen;
    }

    private static Stream<LiveFile> crowded(Table table, List<LiveFile> files, long rows, int most) {
        Stream<LiveFile> small = files.stream()
                .filter(file -> file.liveRows() < rows
                        && file.file().fileSizeInBytes() < SMALL_BYTES
                        && !DataFileWriter.isFull(file.file()));
        return byPartition(table, small).stream()
                .filter(all -> all.size() > most)
                .flatMap(Upkeep::smallest);
    }

    private static Collection<List<LiveFile>> byPartition(Table table, Stream<LiveFile> files) {
        PartitionMap<List<LiveFile>> partitions = PartitionMap.create(table.specs());
        files.forEach(file -> partitions
                .computeIfAbsent(file.file().specId(), file.file().partition(), ArrayList::new)
                .add(file));
        return partitions.values();
    }

    /** A file waits until the smaller ones together are half its size, so a row is rewritten only a few times. */
    private static Stream<LiveFile> smallest(List<LiveFile> files) {
        files.sort(Comparator.comparingLong(LiveFile::liveRows));
        long rows = files.stream().mapToLong(LiveFile::liveRows).sum();
        while (!files.isEmpty() && 3 * files.get(files.size() - 1).liveRows() > 2 * rows) {
            rows -= files.remove(files.size() - 1).liveRows();
        }
        return files.stream();
    }

    /** By the table's own properties, and for a tenth of their time at once. */
    private static void expire(Table table) {
        table.refresh();
        Map<String, String> properties = table.properties();
        long age = PropertyUtil.propertyAsLong(
                properties, TableProperties.MAX_SNAPSHOT_AGE_MS, TableProperties.MAX_SNAPSHOT_AGE_MS_DEFAULT);
        int kept = PropertyUtil.propertyAsInt(
                properties, TableProperties.MIN_SNAPSHOTS_TO_KEEP, TableProperties.MIN_SNAPSHOTS_TO_KEEP_DEFAULT);
        if (PropertyUtil.propertyAsBoolean(properties, TableProperties.GC_ENABLED, true)
                && StreamSupport.stream(SnapshotUtil.currentAncestors(table).spliterator(), false)
                        .skip(kept)
                        .anyMatch(
                                snapshot -> System.currentTimeMillis() - snapshot.timestampMillis() - age > age / 10)) {
            table.expireSnapshots().cleanExpiredMetadata(false).commit();
        }
    }
}
