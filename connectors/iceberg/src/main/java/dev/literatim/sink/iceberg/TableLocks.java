package dev.literatim.sink.iceberg;

import dev.literatim.catalog.StateJson;
import dev.literatim.keyvalue.Heartbeat;
import dev.literatim.schema.TableName;
import dev.literatim.union.UnionTable;
import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;

/**
 * Lets one pipeline at a time change a merged table's shards and columns. It locks the table before it plans a change,
 * and unlocks it with that change's last commit. A lock is never broken while its plan could still be decided or made.
 * The others' rows need no lock, and wait only while its holder runs.
 */
final class TableLocks {
    private static final Duration POLL = Duration.ofMillis(100);

    private static final int POLLS_IN_A_WAIT = 50;

    private final ControlStore control;
    private final long epoch;

    /** Those whose holders have been found to be stopped. */
    private final Set<Marks.Lock> idle = new HashSet<>();

    TableLocks(ControlStore control, long epoch) {
        this.control = control;
        this.epoch = epoch;
    }

    /**
     * Creates the table if there is none, and returns it as it is under the lock.
     *
     * @param holding the pipeline has other locks. Their rival may be waiting for those, so one of the two must give up
     */
    TableMetadata take(TableName name, Supplier<PartitionSpec> spec, boolean holding) {
        int waits = holding ? ThreadLocalRandom.current().nextInt(1, 4) : Integer.MAX_VALUE;
        while (true) {
            Table table = control.lake()
                    .find(name)
                    .orElseGet(() -> Committer.create(control.lake(), name, spec.get(), Map.of(Marks.UNION, "")));
            Marks.Lock rival = rivalIn(table).orElse(null);
            if (rival == null) {
                if (tryToTake(table)) {
                    return control.lake().metadata(name).orElseThrow(() -> Lake.justDropped(name));
                }
            } else if (waits-- == 0 || !awaits(name, rival)) {
                throw UnionTable.busy(rival.pipeline(), name);
            }
        }
    }

    /** False if another pipeline has the lock, or another commit has come first. */
    boolean tryToTake(Table table) {
        control.requireEpoch(control.state(), epoch);
        String lock = StateJson.writeText(new Marks.Lock(control.pipeline(), control.identity(), epoch));
        return rivalIn(table).isEmpty() && publish(table, metadata -> metadata.setProperties(Map.of(Marks.LOCK, lock)));
    }

    /** For a lock under which nothing has been decided. */
    void release(TableName name) {
        Optional<Table> table;
        do {
            table = control.lake()
                    .find(name)
                    .filter(found -> new Marks(found.properties())
                            .lock()
                            .filter(lock -> control.is(lock.identity()) && lock.epoch() == epoch)
                            .isPresent());
        } while (table.isPresent() && !publish(table.get(), metadata -> metadata.removeProperties(Set.of(Marks.LOCK))));
    }

    private static boolean publish(Table table, UnaryOperator<TableMetadata.Builder> change) {
        StagedTable staged = new StagedTable(table);
        addEmptySnapshot(staged);
        staged.change(
                metadata -> change.apply(TableMetadata.buildFrom(metadata)).build());
        return staged.publish();
    }

    /** A REST catalog would let a change of the properties alone go on top of any other. */
    static void addEmptySnapshot(StagedTable staged) {
        Committer.standingAs(staged.table().currentSnapshot(), staged.table().newFastAppend())
                .commit();
    }

    /**
     * Waits a while if a running pipeline has locked the table, so that its commit is not overtaken again and again.
     */
    boolean givesWay(TableName name, Table table) {
        return rivalIn(table)
                .filter(rival -> !idle.contains(rival) && awaits(name, rival))
                .isPresent();
    }

    /** A lock is void once its pipeline has been removed, or a later job has finished what was decided. */
    private Optional<Marks.Lock> rivalIn(Table table) {
        return new Marks(table.properties())
                .lock()
                .filter(lock -> !control.is(lock.identity()))
                .filter(lock -> {
                    ControlStore holder = control.of(lock.pipeline());
                    ControlState state = holder.state();
                    return holder.is(lock.identity()) && (state.epoch() == lock.epoch() || state.decided() != null);
                });
    }

    /** Returns once the lock has gone, or after a while. False if its holder does not run. */
    private boolean awaits(TableName name, Marks.Lock rival) {
        for (int poll = 0; poll < POLLS_IN_A_WAIT; poll++) {
            Lake.pause(POLL);
            if (isGone(name, rival)) {
                return true;
            }
        }
        if (Heartbeat.felt(control.of(rival.pipeline())) || isGone(name, rival)) {
            return true;
        }
        idle.add(rival);
        return false;
    }

    private boolean isGone(TableName name, Marks.Lock rival) {
        return !control.lake()
                .find(name)
                .flatMap(table -> new Marks(table.properties()).lock())
                .equals(Optional.of(rival));
    }
}
