package dev.literatim.source.vitess;

import binlogdata.Binlogdata;
import dev.literatim.position.GtidSet;
import dev.literatim.schema.RetriableException;
import dev.literatim.schema.Table;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * A VStream call that copies one table from the shards that lack it. It passes on copied rows and keeps their last
 * keys. It never moves a shard's GTID: what the call sends of the log is read again by the log's own stream.
 */
final class CopyStream implements AutoCloseable {
    /** Vitess's own limit on a copy's query. */
    private static final Duration LONGEST_SILENCE = Duration.ofHours(1);

    private final String table;
    private final Vgtid position;
    private final VitessRows rows;
    private final Set<String> asked = new TreeSet<>();
    private final Set<String> begun = new HashSet<>();
    private final Set<String> finished = new HashSet<>();
    private final VStreamCall stream;
    private Binlogdata.VGtid announced = Binlogdata.VGtid.getDefaultInstance();
    private boolean advanced;
    private long heardAt = System.nanoTime();

    /** Given its shard's GTID, a tablet takes no older snapshot, and first sends any DDL on the table since then. */
    CopyStream(Keyspace keyspace, Table definition, Vgtid position, GtidSet applied, VitessRows rows) {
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
                    rows.add(event.getRowEvent(), true, 0);
                }
            }
            case VGTID -> {
                announced = event.getVgtid();
                announced.getShardGtidsList().stream()
                        .filter(shard -> asked.contains(shard.getShard()) && !finished.contains(shard.getShard()))
                        .forEach(shard -> position.snapshots().put(shard.getShard(), shard.getGtid()));
            }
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
        rows.endTransaction();
        for (Binlogdata.ShardGtid shard : announced.getShardGtidsList()) {
            if (!asked.contains(shard.getShard())) {
                // vtgate has followed a reshard.
                return false;
            }
            if (begun.contains(shard.getShard())) {
                advance(shard);
            }
        }
        return finished.size() < asked.size();
    }

    /** A finished table drops out of the list. COPY_COMPLETED would be lost if vtgate tried again just then. */
    private void advance(Binlogdata.ShardGtid shard) {
        if (shard.getTablePKsCount() == 0) {
            advanced |= finished.add(shard.getShard());
        } else if (shard.getTablePKs(0).hasLastpk()) {
            String key = LastKeys.stored(shard.getTablePKs(0).getLastpk());
            advanced |= !key.equals(position.shard(shard.getShard()).copying().replace(table, key));
        }
    }

    boolean advanced() {
        return advanced;
    }

    /** The shards that have sent their last row. */
    Set<String> finished() {
        return finished;
    }

    @Override
    public void close() {
        stream.close();
    }
}
