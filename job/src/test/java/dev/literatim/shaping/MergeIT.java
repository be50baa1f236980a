package dev.literatim.shaping;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.literatim.EachSqlTarget;
import dev.literatim.Matrix;
import dev.literatim.Rig;
import dev.literatim.testbed.Flavor;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class MergeIT {
    private static final String[] MERGE = {"--merge", "@DB@.t_*=@DB@.t"};
    private static final String SHARDS = """
        CREATE TABLE t_1 (id INT PRIMARY KEY, v INT NOT NULL, code VARCHAR(9) UNIQUE); CREATE TABLE t_2 LIKE t_1;
        INSERT t_1 VALUES (1, 1, 'a'), (2, 2, 'b'); INSERT t_2 VALUES (1, 10, 'a')""";

    private static Shaped merged(Flavor target) {
        Shaped pipeline = new Shaped(Rig.into(target), MERGE);
        pipeline.after(SHARDS);
        return pipeline;
    }

    @EachSqlTarget
    void eachOperationTouchesOnlyItsShard(Flavor target) {
        try (Shaped pipeline = merged(target)) {
            String rows = "SELECT _shard, id, v FROM @DB@.t ORDER BY 1, 2";
            pipeline.after("""
                UPDATE t_2 SET id = 5; DELETE FROM t_1 WHERE id = 2;
                CREATE TABLE t_3 LIKE t_1; INSERT t_3 VALUES (1, 30, 'a'); CREATE TABLE t_4 LIKE t_1; INSERT t_4 VALUES (1, 40, 'a');
                TRUNCATE t_3; INSERT t_3 VALUES (2, 31, 'a'); DROP TABLE t_4;
                CREATE TABLE other LIKE t_1; INSERT other VALUES (9, 9, 'z'); RENAME TABLE t_1 TO old, other TO t_1""");
            assertThat(pipeline.rows(rows)).containsExactly("t_1,9,9", "t_2,5,10", "t_3,2,31");
            assertThat(pipeline.rows("SELECT id FROM @DB@.old")).containsExactly("1");

            pipeline.rig.inTarget("UPDATE @DB@.t SET v = 0 WHERE id = 5");
            assertThat(pipeline.command("verify").expect(1)).contains("t_2");
            pipeline.command("verify", "--repair").expect(0);
            assertThat(pipeline.rows(rows)).containsExactly("t_1,9,9", "t_2,5,10", "t_3,2,31");

            pipeline.rig.inTarget("INSERT INTO @DB@.t (_shard, id) VALUES ('stray', 1)");
            assertThat(pipeline.command("verify").expect(1)).contains("the shard 'stray'");
        }
    }

    @EachSqlTarget
    void holdsTheUnionOfTheColumnsWhileAnAlterRollsOut(Flavor target) {
        try (Shaped pipeline = merged(target)) {
            String alter =
                    "ALTER TABLE %1$s ADD w INT NOT NULL DEFAULT 7, MODIFY id BIGINT, DROP code; INSERT %1$s VALUES (5000000000, 3, 8);";
            assertThat(pipeline.after(
                            alter.formatted("t_1") + "UPDATE t_2 SET v = 11; UPDATE t_1 SET v = 4 WHERE id = 2"))
                    .doesNotContain("again");
            assertThat(pipeline.rows("SELECT _shard, id, v, code, w FROM @DB@.t ORDER BY 1, 2"))
                    .containsExactly("t_1,1,1,NULL,7", "t_1,2,4,NULL,7", "t_1,5000000000,3,NULL,8", "t_2,1,11,a,NULL");

            pipeline.after(alter.formatted("t_2") + "ALTER TABLE t_1 CHANGE v amount INT");
            assertThat(pipeline.rows("SELECT _shard, v, amount, w FROM @DB@.t WHERE id = 1 ORDER BY 1"))
                    .containsExactly("t_1,NULL,1,7", "t_2,11,NULL,7");
            assertThat(pipeline.columnsOf("t")).doesNotContain("code");

            pipeline.after(
                    "ALTER TABLE t_2 DROP w, ADD w INT, ADD e ENUM('a') DEFAULT 'a'; SET sql_mode = 'STRICT_ALL_TABLES'; ALTER TABLE t_2 MODIFY e ENUM('first', 'a')");
            assertThat(pipeline.rows("SELECT _shard, w, e FROM @DB@.t WHERE id = 1 ORDER BY 1"))
                    .containsExactly("t_1,7,NULL", "t_2,NULL,a");
        }
    }

    @Tag(Matrix.FULL)
    @EachSqlTarget
    void aConflictIsRefusedUntilEveryShardAgrees(Flavor target) {
        try (Shaped pipeline = merged(target)) {
            assertThat(pipeline.refusalAfter("ALTER TABLE t_1 MODIFY v VARCHAR(9)"))
                    .contains("the column v as varchar(9)", ".t_2' as int", "recopy");
            pipeline.rig.sql("ALTER TABLE t_2 MODIFY v VARCHAR(9); UPDATE t_2 SET v = 'ten'");
            pipeline.command("recopy", "@DB@.t_*").expect(0);
            pipeline.catchUp();
            assertThat(pipeline.columnsOf("t")).containsExactlyInAnyOrder("id", "v", "code", "_shard");

            assertThat(pipeline.refusalAfter("ALTER TABLE t_1 DROP PRIMARY KEY, ADD PRIMARY KEY (id, v)"))
                    .contains("has the key (id int, v varchar(9))");
            pipeline.rig.sql(
                    "ALTER TABLE t_2 DROP PRIMARY KEY, ADD PRIMARY KEY (id, v); INSERT t_2 VALUES (1, 'x', 'x')");
            pipeline.command("recopy", "@DB@.t_*").expect(0);
            pipeline.catchUp();
            assertThat(pipeline.rows("SELECT _shard, id, v FROM @DB@.t ORDER BY 1, 2, 3"))
                    .containsExactly("t_1,1,1", "t_1,2,2", "t_2,1,ten", "t_2,1,x");
        }
    }

    @Tag(Matrix.FULL)
    @EachSqlTarget
    void severalPipelinesFeedOneTable(Flavor target) {
        try (Shaped first = new Shaped(Rig.into(target), "--merge", "t=@DB@.t", "--shard-name", "eu");
                Shaped second = new Shaped(
                        Rig.of(Flavor.MARIADB, target),
                        "--merge",
                        "t=" + first.rig.database + ".t",
                        "--shard-name",
                        "eu")) {
            String table = "CREATE TABLE t (id INT PRIMARY KEY, v INT); INSERT t VALUES (1, 1)";
            first.after(table);
            assertThat(second.refusalAfter(table)).contains("the shard 'eu'", "--shard-name");
            second.use("--merge", "t=" + first.rig.database + ".t", "--shard-name", "us");
            second.catchUp();

            first.rig.start(first.options());
            second.after("ALTER TABLE t ADD w INT DEFAULT 2; TRUNCATE t; INSERT t (id) VALUES (3)");
            first.rig.sql("UPDATE t SET v = 5");
            first.command("verify").expect(0);
            assertThat(first.rows("SELECT _shard, id, v, w FROM @DB@.t ORDER BY 1"))
                    .containsExactly("eu,1,5,NULL", "us,3,NULL,2");

            second.rig.inTarget(first.rig.named("DROP TABLE @DB@.t"));
            second.command("recopy", "@DB@.t").expect(0);
            assertThat(second.catchUp()).contains("is asked to copy " + first.rig.database + ".t again");
            first.command("verify").expect(0);
        }
    }

    @Tag(Matrix.FULL)
    @EachSqlTarget
    void mergesTablesWithoutKeysAndWithCascades(Flavor target) {
        try (Shaped pipeline =
                new Shaped(Rig.into(target), "--merge", "t_*=@DB@.t", "--on-drop", "keep", "--writers", "2")) {
            pipeline.after("""
                CREATE TABLE p (id INT PRIMARY KEY); INSERT p VALUES (1), (2);
                CREATE TABLE t_1 (p INT, FOREIGN KEY (p) REFERENCES p (id) ON DELETE CASCADE); CREATE TABLE t_2 (p INT);
                INSERT t_1 VALUES (1), (1), (2), (2); INSERT t_2 VALUES (1), (2)""");
            pipeline.after(
                    "DELETE FROM p WHERE id = 1; DELETE FROM t_1 LIMIT 1; DROP TABLE t_2; CREATE TABLE t_2 (p INT); INSERT t_2 VALUES (3)");
            assertThat(pipeline.rows("SELECT _shard, p FROM @DB@.t"))
                    .map(row -> row.replaceAll("kept_\\d+", "kept"))
                    .containsExactlyInAnyOrder("t_1,2", "t_2,3", "t_2_kept,1", "t_2_kept,2");
        }
    }

    @Test
    void refusesWhatHasNoMeaning() {
        try (Shaped pipeline = new Shaped(Rig.into(Flavor.POSTGRES), "--merge", "t_*=@DB@.t", "--shard-name", "eu")) {
            assertThat(pipeline.refusalAfter(SHARDS)).contains("would both be the shard 'eu'");
            pipeline.use("--merge", "u_*=@DB@.t");
            assertThat(pipeline.command("check").expect(1)).contains("names nothing");
            pipeline.use(MERGE);
            assertThat(pipeline.command("check").expect(0)).contains(pipeline.rig.named("@DB@.t holds 2 shards"));
            assertThat(pipeline.command("cutover").expect(2)).contains("--merge");
        }
    }

    @Test
    void eventsTakeBackOneShardsRows() {
        try (Shaped pipeline = new Shaped(Rig.toJson(Flavor.MYSQL84), MERGE)) {
            Rig rig = pipeline.rig;
            rig.sql(SHARDS);
            rig.catchUp(pipeline.options());
            rig.sql("TRUNCATE t_2; ALTER TABLE t_1 MODIFY v TINYINT; INSERT t_2 VALUES (3, 3, 'c')");
            rig.catchUp(pipeline.options());

            List<JsonNode> held = new ArrayList<>();
            for (JsonNode event : rig.events()) {
                assertThat(event.at("/source/table").asText()).isEqualTo("t");
                if (event.get("op").asText().equals("t")) {
                    assertThat(held.removeIf(row -> row.get("_shard").equals(event.at("/before/_shard"))))
                            .isTrue();
                } else {
                    held.add(event.get("after"));
                }
            }
            assertThat(held)
                    .map(row -> row.get("_shard").asText().replace(rig.database, "") + row.get("id"))
                    .containsExactlyInAnyOrder(".t_11", ".t_12", ".t_23");
            assertThat(pipeline.command("run", "--format", "canal").expect(2)).contains("--format literatim");
        }
    }

    @Test
    void checkFindsAKeyThatHasNoRoomForTheShardInMySql() {
        try (Shaped pipeline = new Shaped(Rig.into(Flavor.MYSQL84), MERGE)) {
            pipeline.rig.sql("CREATE TABLE t_1 (id VARCHAR(578) PRIMARY KEY) CHARSET utf8mb4");
            assertThat(pipeline.command("check").expect(1)).contains("3,076 bytes");
        }
    }
}
