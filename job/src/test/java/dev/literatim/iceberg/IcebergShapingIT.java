package dev.literatim.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.Matrix;
import dev.literatim.Rig;
import dev.literatim.testbed.Commands;
import dev.literatim.testbed.Flavor;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class IcebergShapingIT {
    private static void after(LakeFolder lake, String sql, String... given) {
        Rig rig = lake.rig;
        String[] options = Stream.of(given).map(rig::named).toArray(String[]::new);
        rig.sql(sql);
        rig.catchUp(options);
        rig.command("verify", List.of(options)).expect(0);
    }

    private static List<String> rows(LakeFolder lake, String... fields) {
        return lake.rows("t").stream()
                .map(row -> Stream.of(fields)
                        .map(field -> field.equals("_deleted_at")
                                ? row.hasNonNull(field) ? "gone" : "live"
                                : row.path(field).asText("-"))
                        .collect(Collectors.joining(" "))
                        .replace(lake.rig.database + ".", ""))
                .sorted()
                .toList();
    }

    @Test
    void eachOperationTouchesOnlyItsShard() {
        String[] merge = {"--merge", "t_?=@DB@.t", "--add-column", "t_?.region=constant:eu", "--partition", "t=_shard"};
        try (LakeFolder lake = new LakeFolder(Rig.toJson(Flavor.MYSQL84))) {
            after(lake, """
                CREATE TABLE t_1 (id INT PRIMARY KEY, v INT, x INT); CREATE TABLE t_2 LIKE t_1; CREATE TABLE t_3 (x INT, id BIGINT PRIMARY KEY, own TEXT, v INT);
                INSERT t_1 VALUES (1, 1, 0), (2, 2, 0); INSERT t_2 VALUES (1, 3, 0); INSERT t_3 VALUES (9, 1, 'a', 4)""", merge);
            after(
                    lake,
                    "UPDATE t_3 SET v = 6; TRUNCATE t_2; INSERT t_2 VALUES (2, 5, 0); ALTER TABLE t_1 ADD w INT DEFAULT 7, DROP x; DELETE FROM t_1 WHERE id = 2",
                    merge);
            assertThat(rows(lake, "_shard", "v", "w", "x", "own", "region"))
                    .containsExactly("t_1 1 7 - - eu", "t_2 5 - 0 - eu", "t_3 6 - 9 a eu");

            lake.rig.sql("DROP TABLE t_3; ALTER TABLE t_1 MODIFY v VARCHAR(9)");
            assertThat(lake.rig.refusal(Stream.of(merge).map(lake.rig::named).toArray(String[]::new)))
                    .contains("the column v as varchar(9)");
            lake.rig.sql("ALTER TABLE t_2 MODIFY v VARCHAR(9), DROP x; UPDATE t_2 SET v = 'five'");
            lake.rig
                    .command("recopy", Stream.of(merge).map(lake.rig::named).toList(), lake.rig.named("@DB@.t_?"))
                    .expect(0);
            after(lake, "SELECT 1", merge);
            assertThat(rows(lake, "_shard", "v", "x", "own", "v_kept_1"))
                    .containsExactly("t_1 1 - - -", "t_2 five - - -");
        }
    }

    @Test
    void deletedRowsOutliveANewCopyAndALaterMaskReachesThem() {
        try (LakeFolder lake = new LakeFolder(Rig.toJson(Flavor.MYSQL84))) {
            after(
                    lake,
                    "CREATE TABLE t (id INT PRIMARY KEY, v INT, mail TEXT); INSERT t VALUES (1, 1, 'a'), (2, 2, 'b'), (3, 3, 'c')",
                    "--soft-delete",
                    "t");
            after(
                    lake,
                    "DELETE FROM t WHERE id < 3; INSERT t VALUES (2, 22, 'd'), (4, 4, 'e'); ALTER TABLE t MODIFY v TEXT; DELETE FROM t WHERE id = 3",
                    "--soft-delete",
                    "t");
            after(lake, "INSERT t VALUES (1, 'back', 'f')", "--soft-delete", "t");
            assertThat(rows(lake, "id", "v", "v_kept_1", "mail", "_deleted_at"))
                    .containsExactly("1 back - f live", "2 22 - d live", "3 - 3 c gone", "4 4 - e live");

            after(lake, "TRUNCATE t", "--dates-as-text", "--soft-delete", "t", "--exclude-columns", "t.mail");
            assertThat(rows(lake, "id", "mail", "_deleted_at"))
                    .containsExactly("1 - gone", "2 - gone", "3 - gone", "4 - gone");
            assertThat(lake.rig.refusal("--dates-as-text", "--exclude-columns", "t.mail"))
                    .contains("Give the option again");
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void keptDatesStayReadableWhenDatesBecomeTextAndBack() {
        String[] rules = {"--soft-delete", "t", "--history", "t"};
        try (LakeFolder lake = new LakeFolder(Rig.toJson(Flavor.MYSQL84))) {
            after(
                    lake,
                    "CREATE TABLE t (id INT PRIMARY KEY, day DATE, gone DATETIME); INSERT t VALUES (1, '2020-01-01', '2021-01-01'), (2, '2020-01-02', NULL), (3, '2020-01-03', NULL)",
                    rules);
            after(lake, "DELETE FROM t WHERE id = 1; ALTER TABLE t DROP gone", rules);
            after(lake, "DO 0", "--soft-delete", "t", "--history", "t", "--dates-as-text");
            after(lake, "DELETE FROM t WHERE id = 2", "--soft-delete", "t", "--history", "t", "--dates-as-text");
            after(lake, "DO 0", rules);

            assertThat(rows(lake, "id", "day", "day_kept_1", "day_kept_2", "gone"))
                    .containsExactly("1 - 2020-01-01 - 2021-01-01T00:00", "2 - - 2020-01-02 -", "3 2020-01-03 - - -");
            assertThat(OtherReaders.pyiceberg(lake.table("t_history")))
                    .anyMatch(row -> row.contains("2020-01-01,2021-01-01 00:00:00"));
        }
    }

    @ParameterizedTest
    @Tag(Matrix.FULL)
    @ValueSource(strings = {"--mask t.mail=constant:x", "--exclude-columns t.mail"})
    void aValueThatIsHiddenLaterIsInNoFileOfTheHistory(String hiding) throws IOException {
        try (LakeFolder lake = new LakeFolder(Rig.toJson(Flavor.MYSQL84))) {
            after(
                    lake,
                    "CREATE TABLE t (id INT PRIMARY KEY, v INT, mail TEXT); INSERT t VALUES (1, 1, 'hush1'), (2, 2, 'hush2')",
                    "--history",
                    "t");
            after(
                    lake,
                    "UPDATE t SET v = 3, mail = 'hush3' WHERE id = 1; DELETE FROM t WHERE id = 2",
                    "--history",
                    "t");
            assertThat(filesWith("hush", lake)).isNotEmpty();

            after(lake, "UPDATE t SET v = 4", ("--history t " + hiding).split(" "));

            assertThat(lake.rows("t_history")).map(row -> row.get("v").asInt()).contains(1, 2, 3, 4);
            assertThat(filesWith("hush", lake)).isEmpty();
        }
    }

    @ParameterizedTest
    @Tag(Matrix.FULL)
    @ValueSource(strings = {"DELETE FROM t WHERE id = 1", "DROP TABLE t"})
    void aPartitionsColumnThatIsHiddenLaterIsInNoFileOfKeptRows(String deletion) throws IOException {
        String[] partitioned = {"--soft-delete", "*", "--partition", "t=mail", "--sort-order", "t=mail"};
        try (LakeFolder lake = new LakeFolder(Rig.toJson(Flavor.MYSQL84))) {
            after(
                    lake,
                    "CREATE TABLE t (id INT PRIMARY KEY, mail TEXT); CREATE TABLE u LIKE t; INSERT t VALUES (1, 'hush1'), (2, 'hush2')",
                    partitioned);
            after(lake, deletion, deletion.startsWith("DROP") ? Arrays.copyOf(partitioned, 2) : partitioned);

            after(lake, "DO 0", "--soft-delete", "*", "--exclude-columns", "*.mail");

            assertThat(filesWith("hush", lake)).isEmpty();
            assertThat(rows(lake, "id", "mail")).containsExactly("1 -", "2 -");
        }
    }

    @ParameterizedTest
    @Tag(Matrix.FULL)
    @ValueSource(strings = {"column", "file"})
    void keptRowsThatCannotLoseAHiddenColumnStopTheJob(String foreign) {
        String[] hiding = {"--soft-delete", "*", "--exclude-columns", "*.mail"};
        try (LakeFolder lake = new LakeFolder(Rig.toJson(Flavor.MYSQL84))) {
            after(
                    lake,
                    "CREATE TABLE t (id INT PRIMARY KEY, mail TEXT); CREATE TABLE u LIKE t; INSERT t VALUES (1, 'hush')",
                    "--soft-delete",
                    "*");
            after(lake, "DROP TABLE t", "--soft-delete", "*");
            Table table = lake.table("t");
            if (foreign.equals("column")) {
                table.updateSchema().addColumn("note", Types.StringType.get()).commit();
            } else {
                table.newAppend()
                        .appendFile(DataFiles.builder(table.spec())
                                .withPath(table.location() + "/data/other.orc")
                                .withFileSizeInBytes(1)
                                .withRecordCount(1)
                                .build())
                        .commit();
            }

            assertThat(List.of(lake.rig.refusal(hiding), lake.rig.refusal(hiding)))
                    .allSatisfy(said ->
                            assertThat(said).contains("values that the options now hide", "Drop it in its catalog"));
            lake.catalog().dropTable(TableIdentifier.of(lake.rig.database, "t"));
            after(lake, "INSERT u VALUES (1, 'hush')", hiding);
        }
    }

    /** Among its values or bounds, or in the pipeline's state. */
    private static List<String> filesWith(String text, LakeFolder lake) throws IOException {
        List<String> found = new ArrayList<>(OtherReaders.python("""
                import pathlib, sys, pyarrow.parquet
                for file in pathlib.Path(sys.argv[1]).rglob("*.*"):
                    content = pyarrow.parquet.read_table(file).to_pylist() if file.suffix == ".parquet" else file.read_bytes()
                    if sys.argv[2] in repr(content):
                        print("row", file)
                """, Commands.of(lake.folder, text)));
        for (String file : Commands.run(Commands.of("find", lake.folder, "-name", "*.avro"))
                .lines()
                .toList()) {
            try (DataFileReader<Object> records = new DataFileReader<>(new File(file), new GenericDatumReader<>())) {
                for (Object record : records) {
                    if (GenericData.get().toString(record).contains(text)) {
                        found.add(file);
                    }
                }
            }
        }
        return found;
    }

    @Test
    void shardsWithoutAKeyLoseOnlyTheirOwnEqualRows() {
        String[] merge = {"--merge", "t_?=@DB@.t"};
        try (LakeFolder lake = new LakeFolder(Rig.toJson(Flavor.MYSQL84))) {
            after(
                    lake,
                    "CREATE TABLE t_1 (v INT, x INT); CREATE TABLE t_2 (own TEXT, v BIGINT); INSERT t_1 VALUES (1, 0), (1, 0), (2, 0); INSERT t_2 VALUES (NULL, 1), ('a', 2)",
                    merge);
            after(
                    lake,
                    "DELETE FROM t_1 WHERE v = 1 LIMIT 1; ALTER TABLE t_2 ADD w INT FIRST; UPDATE t_1 SET v = 3 WHERE v = 2; UPDATE t_2 SET w = 4 WHERE v = 2",
                    merge);
            assertThat(rows(lake, "_shard", "v", "x", "own", "w"))
                    .containsExactly("t_1 1 0 - -", "t_1 3 0 - -", "t_2 1 - - -", "t_2 2 - a 4");
        }
    }
}
