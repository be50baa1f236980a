package dev.literatim.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.catalog.CatalogChange;
import dev.literatim.catalog.Progress;
import dev.literatim.catalog.SchemaOperation;
import dev.literatim.change.Segment;
import dev.literatim.encode.MySqlFormat;
import dev.literatim.position.Position;
import dev.literatim.schema.TableName;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class ApplierTest {
    private static final Progress PROGRESS = new Progress(Position.of("0-1-9"), 0, 0, 0, Map.of(), null);

    private final Recorder target = new Recorder();
    private final Applier applier = new Applier(target, new MySqlFormat(), new UnaskedCollator());

    @Test
    void aCopyingTablesChangesWaitUntilItsCopyIsFinished() {
        change(new SchemaOperation.BeginCopy(7, List.of()));
        write(7, "0-1-1", "first");
        write(0, "0-1-2", "live");
        applier.commit(PROGRESS, null);
        write(7, "0-1-3", "second");
        change(new SchemaOperation.FinishCopy(7, List.of(), null, null));

        assertThat(target.calls).containsExactly("commit", "live", "commit", "first", "second", "commit");
        assertThat(target.spools).isEmpty();
    }

    @Test
    void anExactCopyIsSparedWhatItsSnapshotHolds() {
        change(new SchemaOperation.BeginCopy(7, List.of()));
        write(7, "0-1-1", "before");
        write(7, "0-1-2", "at");
        write(7, "0-1-3", "after");
        change(new SchemaOperation.FinishCopy(7, List.of(), Position.of("0-1-2"), null));

        assertThat(target.calls).containsExactly("commit", "after", "commit");
    }

    @Test
    void anAbandonedCopyLeavesTheOthersSpoolAlone() {
        change(new SchemaOperation.BeginCopy(7, List.of()), new SchemaOperation.BeginCopy(8, List.of()));
        write(7, "0-1-1", "abandoned");
        write(8, "0-1-1", "kept");
        change(new SchemaOperation.AbandonCopy(7, List.of()));
        assertThat(target.spools).containsOnlyKeys(8L);

        change(new SchemaOperation.FinishCopy(8, List.of(), null, null));
        assertThat(target.calls).containsExactly("commit", "commit", "kept", "commit");
    }

    @Test
    void spooledChangesReachTheTargetAtACommitOrOnceTheyAreMany() {
        change(new SchemaOperation.BeginCopy(7, List.of()));
        write(7, "0-1-1", "few");
        assertThat(target.spools.get(7L)).isEmpty();

        applier.commit(PROGRESS, null);
        assertThat(target.spools.get(7L)).hasSize(1);

        write(7, "0-1-2", "x".repeat(1 << 20));
        assertThat(target.spools.get(7L)).hasSize(2);
    }

    @Test
    void aTargetCannotFinishACopyWithoutItsSpool() {
        target.replays = false;
        change(new SchemaOperation.BeginCopy(7, List.of()));

        assertThatIllegalStateException()
                .isThrownBy(() -> change(new SchemaOperation.FinishCopy(7, List.of(), null, null)));
    }

    @Test
    void operationsThatArePassedOverStillBeginAndEndSpools() {
        SchemaChange change = new SchemaChange(edits(), target, new MySqlFormat(), new UnaskedCollator());
        List.of(7L, 8L, 9L).forEach(copy -> change.passOver(new SchemaOperation.BeginCopy(copy, List.of())));
        change.passOver(new SchemaOperation.AbandonCopy(7, List.of()));
        change.passOver(new SchemaOperation.FinishCopy(8, List.of(), null, null));

        assertThat(target.spools).containsOnlyKeys(9L);
    }

    @Test
    void consumersOfEventsHearOfEveryNameThatLosesItsRows() {
        change(
                new SchemaOperation.Truncate(new TableName("shop", "a")),
                new SchemaOperation.Drop(new TableName("shop", "b")),
                new SchemaOperation.Rename(List.of(
                        new SchemaOperation.Rename.Move(new TableName("shop", "c"), new TableName("shop", "d")))));

        assertThat(target.calls).containsExactly("emptied a", "emptied b", "emptied c", "commit");
    }

    private void write(long copy, String gtid, String changes) {
        Bytes segment = new Bytes();
        int mark = Segment.open(1, copy, gtid, segment);
        segment.putUtf8(changes).closeSized(mark);
        applier.write(new Cursor(segment.toArray()), true);
    }

    private void change(SchemaOperation... operations) {
        applier.commit(PROGRESS, edits(operations));
    }

    private static CatalogChange edits(SchemaOperation... operations) {
        return new CatalogChange(List.of(operations), List.of(), List.of(), null);
    }

    private static final class Recorder implements TargetWriter, SpoolStore, SchemaOperationHandler.OfEvents {
        final List<String> calls = new ArrayList<>();
        final Map<Long, List<byte[]>> spools = new HashMap<>();
        boolean replays = true;

        @Override
        public void apply(List<Segment> segments) {
            segments.forEach(segment ->
                    calls.add(segment.changes().utf8(segment.changes().remaining())));
        }

        @Override
        public SpoolStore spools() {
            return this;
        }

        @Override
        public void commit(Progress progress) {
            calls.add("commit");
        }

        @Override
        public void commit(Progress progress, SchemaChange change) {
            change.takeAll(this);
            commit(progress);
        }

        @Override
        public void emptied(TableName table) {
            calls.add("emptied " + table.table());
        }

        @Override
        public void finishCopy(SchemaOperation.FinishCopy operation, SpoolReplay replay) {
            if (replays) {
                replay.inRuns(this::apply);
            }
        }

        @Override
        public void begin(long copy) {
            spools.put(copy, new ArrayList<>());
        }

        @Override
        public void append(long copy, Bytes run) {
            spools.get(copy).add(run.toArray());
        }

        @Override
        public void read(long copy, Consumer<Cursor> runs) {
            spools.get(copy).forEach(run -> runs.accept(new Cursor(run)));
        }

        @Override
        public void discard(long copy) {
            spools.remove(copy);
        }

        @Override
        public Duration linger() {
            return Duration.ZERO;
        }

        @Override
        public void close() {}
    }
}
