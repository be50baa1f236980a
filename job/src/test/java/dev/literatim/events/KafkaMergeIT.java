package dev.literatim.events;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.literatim.Matrix;
import dev.literatim.Rig;
import dev.literatim.Servers;
import dev.literatim.Writers;
import dev.literatim.testbed.Sql;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KafkaMergeIT {
    @ParameterizedTest
    @ValueSource(strings = {"literatim", "maxwell", "connect"})
    void theDeletesOfATruncateOrANewCopyAreOnlyForItsShard(String format) {
        assumeTrue(Matrix.IS_FULL || format.equals("literatim"), "It runs under bin/test --full.");
        try (Rig rig = Kafka.rig()) {
            String topic = rig.named("@DB@.t");
            String[] options = {"--merge", "t_?=" + topic, "--format", format};
            rig.sql("""
                CREATE TABLE t_1 (id INT PRIMARY KEY, v VARCHAR(9)); CREATE TABLE t_2 LIKE t_1; CREATE TABLE t_3 LIKE t_1;
                INSERT t_1 VALUES (1, 'a'), (2, 'b'); INSERT t_2 VALUES (1, 'c'), (2, 'd'); INSERT t_3 VALUES (1, 'e')""");
            rig.catchUp(options);
            rig.command("check", List.of(options)).expect(0);
            Kafka.expire(topic);
            rig.sql(
                    "UPDATE t_3 SET v = 'f'; TRUNCATE t_1; INSERT t_1 VALUES (3, 'g'); SET sql_log_bin = 0; DELETE FROM t_2 WHERE id = 1");
            rig.command("recopy", List.of(options), "@DB@.t_2".replace("@DB@", rig.database))
                    .expect(0);
            rig.catchUp(options);

            Map<String, Boolean> present = new HashMap<>();
            Kafka.settled(topic).forEach(message -> present.put(shardAndId(message.key()), message.value() != null));
            assertThat(present)
                    .isEqualTo(Map.of(
                            "t_1 1", false, "t_1 2", false, "t_1 3", true, "t_2 1", false, "t_2 2", true, "t_3 1",
                            true));
        }
    }

    private static String shardAndId(String key) {
        return key.replaceFirst(".*_shard\":\"[^.]+\\.(t_.)\",\"[a-z.]*id\":(\\d+).*", "$1 $2");
    }

    @Test
    @Tag(Matrix.FULL)
    void copiesShardsUnderWritesAndFillsADeletedTopicAgain() {
        try (Rig rig = Kafka.rig()) {
            String topic = rig.named("@DB@.t");
            String[] options = {"--merge", "t_?=" + topic, "--max-copy-rate", "4000"};
            rig.sql(
                    "CREATE TABLE t_1 (id INT PRIMARY KEY, v VARCHAR(30)); CREATE TABLE t_2 LIKE t_1; INSERT t_1 SELECT n, n FROM %1$s; INSERT t_2 SELECT n, -n FROM %1$s"
                            .formatted(Sql.numbers(5000)));
            try (Writers unused = new Writers(
                    rig,
                    2,
                    Servers.SEED,
                    random -> (random.nextBoolean()
                                    ? "REPLACE t_%d VALUES (%d, UUID_SHORT())"
                                    : "DELETE FROM t_%d WHERE id = %d")
                            .formatted(1 + random.nextInt(2), random.nextInt(5000)))) {
                rig.catchUp(options);
            }
            rig.catchUp(options);
            List<String> rows = Stream.of("t_1", "t_2")
                    .flatMap(table -> Kafka.rowsOf(rig, table).stream())
                    .toList();
            Kafka.assertGives(Kafka.settled(topic), rows);

            Kafka.delete(topic);
            assertThat(rig.refusal(options)).contains("recopy " + topic);
            rig.command("recopy", List.of(options), topic).expect(0);
            rig.catchUp(options);
            assertThat(Kafka.held(Kafka.settled(topic))).containsExactlyInAnyOrderElementsOf(rows);
        }
    }

    private static final String TABLE = "CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(30));";

    private static String[] feeding(String topic, String shard) {
        return new String[] {"--merge", "t=" + topic, "--shard-name", shard};
    }

    @Test
    @Tag(Matrix.FULL)
    void severalPipelinesFeedOneTopic() {
        try (Rig eu = Kafka.rig();
                Rig us = Kafka.rig()) {
            String topic = eu.named("@DB@.t");
            eu.sql(TABLE + "INSERT t VALUES (1, 'a')");
            us.sql(TABLE + "INSERT t VALUES (1, 'b'), (2, 'c')");
            eu.catchUp(feeding(topic, "eu"));
            assertThat(us.command("check", "--merge", "t=" + topic).expect(1)).contains("--shard-name of its own");
            assertThat(us.command("check", List.of(feeding(topic, "eu"))).expect(1))
                    .contains("messages of the shard 'eu'");
            us.command("check", List.of(feeding(topic, "us"))).expect(0);
            us.catchUp(feeding(topic, "us"));
            eu.sql("TRUNCATE t; INSERT t VALUES (2, 'd')");
            eu.catchUp(feeding(topic, "eu"));
            Kafka.assertGives(Kafka.settled(topic), List.of("b", "c", "d"));
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void noPipelineDeletesTheRowsOfAnotherWithItsShardName() {
        try (Rig eu = Kafka.rig();
                Rig us = Kafka.rig();
                Rig late = Kafka.rig()) {
            String topic = eu.named("@DB@.t");
            String[] options = feeding(topic, "same");
            eu.sql(TABLE);
            us.sql(TABLE + "INSERT t VALUES (1, 'b')");
            late.sql(TABLE);
            eu.catchUp(options);
            us.catchUp(options);
            assertThat(late.refusal(options)).contains("messages of the shard 'same'");
            late.command("remove", "--yes").expect(0);
            late.catchUp(feeding(topic, "other"));
            eu.sql("TRUNCATE t");
            assertThat(eu.refusal(options)).contains("'" + us.database + "' also writes the shard 'same'");
            Kafka.assertGives(Kafka.settled(topic), List.of("b"));
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void overwriteReplacesTheRowsOfEachShardAndOfAnUnmergedTable() {
        try (Rig plain = Kafka.rig();
                Rig first = Kafka.rig();
                Rig second = Kafka.rig()) {
            String topic = plain.named("@DB@.t");
            String[] options = {"--merge", "t_?=" + topic, "--shard-name", "{table}", "--overwrite"};
            String shards =
                    "CREATE TABLE t_1 (id INT PRIMARY KEY, v INT); CREATE TABLE t_2 LIKE t_1; INSERT t_1 VALUES (%1$d, %1$d); INSERT t_2 VALUES (%1$d, -%1$d)";
            plain.sql(TABLE + "INSERT t VALUES (9, 'old')");
            plain.catchUp();
            first.sql(shards.formatted(1));
            first.catchUp(options);
            Kafka.assertGives(Kafka.settled(topic), List.of("1", "-1"));
            second.sql(shards.formatted(2));
            second.catchUp(options);
            Kafka.assertGives(Kafka.settled(topic), List.of("2", "-2"));
        }
    }
}
