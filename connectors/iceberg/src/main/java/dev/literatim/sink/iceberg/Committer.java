package dev.literatim.sink.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.literatim.catalog.StateJson;
import dev.literatim.schema.RetriableException;
import dev.literatim.schema.TableName;
import dev.literatim.union.UnionTable;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.ValidationException;
import org.jspecify.annotations.Nullable;

/**
 * Makes decided commits in their tables. It rests on these:
 *
 * <ul>
 *   <li>A table's {@link Marks} have the number of the pipeline's last commit, so a commit is made once, whoever makes
 *       it and however late.
 *   <li>Keys are looked up in the very version of the table that the commit replaces. If another engine comes between,
 *       they are looked up again.
 * </ul>
 */
final class Committer implements AutoCloseable {
    private static final String PIPELINE = "literatim.pipeline";
    static final String POSITION = "literatim.position";

    /** Each commit rewrites every snapshot's summary, and a position has no upper size. */
    private static final int LONGEST_SUMMARY = 2000;

    private static final int MOST_TRIES = 10;
    /** After so many, a commit to a merged table has the other pipelines wait. */
    private static final int TRIES_WITHOUT_LOCK = 2;

    private static final Map<String, String> NEW_TABLE = Map.of(
            TableProperties.MAX_SNAPSHOT_AGE_MS,
                    String.valueOf(Duration.ofHours(2).toMillis()),
            TableProperties.MIN_SNAPSHOTS_TO_KEEP, "10",
            TableProperties.METADATA_PREVIOUS_VERSIONS_MAX, "20",
            TableProperties.MANIFEST_MIN_MERGE_COUNT, "10");

    private final ControlStore control;
    private final Lake lake;
    private final long epoch;
    private final boolean exact;
    private final TableLocks locks;
    private final Map<TableName, KeyIndexes> indexes = new HashMap<>();

    /** @param exact a row that is to be removed must be there */
    Committer(ControlStore control, long epoch, boolean exact) {
        this.control = control;
        this.epoch = epoch;
        this.exact = exact;
        lake = control.lake();
        locks = new TableLocks(control, epoch);
    }

    /** Makes whatever the state has decided, and records that. */
    void finish(ControlState state) {
        ControlState.Decided decided = state.decided();
        if (decided == null) {
            return;
        }
        long sequence = state.sequence() - decided.commits().size();
        Map<String, @Nullable String> drifts = new HashMap<>();
        Predicate<TableName> drifted = name ->
                drifts.getOrDefault(Drift.recordKey(name), state.records().get(Drift.recordKey(name))) != null;
        Set<TableName> locked = decided.commits().stream()
                .filter(commit -> commit.kind() == TableCommit.Kind.UNLOCK)
                .map(commit -> commit.shape().name())
                .collect(Collectors.toSet());
        for (TableCommit commit : decided.commits()) {
            sequence++;
            String key = Drift.recordKey(commit.shape().name());
            try {
                if (Set.of(TableCommit.Kind.CHANGE, TableCommit.Kind.REWRITE, TableCommit.Kind.FORGET)
                                .contains(commit.kind())
                        && drifted.test(commit.shape().name())) {
                    if (commit.kind() == TableCommit.Kind.REWRITE) {
                        drifts.put(
                                key,
                                StateJson.writeText(
                                        Drift.showingHidden(commit.shape().name())));
                    }
                    continue;
                }
                makeInTurn(commit.unless(drifted), sequence, locked);
                if (!Set.of(TableCommit.Kind.CLAIM, TableCommit.Kind.EVOLVE, TableCommit.Kind.UNLOCK)
                                .contains(commit.kind())
                        && (commit.ending() == null || commit.ending().mends())) {
                    drifts.put(key, null);
                }
            } catch (Drift.Found found) {
                drifts.put(
                        key,
                        StateJson.writeText(
                                commit.kind() == TableCommit.Kind.REWRITE
                                        ? Drift.showingHidden(commit.shape().name())
                                        : new Drift(commit.shape().name(), String.valueOf(found.getMessage()))));
            }
        }
        control.change(epoch, now -> now.finished().with(drifts));
        decided.commits().forEach(commit -> commit.parts().forEach(control::delete));
    }

