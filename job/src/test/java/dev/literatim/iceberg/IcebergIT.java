package dev.literatim.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.Job;
import dev.literatim.Matrix;
import dev.literatim.Outcome;
import dev.literatim.Rig;
import dev.literatim.Servers;
import dev.literatim.Writers;
import dev.literatim.testbed.Commands;
import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Sql;
import dev.literatim.testbed.Wait;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class IcebergIT {
    private static LakeFolder lake() {
        return new LakeFolder(Rig.toJson(Flavor.MYSQL84));
    }

    @Test
    void pyicebergReadsEveryTypeThroughUpdatesAndSchemaEvolution() {
        try (LakeFolder lake = lake()) {
            Rig rig = lake.rig;
            rig.sql("""
                CREATE TABLE `../t` (id INT PRIMARY KEY, u BIGINT UNSIGNED, d DECIMAL(6,2), huge DECIMAL(65,30), f FLOAT, b BIT(64), e ENUM('a','b'), x BINARY(2),
                  day DATE, dt DATETIME(6), ts TIMESTAMP NULL, tm TIME(1), j JSON, `l.1` TEXT CHARSET latin1, gone INT);
                SET time_zone = '+02:00';
                INSERT INTO `../t` SELECT n, ~0, -1.5, 1e-30, 0.5, ~0, 'b', X'FF', '1582-10-10', '1001-01-01 02:03:04.000005', '2024-06-01 12:00:00', '-838:00:00.5', '[1]', '€', 7
                FROM\s""" + Sql.numbers(20));
            rig.catchUp();
            List<DataFile> copied =
                    lake.files("../t").stream().map(FileScanTask::file).toList();
            rig.sql("""
                ALTER TABLE `../t` MODIFY id BIGINT, MODIFY d DECIMAL(30,2), CHANGE e size ENUM('a','b'), DROP gone; ALTER TABLE `../t` ADD gone INT FIRST;
                DELETE FROM `../t` WHERE id = 2; UPDATE `../t` SET id = 1 << 40, gone = 1 WHERE id = 3""");
            rig.catchUp();

            String rest =
                    ",18446744073709551615,-1.50,0.000000000000000000000000000001,0.5,18446744073709551615,b,ff00,1582-10-10,1001-01-01 02:03:04.000005,"
                            + "2024-06-01 10:00:00+00:00,-838:00:00.5,[1],€";
            assertThat(OtherReaders.pyiceberg(lake.table("../t")))
                    .hasSize(19)
                    .contains("NULL,1" + rest, "1,1099511627776" + rest);
            assertThat(lake.files("../t"))
                    .map(task -> task.file().location())
                    .contains(copied.get(0).location())
                    .allMatch(location -> location.contains("/a lake/" + rig.database + "/@002e@002e@002ft/data/"));
            assertThat(lake.table("../t").currentSnapshot().summary().get("literatim.position"))
                    .isNotEmpty();
            rig.command("verify").expect(0);
        }
    }

    @Test
    void aColumnThatIsHiddenLaterIsInNoFileAndACopyOfTheFolderIsRefused() {
        try (LakeFolder lake = lake()) {
            Rig rig = lake.rig;
            rig.sql("CREATE TABLE t (id INT PRIMARY KEY, secret TEXT); INSERT INTO t VALUES (1, 'hush')");
            rig.catchUp();
            String first = lake.files("t").get(0).file().location();
            rig.catchUp("--exclude-columns", "t.secret");
            assertThat(lake.table("t").snapshots()).hasSize(1);
            assertThat(lake.table("t")
                            .currentSnapshot()
                            .allManifests(lake.table("t").io()))
                    .noneMatch(ManifestFile::hasDeletedFiles);
            assertThat(Path.of(first.replace("file://", ""))).doesNotExist();
            assertThat(lake.rows("t")).hasToString("[{\"id\":\"1\"}]");

            for (String command : List.of("cp -a", "mv")) {
                Path other = rig.folder.resolve(command);
                Commands.run(Commands.of(List.of(command.split(" ")), lake.folder, other));
                rig.targetUrl = "iceberg://" + other;
                assertThat(rig.refusal("--exclude-columns", "t.secret")).contains("has been moved or copied");
            }
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void whatIcebergCannotHoldIsRefusedWithARemedyThatWorks() {
        try (LakeFolder lake = lake()) {
            Rig rig = lake.rig;
            rig.sql(
                    "CREATE TABLE t (land INT, c DECIMAL(5,2)); INSERT INTO t VALUES (-2147483648, -999.99); CREATE TABLE "
                            + "я".repeat(55) + " (`1` INT)");
            assertThat(rig.refusal("--partition", "t=truncate(10, c)"))
                    .contains("cannot hold what -999.99 is truncated to");
            assertThat(rig.refusal("--partition", "t=truncate(10, land)"))
                    .contains("cannot hold what -2147483648 is truncated to");
            rig.catchUp("--partition", "t=land");
            rig.catchUp();
            rig.sql("ALTER TABLE t RENAME COLUMN land TO old, ADD land INT");
            assertThat(rig.refusal()).contains("must be dropped in its catalog", "literatim recopy");
            lake.catalog().dropTable(TableIdentifier.of(rig.database, "t"));
            rig.command("recopy", "@DB@.t").expect(0);
            rig.catchUp();
            rig.command("verify").expect(0);
            rig.sql("CREATE TABLE u (`1` INT, _1 INT)");
            assertThat(rig.refusal()).contains("would have one name in Parquet");
            rig.catchUp("--rename", "@DB@.u.1=one");
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void onDropKeepKeepsATableAndStopsAtAColumn() {
        try (LakeFolder lake = lake()) {
            lake.rig.sql(
                    "CREATE TABLE t (a INT, b INT); CREATE TABLE u (a INT); INSERT INTO t VALUES (1, 2); INSERT INTO u VALUES (3)");
            lake.rig.catchUp();
            lake.rig.sql("DROP TABLE u; ALTER TABLE t DROP b");
            assertThat(lake.rig.refusal("--on-drop", "keep")).contains("t.b, and this target cannot keep it");
            assertThat(OtherReaders.pyiceberg(lake.table("t"))).containsExactly("1,2");
            lake.rig.catchUp();
            assertThat(lake.holdsAsSource("t")).isTrue();
            assertThat(OtherReaders.python(
                            """
            import sys
            from pyiceberg.catalog import load_catalog
            print("row", load_catalog("literatim", uri="sqlite:///" + sys.argv[1]).load_table(sys.argv[2]).scan().to_arrow().to_pylist())
            """, Commands.of(lake.folder.resolve("catalog.db"), lake.rig.database + ".u")))
                    .containsExactly("[{'a': 3}]");
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void textThatIsNotUnicodeIsRefusedWithRemediesThatWork() {
        try (LakeFolder lake = new LakeFolder(Rig.toJson(Flavor.MARIADB))) {
            Rig rig = lake.rig;
            rig.sql("CREATE TABLE t (id INT PRIMARY KEY, v TEXT CHARSET utf8mb4); INSERT INTO t VALUES (1, X'EDA080')");
            assertThat(rig.refusal()).contains("no Unicode character", "--exclude-columns");
            rig.catchUp("--exclude-columns", "t.v");
            assertThat(lake.rows("t")).hasToString("[{\"id\":\"1\"}]");

            rig.sql("UPDATE t SET v = 'a'");
            rig.catchUp("--reveal", "@DB@.t.v");
            rig.sql("UPDATE t SET v = X'EDA080'");
            assertThat(rig.refusal()).contains("literatim recopy");
            rig.sql("UPDATE t SET v = 'b'");
            rig.command("recopy", "@DB@.t").expect(0);
            rig.catchUp();
            assertThat(lake.holdsAsSource("t")).isTrue();
        }
    }

    @Test
    void aZeroDateIsRefusedWithTheOptionThatKeepsIt() {
        try (LakeFolder lake = lake()) {
            lake.rig.sql("SET sql_mode = ''; CREATE TABLE t (day DATE); INSERT INTO t VALUES ('2020-00-00')");
            assertThat(lake.rig.refusal()).contains("t.day holds 2020-00-00", "--dates-as-text");
            lake.rig.catchUp("--dates-as-text");
            assertThat(lake.holdsAsSource("t")).isTrue();
        }
    }

    @Test
    void aTableStaysSmallAndExactUnderManyCommitsAndAnIdleOneHasNone() {
        try (LakeFolder lake = lake()) {
            Rig rig = lake.rig;
            rig.sql("CREATE TABLE t (n INT, v INT); CREATE TABLE idle (n INT); INSERT INTO t SELECT n % 50, 0 FROM "
                    + Sql.numbers(100));
            rig.catchUp();
            lake.table("t")
                    .updateProperties()
                    .set(TableProperties.MAX_SNAPSHOT_AGE_MS, "1")
                    .set(TableProperties.MIN_SNAPSHOTS_TO_KEEP, "2")
                    .commit();
            Path data = lake.folder.resolve(rig.database + "/t/data");
            Path own = Path.of(lake.files("t")
                    .get(0)
                    .file()
                    .location()
                    .replace("file://", "")
                    .replace(".parquet", "-never-committed.parquet"));
            List<Path> strays =
                    List.of(Commands.write(own, ""), Commands.write(data.resolve("of-another-engine.parquet"), ""));
            long idle = lake.table("idle").currentSnapshot().snapshotId();
            Job job = rig.launch("--commit-interval", "10ms");
            for (int round = 0; round < 24; round++) {
                rig.sql(
                        "BEGIN; UPDATE t SET v = %1$d WHERE n = %1$d LIMIT 1; DELETE FROM t WHERE n = 49 - %1$d; INSERT INTO t VALUES (100 + %1$d, 0); COMMIT"
                                .formatted(round));
                job.await("the round has arrived", () -> {
                    try {
                        return lake.holdsAsSource("t");
                    } catch (NotFoundException expired) {
                        return false;
                    }
                });
            }
            rig.kill();
            assertThat(lake.files("t"))
                    .hasSizeLessThanOrEqualTo(10)
                    .allMatch(task -> task.deletes().size() <= 1);
            assertThat(lake.table("t").snapshots()).hasSizeLessThan(5);
            assertThat(data.toFile().list()).hasSizeLessThan(30);
            assertThat(strays).filteredOn(Files::exists).containsExactly(strays.get(1));
            assertThat(lake.table("idle").currentSnapshot().snapshotId()).isEqualTo(idle);
        }
    }

    @Test
    void rowsThatAnotherEngineHasDeletedStopTheJobUntilTheyAreRepaired() {
        try (LakeFolder lake = lake()) {
            Rig rig = lake.rig;
            rig.fill(3);
            rig.sql("CREATE TABLE other (n INT)");
            rig.catchUp();
            lake.table("t")
                    .newDelete()
                    .deleteFromRowFilter(Expressions.alwaysTrue())
                    .commit();
            assertThat(rig.command("verify").status()).isNotZero();
            rig.sql("BEGIN; UPDATE t SET v = 'new' WHERE id = 1; INSERT INTO other VALUES (1); COMMIT");
            assertThat(List.of(rig.refusal(), rig.refusal()))
                    .allMatch(said -> said.contains(".t lacks 1 of the rows") && said.contains("literatim recopy"));
            rig.command("recopy", "@DB@.t").expect(0);
            rig.catchUp();
            assertThat(List.of("t", "other")).allMatch(lake::holdsAsSource);

            lake.catalog().dropTable(TableIdentifier.of(rig.database, "t"));
            rig.command("verify", "--repair").expect(0);
            assertThat(lake.holdsAsSource("t")).isTrue();
            rig.command("status").expect(0);
            List<String> second = Commands.of(
                    "--source",
                    rig.sourceUrl,
                    "--target",
                    rig.targetUrl,
                    "--name",
                    "second",
                    "--state-dir",
                    rig.folder.resolve("second"));
            assertThat(Outcome.of(Commands.of("check", second)).expect(1)).contains("is not this pipeline's");
            assertThat(Outcome.of(Commands.of("run", second, "--until", "caught-up"))
                            .expect(1))
                    .contains("is not this pipeline's", "--overwrite");
            rig.sql("DELETE FROM t WHERE id = 2");
            Outcome.of(Commands.of("run", second, "--until", "caught-up", "--overwrite"))
                    .expect(0);
            assertThat(lake.holdsAsSource("t")).isTrue();
            assertThat(rig.refusal()).contains("taken over by someone else");
        }
    }

    @Test
    void partitionsAndASortOrderHoldForTheCopyAndTheLogAndCanBeChanged() {
        try (LakeFolder lake = lake()) {
            Rig rig = lake.rig;
            rig.sql(
                    "CREATE TABLE t (id INT PRIMARY KEY, land CHAR(2), day DATE); INSERT INTO t SELECT n, NULLIF(n % 3, 0), '2020-01-30' + INTERVAL n % 4 DAY FROM "
                            + Sql.numbers(120));
            assertThat(rig.refusal("--partition", "t=day(land)")).contains("does not fit " + rig.database + ".t");
            String[] layout = {"--partition", "t=month(day), LAND", "--sort-order", "t=id desc"};
            rig.catchUp(layout);
            assertThat(lake.files("t")).hasSize(6);
            assertThat(lake.rows("t").subList(0, 20))
                    .map(row -> row.get("id").asInt())
                    .isSortedAccordingTo(Comparator.reverseOrder());
            rig.sql("UPDATE t SET land = 'de' WHERE id < 9");
            rig.catchUp(layout);
            assertThat(OtherReaders.pyiceberg(lake.table("t"), "land = 'de' or land is null", Map.of()))
                    .isEqualTo(lake.onSource("SELECT * FROM @DB@.t WHERE land = 'de' OR land IS NULL"));

            rig.sql("ALTER TABLE t DROP land");
            assertThat(rig.refusal(layout)).contains("it has no column LAND");
            rig.catchUp("--partition", "t=bucket(2, id)");
            rig.sql("DELETE FROM t WHERE id = 1");
            rig.catchUp("--partition", "t=bucket(2, id)");
            assertThat(lake.files("t")).hasSize(2);
            assertThat(OtherReaders.pyiceberg(lake.table("t"), "id < 50", Map.of()))
                    .isEqualTo(lake.onSource("SELECT * FROM @DB@.t WHERE id < 50"));
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void sparkReadsATableAndMayRewriteItUnderTheJob() {
        try (LakeFolder lake = lake()) {
            Rig rig = lake.rig;
            rig.fill(1000);
            rig.start("--commit-interval", "2s");
            Wait.until("the copy has arrived", () -> lake.holdsAsSource("t"));
            rig.sql("DELETE FROM t WHERE id % 10 = 0; UPDATE t SET v = 'one' WHERE id % 10 = 1");
            Wait.until("the changes have arrived", () -> lake.holdsAsSource("t"));
            assertThat(OtherReaders.spark(
                            lake,
                            "CALL literatim.system.rewrite_data_files(table => '@DB@.t', strategy => 'sort', sort_order => 'id DESC', options => map('rewrite-all', 'true'))",
                            "SELECT * FROM literatim.@DB@.t"))
                    .isEqualTo(lake.onSource("SELECT * FROM @DB@.t"));
            assertThat(lake.files("t")).noneMatch(task -> task.file().location().contains("data/literatim-"));
            rig.sql("DELETE FROM t WHERE id % 10 = 2; ALTER TABLE t ADD w INT; UPDATE t SET w = id WHERE id % 10 = 1");
            Wait.until("the later changes have arrived", () -> lake.holdsAsSource("t"));
            assertThat(OtherReaders.spark(lake, "SELECT * FROM literatim.@DB@.t"))
                    .isEqualTo(lake.onSource("SELECT * FROM @DB@.t"));
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void verifyUnderWritesDoesNotWaitForTheInterval() {
        try (LakeFolder lake = lake()) {
            Rig rig = lake.rig;
            rig.fill(1000);
            rig.start("--commit-interval", "9h");
            Wait.until("the copy has arrived", () -> lake.holdsAsSource("t"));
            try (Writers writers = new Writers(
                    rig, 1, Servers.SEED, random -> "UPDATE t SET v = RAND() WHERE id = " + random.nextInt(1000))) {
                Wait.until("there are changes", () -> writers.commits() > 9);
                rig.command("verify").expect(0);
            }
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void everyChangeArrivesOnceThroughKillsAndLostCheckpoints() {
        Random moments = new Random(Servers.SEED);
        try (LakeFolder lake = lake()) {
            Rig rig = lake.rig;
            rig.fill(120_000);
            rig.sql(
                    "CREATE TABLE log (n INT); CREATE TABLE p (id INT PRIMARY KEY); INSERT INTO p SELECT n FROM "
                            + Sql.numbers(5000)
                            + "; CREATE TABLE c (p INT, FOREIGN KEY (p) REFERENCES p (id) ON DELETE CASCADE); INSERT INTO c SELECT id FROM p UNION ALL SELECT id FROM p");
            try (Writers writers = new Writers(
                    rig,
                    2,
                    Servers.SEED,
                    random ->
                            "BEGIN; UPDATE t SET v = RAND() WHERE id = %1$d; INSERT INTO log VALUES (%1$d %% 7); DELETE FROM p WHERE id = %1$d %% 20000; COMMIT"
                                    .formatted(random.nextInt(120_000)))) {
                for (int kill = 0; kill < 8; kill++) {
                    rig.launch("--commit-interval", "10ms");
                    Wait.pause(Duration.ofMillis(500 + moments.nextInt(6000)));
                    rig.kill();
                    if (kill % 3 == 2) {
                        rig.loseCheckpoints();
                    }
                }
                assertThat(writers.commits()).isPositive();
            }
            rig.catchUp();
            assertThat(List.of("t", "log", "p", "c")).allMatch(lake::holdsAsSource);
        }
    }
}
