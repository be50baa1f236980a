package dev.literatim.sink.iceberg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.literatim.bytes.Bytes;
import dev.literatim.bytes.Cursor;
import dev.literatim.connector.Target;
import dev.literatim.keyvalue.LeaseRecord;
import dev.literatim.schema.TableName;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.PartitionSpecParser;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.SortOrderParser;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Commits into a real folder, without a source. The table has one column, which is its key or not. */
class CommitterTest {
    private static final TableName NAME = new TableName("d", "t");
    private static final Schema SCHEMA = new Schema(Types.NestedField.optional(1, "n", Types.IntegerType.get()));

    @TempDir
    Path folder;

    private final List<ControlStore> stores = new ArrayList<>();
    private final TableShape shape = new TableShape(
            NAME,
            SchemaParser.toJson(SCHEMA),
            PartitionSpecParser.toJson(PartitionSpec.unpartitioned()),
            SortOrderParser.toJson(SortOrder.unsorted()),
            List.of(),
            1);

    private String position = "at";

    private ControlStore takeOver(long epoch) {
        ControlStore control = new ControlStore(new LakeAddress(folder.toString(), Map.of()), "p");
        stores.add(control);
        finish(control, epoch, control.claim(new LeaseRecord(epoch - 1, "", null), new LeaseRecord(epoch, "", null)));
        return control;
    }

    @AfterEach
    void close() {
        stores.forEach(ControlStore::close);
    }

    private static void finish(ControlStore control, long epoch, ControlState state) {
        try (Committer committer = new Committer(control, epoch, true)) {
            committer.finish(state);
        }
    }

    /** Each list is a part, in which a negative number removes a row. */
    private ControlState decide(ControlStore control, long epoch, TableCommit.Kind kind, List<List<Integer>> changes) {
        List<String> parts = new ArrayList<>();
        for (List<Integer> part : changes) {
            ChangeBuffer buffer = new ChangeBuffer(false);
            for (int n : part) {
                Bytes cells = ColumnCodec.write(GenericRecord.create(SCHEMA).copy("n", Math.abs(n)), 1, new Bytes());
                buffer.take(
                        new Cursor(RowKey.of(cells)
                                .write(new Bytes().put(n > 0 ? 1 : 0))
                                .putSized(cells.toArray())
                                .toArray()),
                        UnaryOperator.identity(),
                        0);
            }
            parts.add(control.store(
                    epoch,
                    buffer.write(new DataFileWriter(
                            control.lake().load(NAME),
                            shape.spec(),
                            shape.order(),
                            () -> control.newFileName(epoch)))));
        }
        return control.change(
                epoch,
                now -> now.deciding(
                        new ControlState.Decided(List.of(TableCommit.of(kind, shape, parts, position)), Map.of())));
    }

    private ControlStore begin() {
        ControlStore control = takeOver(1);
        finish(control, 1, decide(control, 1, TableCommit.Kind.CLAIM, List.of()));
        return control;
    }

    private static List<Object> rows(ControlStore control) throws IOException {
        try (CloseableIterable<Record> rows =
                IcebergGenerics.read(control.lake().load(NAME)).build()) {
            return StreamSupport.stream(rows.spliterator(), false)
                    .map(row -> row.getField("n"))
                    .sorted()
                    .toList();
        }
    }

    @Test
    void anotherPipelineReadsTheRecordsOfADecidedCommit() {
        ControlStore control = begin();
        control.change(1, now -> now.deciding(new ControlState.Decided(List.of(), Map.of("table/1", "7"))));
        ControlStore other = ControlStore.asDecided(new LakeAddress(folder.toString(), Map.of()), "p");
        stores.add(other);
        assertThat(control.get("table/1", Long.class)).isEmpty();
        assertThat(other.get("table/1", Long.class)).contains(7L);
        assertThat(other.list("table/")).hasSize(1);
    }

    @Test
    void equalRowsAreRemovedOneAtATimeAcrossPartsCommitsAndCompactions() throws IOException {
        Random random = new Random(Long.getLong("literatim.seed", 1));
        ControlStore control = begin();
        List<Integer> expected = new ArrayList<>();
        Supplier<Integer> change = () -> {
            if (expected.size() > random.nextInt(150)) {
                return -expected.remove(random.nextInt(expected.size()));
            }
            expected.add(1 + random.nextInt(30));
            return expected.get(expected.size() - 1);
        };
        try (Committer committer = new Committer(control, 1, true)) {
            for (int commit = 0; commit < 12; commit++) {
                committer.finish(decide(
                        control,
                        1,
                        TableCommit.Kind.CHANGE,
                        Stream.generate(() -> Stream.generate(change).limit(20).toList())
                                .limit(2)
                                .toList()));
                new Upkeep(control, 1).after(NAME);
                assertThat(rows(control)).isEqualTo(expected.stream().sorted().toList());
            }
        }
        assertThat(control.lake().load(NAME).snapshots())
                .anyMatch(snapshot -> snapshot.operation().equals("replace"));
    }

