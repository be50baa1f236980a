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
}
