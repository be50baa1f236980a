package dev.literatim.sink.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.literatim.catalog.StateJson;
import dev.literatim.schema.RetriableException;
import dev.literatim.schema.TableName;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.ValidationException;
import org.jspecify.annotations.Nullable;

/**
 * Makes decided commits in their tables. It rests on these:
 *
 * <ul>
 *   <li>A table's properties have the number of its last commit, so a commit is made once, whoever makes it and however
 *       late.
 *   <li>Keys are looked up in the very version of the table that the commit replaces. If another engine comes between,
 *       they are looked up again.
 * </ul>
 */
final class Committer implements AutoCloseable {
    static final String OWNER = "literatim.pipeline-id";
    static final String POSITION = "literatim.position";

    /** Each commit rewrites every snapshot's summary, and a position has no upper size. */
    private static final int LONGEST_SUMMARY = 2000;

    private static final int MOST_TRIES = 10;
    private static final String SEQUENCE = "literatim.commit";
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
    private final Map<TableName, KeyIndexes> indexes = new HashMap<>();

    /** @param exact a row that is to be removed must be there */
    Committer(ControlStore control, long epoch, boolean exact) {
        this.control = control;
        this.epoch = epoch;
        this.exact = exact;
        lake = control.lake();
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
                makeInTurn(commit.unless(drifted), sequence);
                if (commit.kind() != TableCommit.Kind.CLAIM
                        && commit.kind() != TableCommit.Kind.EVOLVE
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

    /** What Iceberg refuses now it would refuse at every start. */
    private void makeInTurn(TableCommit commit, long sequence) {
        try {
            for (int tries = 1; !make(commit, sequence); tries++) {
                if (tries == MOST_TRIES) {
                    throw new RetriableException(
                            "Other commits to the Iceberg table "
                                    + commit.shape().name() + " keep coming first.",
                            null);
                }
            }
        } catch (IllegalArgumentException | ValidationException | UnsupportedOperationException e) {
            throw new Drift.Found("cannot take a commit, and must be dropped in its catalog: " + e.getMessage());
        }
        if (commit.kind() == TableCommit.Kind.FORGET) {
            lake.find(commit.shape().name())
                    .ifPresent(table -> table.expireSnapshots()
                            .expireOlderThan(Long.MAX_VALUE)
                            .retainLast(1)
                            .commit());
        }
    }

    private boolean make(TableCommit commit, long sequence) {
        TableName name = commit.shape().name();
        Optional<Table> found = lake.find(name);
        control.requireEpoch(control.state(), epoch);
        if (found.isEmpty() && commit.kind() == TableCommit.Kind.CLAIM) {
            Map<String, String> properties = new HashMap<>(NEW_TABLE);
            properties.putAll(marks(sequence));
            lake.create(name, commit.shape().spec(), properties);
            return true;
        } else if (found.isEmpty() || (!isOwn(found.get()) && commit.kind() != TableCommit.Kind.CLAIM)) {
            if (commit.kind() == TableCommit.Kind.DROP) {
                return true;
            }
            throw new Drift.Found("has been dropped or taken over by someone else");
        } else if (isOwn(found.get()) && Long.parseLong(found.get().properties().get(SEQUENCE)) >= sequence) {
            return true;
        } else if (commit.kind() == TableCommit.Kind.DROP) {
            Optional.ofNullable(indexes.remove(name)).ifPresent(gone -> gone.keepOnly(Set.of()));
            return lake.dropUnchanged(name, found.get());
        }
        StagedTable staged = new StagedTable(found.get());
        if (commit.kind() != TableCommit.Kind.CLAIM) {
            stage(commit, staged);
        }
        staged.change(metadata ->
                TableMetadata.buildFrom(metadata).setProperties(marks(sequence)).build());
        return staged.publish();
    }

    private boolean isOwn(Table table) {
        return control.owns(table.properties());
    }

    private Map<String, String> marks(long sequence) {
        return Map.of(OWNER, control.identity(), SEQUENCE, String.valueOf(sequence));
    }

    private void stage(TableCommit commit, StagedTable staged) {
        TableShape shape = commit.shape();
        Table table = staged.table();
        boolean replaces = commit.kind() == TableCommit.Kind.REPLACE;
        if (!replaces && !commit.former().matches(table.schema())) {
            throw new Drift.Found("has been altered by someone else");
        }
        staged.change(metadata -> reshaped(metadata, shape, replaces || commit.kind() == TableCommit.Kind.EVOLVE));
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
                        table,
                        indexes.computeIfAbsent(shape.name(), unused -> new KeyIndexes()))
                .commit(table.newRowDelta().set(POSITION, summarized(commit.position())));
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
