package dev.literatim.source.vitess;

import binlogdata.Binlogdata;
import dev.literatim.position.GtidSet;
import dev.literatim.schema.RetriableException;
import dev.literatim.schema.Table;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * A VStream call that copies one table from the shards that lack it. It passes on each batch of copied rows whole,
 * together with its last key. It never moves a shard's GTID: what the call sends of the log is read again by the log's
 * own stream.
 */
final class CopyStream implements AutoCloseable {
    /** Vitess's own limit on a copy's query. */
    private static final Duration LONGEST_SILENCE = Duration.ofHours(1);

    /** For all shards together. Past it, the copy goes on from a new snapshot. */
    private static final int MOST_FORMER_ROWS = 100_000;

    private final Keyspace keyspace;
    private final Table definition;
    private final String table;
    private final Vgtid position;
    private final VitessRows rows;
    private final Set<String> asked = new TreeSet<>();
    private final Set<String> begun = new HashSet<>();
    private final Set<String> finished = new HashSet<>();
    /** By shard, the copied rows whose COMMIT has yet to come. */
    private final Map<String, List<Binlogdata.RowEvent>> batches = new HashMap<>();

    private final Map<String, SnapshotFloats> floats = new HashMap<>();
    private final VStreamCall stream;
    private Binlogdata.VGtid announced = Binlogdata.VGtid.getDefaultInstance();
    private boolean advanced;
    private long heardAt = System.nanoTime();

    /** Given its shard's GTID, a tablet takes no older snapshot, and first sends any DDL on the table since then. */
    CopyStream(Keyspace keyspace, Table definition, Vgtid position, GtidSet applied, VitessRows rows) {
        this.keyspace = keyspace;
        this.definition = definition;
        table = definition.name().table();
        this.position = position;
        this.rows = rows;
        List<Binlogdata.ShardGtid> from = new ArrayList<>();
        position.shards().forEach((name, shard) -> {
            String reached = shard.copying().get(table);
            if (reached != null) {
                Binlogdata.TableLastPK.Builder last =
                        Binlogdata.TableLastPK.newBuilder().setTableName(table);
                if (!reached.isEmpty()) {
                    last.setLastpk(LastKeys.toResume(reached, definition, keyspace.charsets()));
                }
                asked.add(name);
                from.add(position.request(keyspace.name(), name)
                        .addTablePKs(last)
                        .build());
            }
        });
        // The first rule decides what is sent. Without the second, a tablet whose schema lacks the table says nothing.
        String only = "/" + StreamFilter.only(List.of(table));
        stream = new VStreamCall(keyspace, table.startsWith("/") ? List.of(only) : List.of(only, table), from, applied);
    }

    String table() {
        return table;
    }

    /** Empty after a short wait. */
    Optional<Binlogdata.VEvent> next() {
        Optional<Binlogdata.VEvent> event = stream.next();
        if (event.filter(one -> one.hasRowEvent() && one.getTimestamp() == 0).isPresent()) {
            heardAt = System.nanoTime();
        } else if (System.nanoTime() - heardAt > LONGEST_SILENCE.toNanos()) {
            throw new RetriableException(
                    "Vitess has sent no row of " + table
                            + " for an hour.\nCheck the tablets' throttler, and have them reload their schema.",
                    null);
        }
        return event;
    }

    boolean hasInput() {
        return stream.hasInput();
    }

    boolean withinBatch() {
        return !batches.isEmpty();
    }

    /** Returns false once the call should be closed. Copied rows are told from logged ones by having no timestamp. */
    boolean accept(Binlogdata.VEvent event) {
        switch (event.getType()) {
            case FIELD -> {
                if (event.getTimestamp() == 0) {
                    // A second FIELD event comes when vtgate has tried again, from a key that may skip rows.
                    String shard = event.getFieldEvent().getShard();
                    if (!asked.contains(shard) || !begun.add(shard)) {
                        return false;
                    }
                    rows.describe(event.getFieldEvent(), true);
                }
            }
            case ROW -> {
                if (event.getTimestamp() == 0) {
                    batches.computeIfAbsent(event.getRowEvent().getShard(), unused -> new ArrayList<>())
                            .add(event.getRowEvent());
                }
            }
            case VGTID -> announced = event.getVgtid();
            case COMMIT -> {
                return commit();
            }
            case DDL -> {
                return false;
            }
            default -> {}
        }
        return true;
    }

    private boolean commit() {
        if (!announced.getShardGtidsList().stream().allMatch(shard -> asked.contains(shard.getShard()))) {
            // vtgate has followed a reshard.
            return false;
        }
        announced.getShardGtidsList().stream()
                .filter(shard -> begun.contains(shard.getShard()) && !finished.contains(shard.getShard()))
                .forEach(this::advance);
        if (withinBatch()) {
            throw new RetriableException("Vitess has sent rows of " + table + " outside their copy.", null);
        }
        return finished.size() < asked.size() && floats.values().stream().noneMatch(SnapshotFloats::hasOverflowed);
    }

    /**
     * A shard's GTID is that of its snapshot from its first batch on. A finished table drops out of its list.
     * COPY_COMPLETED would be lost if vtgate tried again just then.
     */
    private void advance(Binlogdata.ShardGtid shard) {
        List<Binlogdata.RowEvent> batch = batches.remove(shard.getShard());
        boolean ended = shard.getTablePKsCount() == 0;
        if (batch != null) {
            rows.addCopied(batch, copied -> withExactNumbers(shard, copied));
            rows.endTransaction();
        } else if (!ended) {
            return;
        }
        position.copied(
                shard.getShard(),
                table,
                shard.getGtid(),
                ended ? null : LastKeys.stored(shard.getTablePKs(0).getLastpk()));
        advanced = true;
        if (ended) {
            finished.add(shard.getShard());
            Optional.ofNullable(floats.remove(shard.getShard())).ifPresent(SnapshotFloats::close);
        }
    }

    private List<List<byte @Nullable []>> withExactNumbers(
            Binlogdata.ShardGtid shard, List<List<byte @Nullable []>> copied) {
        if (definition.columns().stream().noneMatch(ExactFloats::rounded)) {
            return copied;
        } else if (!keyspace.feedsStream()) {
            return ExactFloats.of(keyspace.primary(shard.getShard()), definition, copied);
        }
        return floats.computeIfAbsent(
                        shard.getShard(),
                        name -> new SnapshotFloats(
                                keyspace, name, definition, shard.getGtid(), MOST_FORMER_ROWS / asked.size()))
                .correct(copied);
    }

    boolean advanced() {
        return advanced;
    }

    @Override
    public void close() {
        stream.close();
        floats.values().forEach(SnapshotFloats::close);
    }
}