    /**
     * What Iceberg refuses now it would refuse at every start.
     *
     * @param locked the tables that were locked for the plan of which this is a part
     */
    private void makeInTurn(TableCommit commit, long sequence, Set<TableName> locked) {
        TableName name = commit.shape().name();
        boolean borrowed = false;
        try {
            for (int tries = 1; ; ) {
                Optional<Table> found = lake.find(name);
                ControlState state = control.state();
                control.requireEpoch(state, epoch);
                if (locked.isEmpty()
                        && found.filter(table -> locks.givesWay(name, table)).isPresent()) {
                    continue;
                }
                if (make(commit, sequence, found, state, locked.contains(name))) {
                    break;
                }
                if (tries++ == MOST_TRIES) {
                    throw new RetriableException(
                            "Other commits to the Iceberg table " + name + " keep coming first.", null);
                }
                if (tries > TRIES_WITHOUT_LOCK && !borrowed && !locked.contains(name)) {
                    borrowed = lake.find(name)
                            .filter(table -> new Marks(table.properties()).merged() && locks.tryToTake(table))
                            .isPresent();
                }
            }
        } catch (IllegalArgumentException | ValidationException | UnsupportedOperationException e) {
            throw new Drift.Found("cannot take a commit, and must be dropped in its catalog: " + e.getMessage());
        } finally {
            if (borrowed) {
                locks.release(name);
            }
        }
        if (commit.kind() == TableCommit.Kind.FORGET) {
            lake.find(commit.shape().name())
                    .ifPresent(table -> table.expireSnapshots()
                            .expireOlderThan(Long.MAX_VALUE)
                            .retainLast(1)
                            .commit());
        }
    }

    static Table create(Lake lake, TableName name, PartitionSpec spec, Map<String, String> marks) {
        Map<String, String> properties = new HashMap<>(NEW_TABLE);
        properties.putAll(marks);
        return lake.create(name, spec, properties);
    }

    private boolean make(TableCommit commit, long sequence, Optional<Table> found, ControlState state, boolean locked) {
        TableName name = commit.shape().name();
        TableCommit.Kind kind = commit.kind();
        if (found.isEmpty() && kind == TableCommit.Kind.CLAIM && !locked) {
            create(lake, name, commit.shape().spec(), Marks.ofCommit(control, sequence));
            return true;
        }
        Marks marks = new Marks(found.map(Table::properties).orElse(Map.of()));
        if (marks.lastCommitOf(control).filter(last -> last >= sequence).isPresent()) {
            return true;
        }
        if (locked ? !marks.lockedBy(control) : kind != TableCommit.Kind.CLAIM && !isOwn(name, marks, state)) {
            if (kind == TableCommit.Kind.DROP || kind == TableCommit.Kind.UNLOCK) {
                return true;
            }
            throw new Drift.Found("has been dropped or taken over by someone else");
        }
        if (kind == TableCommit.Kind.DROP) {
            Optional.ofNullable(indexes.remove(name)).ifPresent(gone -> gone.keepOnly(Set.of()));
            return marks.hasShardsOfOthers(control)
                    || (!locked && marks.lock().isPresent())
                    || lake.dropUnchanged(name, found.orElseThrow());
        }
        StagedTable staged = new StagedTable(found.orElseThrow());
        Map<String, String> set = new HashMap<>(Marks.ofCommit(control, sequence));
        Set<String> removed = new HashSet<>();
        switch (kind) {
            case CLAIM -> {
                removed.addAll(marks.ofOthersThan(control));
                if (locked) {
                    set.put(Marks.UNION, "");
                } else {
                    removed.addAll(Set.of(Marks.UNION, Marks.SHAPE, Marks.LOCK));
                }
            }
            case ENTER -> {}
            case UNLOCK -> {
                TableLocks.addEmptySnapshot(staged);
                set.put(Marks.UNION, commit.union() == null ? "" : StateJson.writeText(commit.union()));
                removed.add(Marks.LOCK);
            }
            default -> stage(commit, staged, marks);
        }
        if (locked && (kind == TableCommit.Kind.REPLACE || kind == TableCommit.Kind.EVOLVE || commit.union() != null)) {
            set.put(Marks.SHAPE, StateJson.writeText(commit.shape()));
        }
        removed.retainAll(marks.properties().keySet());
        staged.change(metadata -> TableMetadata.buildFrom(metadata)
                .setProperties(set)
                .removeProperties(removed)
                .build());
        return staged.publish();
    }

