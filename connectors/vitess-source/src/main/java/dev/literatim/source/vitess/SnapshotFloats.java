package dev.literatim.source.vitess;

import binlogdata.Binlogdata;
import dev.literatim.position.GtidSet;
import dev.literatim.query.OwnedGtids;
import dev.literatim.query.Selects;
import dev.literatim.schema.Refusal;
import dev.literatim.schema.RetriableException;
import dev.literatim.schema.Table;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Gives one shard's copied rows the exact numbers that they had in their snapshot, since a stream's consumer will take
 * those away again. {@link ExactFloats} reads the present ones. A VStream call of its own then follows the table from
 * the snapshot to the present, and the first change of each row says what the row was.
 */
final class SnapshotFloats implements AutoCloseable {
    private static final Duration POLL_INTERVAL = Duration.ofSeconds(10);

    /** The rows cannot be corrected, and must come from another snapshot. */
    static final class Unknown extends RuntimeException {
        private static final long serialVersionUID = 1;

        final RuntimeException reason;

        Unknown(RuntimeException reason) {
            super(reason);
            this.reason = reason;
        }
    }

    private final Keyspace keyspace;
    private final String shard;
    private final Table table;
    private final int[] keyAt;
    private final int[] numbersAt;
    private final int mostRows;
    private final GtidSet reached;

    /** By key, the snapshot's numbers of the rows that have changed since. */
    private final Map<List<String>, List<byte @Nullable []>> former = new HashMap<>();

    /** Null until the shard has moved on. */
    private @Nullable VStreamCall log;

    private @Nullable ShardTable values;
    private boolean overflowed;

    /** @param mostRows how many changed rows it remembers for later batches */
    SnapshotFloats(Keyspace keyspace, String shard, Table table, String snapshot, int mostRows) {
        this.keyspace = keyspace;
        this.shard = shard;
        this.table = table;
        this.mostRows = mostRows;
        keyAt = table.positionsOf(ShardColumn.without(table.keyColumns()));
        numbersAt = table.positionsOf(
                table.columns().stream().filter(ExactFloats::rounded).toList());
        reached = GtidSet.parse(snapshot);
    }

    /** Whether it has had to pass over changes, and so can correct no further batch. */
    boolean hasOverflowed() {
        return overflowed;
    }

    /** Corrects a batch of rows in cell form, and returns it. */
    List<List<byte @Nullable []>> correct(List<List<byte @Nullable []>> rows) {
        try {
            Set<List<String>> present = keys(ExactFloats.of(keyspace.primary(shard), table, rows));
            OwnedGtids.awaitCounted(keyspace.primary(shard));
            readTo(keyspace.logged(shard), keys(rows));
            for (List<byte @Nullable []> row : rows) {
                List<String> key = key(row);
                List<byte @Nullable []> numbers = former.remove(key);
                if (numbers != null) {
                    IntStream.range(0, numbersAt.length).forEach(i -> row.set(numbersAt[i], numbers.get(i)));
                } else if (!present.contains(key)) {
                    throw interrupted("lacks a copied row, and has not logged its deletion");
                }
            }
            return rows;
        } catch (Refusal | RetriableException failure) {
            throw new Unknown(failure);
        }
    }

    private void readTo(GtidSet end, Set<List<String>> batch) {
        long polledAt = System.nanoTime();
        boolean arrived = reached.contains(end);
        while (!arrived) {
            Optional<Binlogdata.VEvent> event = log().next();
            if (event.isPresent()) {
                accept(event.get(), batch);
                // The VGTID of DDL comes before the statement.
                arrived = switch (event.get().getType()) {
                    case COMMIT, OTHER -> reached.contains(end);
                    default -> false;
                };
            }
            if (System.nanoTime() - polledAt > POLL_INTERVAL.toNanos()) {
                polledAt = System.nanoTime();
                if (!keyspace.logged(shard).contains(end)) {
                    throw interrupted("has lost transactions");
                }
            }
        }
    }

    private VStreamCall log() {
        if (log == null) {
            log = new VStreamCall(
                    keyspace,
                    List.of("/" + StreamFilter.only(List.of(table.name().table()))),
                    List.of(Binlogdata.ShardGtid.newBuilder()
                            .setKeyspace(keyspace.name())
                            .setShard(shard)
                            .setGtid(GtidSet.VITESS_FLAVOR + reached)
                            .build()),
                    reached);
        }
        return log;
    }

    private void accept(Binlogdata.VEvent event, Set<List<String>> batch) {
        switch (event.getType()) {
            case FIELD -> {
                Binlogdata.FieldEvent fields = event.getFieldEvent();
                if (!fields.getShard().equals(shard)) {
                    throw interrupted("has been replaced");
                } else if (ShardTable.difference(
                                table, fields, keyspace.anyShard().version(), keyspace.charsets())
                        .isPresent()) {
                    throw interrupted("has altered the table");
                }
                values = new ShardTable(table, fields, keyspace.charsets());
            }
            case ROW -> {
                if (values == null) {
                    throw interrupted("has sent rows before their fields");
                }
                for (Binlogdata.RowChange change : event.getRowEvent().getRowChangesList()) {
                    Optional.ofNullable(values.logged(change).before()).ifPresent(row -> remember(row, batch));
                }
            }
            case VGTID ->
                reached.addAll(event.getVgtid().getShardGtidsList().stream()
                        .filter(one -> one.getShard().equals(shard))
                        .findFirst()
                        .orElseThrow(() -> interrupted("has been replaced"))
                        .getGtid());
            case DDL -> throw interrupted("has run DDL on the table");
            default -> {}
        }
    }

    private void remember(List<byte @Nullable []> before, Set<List<String>> batch) {
        List<String> key = key(before);
        if (former.size() < mostRows || batch.contains(key)) {
            former.putIfAbsent(
                    key, IntStream.of(numbersAt).mapToObj(before::get).toList());
        } else {
            overflowed = true;
        }
    }

    private Set<List<String>> keys(List<List<byte @Nullable []>> rows) {
        return rows.stream().map(this::key).collect(Collectors.toSet());
    }

    private List<String> key(List<byte @Nullable []> row) {
        return Selects.key(IntStream.of(keyAt).mapToObj(row::get));
    }

    private RetriableException interrupted(String why) {
        return new RetriableException(
                "The floating-point numbers of %s cannot be read as they were copied, since the shard %s %s."
                        .formatted(table.name(), shard, why),
                null);
    }

    @Override
    public void close() {
        if (log != null) {
            log.close();
        }
    }
}
