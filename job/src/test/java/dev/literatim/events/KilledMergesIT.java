package dev.literatim.events;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.literatim.Job;
import dev.literatim.Matrix;
import dev.literatim.Rig;
import dev.literatim.Servers;
import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Sql;
import dev.literatim.testbed.Wait;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Shards are written, emptied, dropped and copied again while the job is killed. */
@Tag(Matrix.FULL)
class KilledMergesIT {
    private static final List<String> SHARDS = List.of("t_0", "t_1", "t_2");
    private static final String FILL =
            "CREATE TABLE %1$s (id INT PRIMARY KEY, v VARCHAR(30)); INSERT %1$s SELECT n, UUID_SHORT() FROM "
                    + Sql.numbers(600);

    private static String step(Random random) {
        String statement =
                switch (random.nextInt(40)) {
                    case 0 -> "TRUNCATE %1$s";
                    case 1 -> "DROP TABLE %1$s; " + FILL;
                    case 2 -> FILL.formatted("spare") + "; RENAME TABLE %1$s TO old, spare TO %1$s; DROP TABLE old";
                    default ->
                        random.nextBoolean() ? "REPLACE %s VALUES (%d, UUID_SHORT())" : "DELETE FROM %s WHERE id = %d";
                };
        return statement.formatted(SHARDS.get(random.nextInt(SHARDS.size())), random.nextInt(600));
    }

    /** Returns the source's rows. */
    private static List<String> runUnderKills(Rig rig) {
        String[] options = {"--include", "@DB@.t_?", "--merge", "t_?=@DB@.t", "--shard-name", "eu/{table}"};
        Random random = new Random(Servers.SEED);
        SHARDS.forEach(shard -> rig.sql(FILL.formatted(shard)));
        for (int kill = 0; kill < 4; kill++) {
            Job job = rig.launch(options);
            job.awaitSaying("up to date");
            for (Instant end = Instant.now().plusMillis(2000 + random.nextInt(5000));
                    Instant.now().isBefore(end); ) {
                rig.sql(step(random));
                Wait.pause(Duration.ofMillis(40));
            }
            assertThat(job.process().isAlive()).as(job.said()).isTrue();
            rig.kill();
        }
        rig.catchUp(options);
        return SHARDS.stream()
                .flatMap(shard -> Kafka.rowsOf(rig, shard).stream())
                .toList();
    }

    @Test
    void aTopicGivesEveryShardsRows() {
        try (Rig rig = Kafka.rig()) {
            Kafka.create(rig.named("@DB@.t"), 3, Map.of());
            List<String> rows = runUnderKills(rig);
            Kafka.assertGives(Kafka.settled(rig.named("@DB@.t")), rows);
        }
    }

    @Test
    void filesHaveEachChangeOnce() {
        try (Rig rig = Rig.toJson(Flavor.MYSQL84)) {
            List<String> rows = runUnderKills(rig);
            Set<JsonNode> held = new HashSet<>();
            for (JsonNode event : rig.events()) {
                if (event.get("op").asText().equals("t")) {
                    held.removeIf(row -> row.get("_shard").equals(event.at("/before/_shard")));
                } else {
                    assertThat(!event.hasNonNull("before") || held.remove(event.get("before")))
                            .as(event.toString())
                            .isTrue();
                    assertThat(!event.hasNonNull("after") || held.add(event.get("after")))
                            .as(event.toString())
                            .isTrue();
                }
            }
            assertThat(held.stream().map(row -> row.get("v").asText()).sorted().toList())
                    .isEqualTo(rows.stream().sorted().toList());
        }
    }
}