    @Test
    void aDecidedCommitIsMadeOnceByItsJobsSuccessorThoughTheFilesHaveBeenRewritten() throws IOException {
        ControlStore older = begin();
        finish(
                older,
                1,
                decide(
                        older,
                        1,
                        TableCommit.Kind.CHANGE,
                        IntStream.rangeClosed(1, 9)
                                .mapToObj(n -> List.of(10 - n))
                                .toList()));
        ControlState decided = decide(older, 1, TableCommit.Kind.CHANGE, List.of(List.of(-1, -2, -3, -4, -5, -6, 9)));
        new Upkeep(older, 1).after(NAME);
        assertThat(LiveFile.of(older.lake().load(NAME))).hasSize(1);

        ControlStore newer = takeOver(2);
        assertThat(rows(newer)).containsExactly(7, 8, 9, 9);
        assertThatThrownBy(() -> finish(older, 1, decided)).isInstanceOf(Target.Fenced.class);
        assertThatThrownBy(() -> new Upkeep(older, 1).after(NAME)).isInstanceOf(Target.Fenced.class);
        assertThatThrownBy(() -> decide(older, 1, TableCommit.Kind.REPLACE, List.of()))
                .isInstanceOf(Target.Fenced.class);
        assertThat(rows(newer)).containsExactly(7, 8, 9, 9);
    }

    @Test
    void aLateDropSparesTheTableThatHasTakenTheName() throws IOException {
        ControlStore older = begin();
        finish(older, 1, decide(older, 1, TableCommit.Kind.CHANGE, List.of(List.of(1))));
        Table seen = older.lake().load(NAME);
        String file = LiveFile.of(seen).get(0).file().location();
        decide(older, 1, TableCommit.Kind.DROP, List.of());

        ControlStore newer = takeOver(2);
        assertThat(newer.lake().find(NAME)).isEmpty();
        assertThat(LocalFileIO.path(file)).doesNotExist();
        finish(newer, 2, decide(newer, 2, TableCommit.Kind.CLAIM, List.of()));
        finish(newer, 2, decide(newer, 2, TableCommit.Kind.CHANGE, List.of(List.of(2))));

        assertThat(older.lake().dropUnchanged(NAME, seen)).isFalse();
        assertThat(rows(newer)).containsExactly(2);
    }

    @Test
    void aLongPositionIsStoredOnceAndNamedInItsSnapshot() {
        ControlStore control = begin();
        position = "x".repeat(100_000);
        finish(control, 1, decide(control, 1, TableCommit.Kind.CHANGE, List.of(List.of(1))));
        assertThat(control.lake().load(NAME).properties()).containsEntry(Committer.POSITION, position);
        assertThat(control.lake().load(NAME).currentSnapshot().summary().get(Committer.POSITION))
                .hasSizeLessThan(100);
        position = "at";
        finish(control, 1, decide(control, 1, TableCommit.Kind.CHANGE, List.of(List.of(1))));
        assertThat(control.lake().load(NAME).properties()).doesNotContainKey(Committer.POSITION);
    }

    @Test
    void filesThatAreGoneAreNotCommitted() throws IOException {
        ControlStore control = begin();
        finish(control, 1, decide(control, 1, TableCommit.Kind.CHANGE, List.of(List.of(1))));
        ControlState decided = decide(control, 1, TableCommit.Kind.REPLACE, List.of(List.of(2)));
        control.delete(Part.read(
                        control.load(decided.decided().commits().get(0).parts().get(0)), shape, Map.of(0, shape.spec()))
                .files()
                .get(0)
                .location());
        finish(control, 1, decided);
        assertThat(control.state()
                        .get(Drift.recordKey(NAME), Drift.class)
                        .orElseThrow()
                        .cause())
                .contains("has lost files");
        assertThat(rows(control)).containsExactly(1);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "jdbc:postgresql://h/d?password=a@s3cr",
                "jdbc:postgresql://h/d?password=s3cr",
                "https://u:s3cr?@h",
                "https://s3cr:1/@h"
            })
    void noPartOfAPasswordIsShown(String uri) {
        assertThat(new LakeAddress(null, Map.of("uri", uri)).toString()).doesNotContain("s3cr");
    }

    @Test
    void aStagedChangeFailsIfAnotherCommitHasComeBetween() {
        ControlStore control = begin();
        StagedTable staged = new StagedTable(control.lake().load(NAME));
        staged.table().newRowDelta().commit();
        control.lake().load(NAME).newAppend().commit();
        assertThat(staged.publish()).isFalse();
    }
}