    private boolean isOwn(TableName name, Marks marks, ControlState state) {
        return marks.lastCommitOf(control).isPresent()
                && (marks.ofOthersThan(control).isEmpty()
                        || state.get(CommitPlan.unionKey(name), UnionTable.class)
                                .map(union -> marks.lostShards(control, union).isEmpty())
                                .orElse(true));
    }

    /** Gives a snapshot that changes no rows the position of the one before. */
    static <T extends SnapshotUpdate<?>> T standingAs(@Nullable Snapshot before, T update) {
        Map<String, String> summary = before == null ? Map.of() : before.summary();
        Stream.of(POSITION, PIPELINE).filter(summary::containsKey).forEach(key -> update.set(key, summary.get(key)));
        return update;
    }

    private void stage(TableCommit commit, StagedTable staged, Marks marks) {
        Table table = staged.table();
        boolean replaces = commit.kind() == TableCommit.Kind.REPLACE;
        boolean reshapes = replaces || commit.kind() == TableCommit.Kind.EVOLVE;
        // Other pipelines may have changed a merged table's columns since this was planned.
        Optional<TableShape> now = marks.shape().filter(unused -> !reshapes);
        TableShape shape = now.map(commit.shape()::within).orElse(commit.shape());
        if (!replaces && !now.orElse(commit.former()).matches(table.schema())) {
            throw new Drift.Found("has been altered by someone else");
        }
        staged.change(metadata -> reshaped(metadata, shape, reshapes));
        if (commit.kind() == TableCommit.Kind.EVOLVE) {
            return;
        }
        staged.change(metadata -> (commit.position().length() > LONGEST_SUMMARY
                        ? TableMetadata.buildFrom(metadata).setProperties(Map.of(POSITION, commit.position()))
                        : TableMetadata.buildFrom(metadata)
                                .removeProperties(
                                        metadata.properties().containsKey(POSITION) ? Set.of(POSITION) : Set.of()))
                .build());
        if (Optional.ofNullable(table.specs().get(shape.spec().specId()))
                .filter(shape.spec()::compatibleWith)
                .isEmpty()) {
            throw new Drift.Found("has been given other partitions by someone else");
        }
        new FileChanges(
                        control,
                        epoch,
                        exact,
                        commit,
                        shape,
                        table,
                        indexes.computeIfAbsent(shape.name(), unused -> new KeyIndexes()))
                .commit(table.newRowDelta()
                        .set(POSITION, summarized(commit.position()))
                        .set(PIPELINE, control.pipeline()));
    }

    private static String summarized(String position) {
        return position.length() > LONGEST_SUMMARY
                ? "md5-uuid:" + UUID.nameUUIDFromBytes(position.getBytes(UTF_8))
                : position;
    }

    private static TableMetadata reshaped(TableMetadata metadata, TableShape shape, boolean withLayout) {
        TableMetadata.Builder next = TableMetadata.buildFrom(metadata);
        if (!shape.matches(metadata.schema())) {
            next.setCurrentSchema(shape.schema(), Math.max(shape.lastFieldId(), metadata.lastColumnId()));
        }
        if (withLayout) {
            next.setDefaultPartitionSpec(shape.spec()).setDefaultSortOrder(shape.order());
        }
        return next.build();
    }

    @Override
    public void close() {
        indexes.values().forEach(table -> table.keepOnly(Set.of()));
    }
}
