package dev.literatim.vitess;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.Job;
import dev.literatim.Matrix;
import dev.literatim.Rig;
import dev.literatim.Servers;
import dev.literatim.StrictConsumer;
import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Sql;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Mixes writes, changes of key, DDL, retries, reparents and kills, from a seed, while tables are being copied. */
@Tag(Matrix.FULL)
class VitessRandomIT {
    private static final List<String> TABLES = List.of("a", "b", "c");
    private static final int ROWS = 320;
    private static final int KILLS = 3;
    private static final int STEPS_BETWEEN_KILLS = 25;

    private final Random random = new Random(Servers.SEED);
    private int serial;

    @ParameterizedTest
    @CsvSource({"1, POSTGRES", "2, MYSQL84", "1,", "2,"})
    void theTargetEndsWithTheShardsRows(int shards, Flavor target) {
        try (Rig rig = target == null ? Rig.toJson(Flavor.MYSQL84) : Rig.into(target);
                StandInVitess vitess = StandInVitess.of(rig, shards)) {
            for (String table : TABLES) {
                vitess.everywhere(
                        StandInShard::prepare,
                        "CREATE TABLE %1$s (id INT PRIMARY KEY, v VARCHAR(40), e ENUM('x', 'y'), f FLOAT); INSERT INTO %1$s SELECT @N@ * 1000000 + n * 1000, '%1$s', 1 + n %% 2, n / 7 FROM %2$s"
                                .formatted(table, Sql.numbers(ROWS)));
            }
            AtomicInteger batches = new AtomicInteger();
            vitess.interrupts = table -> batches.incrementAndGet() % 4 == 0;
            for (int kill = 0; kill < KILLS; kill++) {
                long before = vitess.responses.get();
                Job job = rig.launch("--max-copy-rate", "600");
                job.await("it streams", () -> vitess.responses.get() > before);
                for (int step = 0; step < STEPS_BETWEEN_KILLS; step++) {
                    long sent = vitess.responses.get();
                    disturb(vitess);
                    job.await("it reads on", () -> vitess.responses.get() > sent);
                }
                rig.kill();
            }
            rig.catchUp();

            if (target == null) {
                vitess.interrupts = table -> false;
                assertThat(StrictConsumer.differences(rig)).isEmpty();
            } else {
                TABLES.forEach(table -> vitess.assertIsIn(rig, "SELECT id, v, e FROM " + table));
                rig.command("verify").expect(0);
            }
        }
    }

    private void disturb(StandInVitess vitess) {
        String table = TABLES.get(random.nextInt(TABLES.size()));
        int number = random.nextInt(vitess.serving.size());
        StandInShard shard = vitess.shard(number);
        int some = number * 1_000_000 + random.nextInt(ROWS) * 1000;
        int unused = number * 1_000_000 + random.nextInt(ROWS) * 1000 + ++serial;
        switch (random.nextInt(30)) {
            case 0 ->
                vitess.everywhere(StandInShard::ddl, "ALTER TABLE %s ADD c%d INT DEFAULT 4".formatted(table, serial));
            case 1 ->
                vitess.everywhere(StandInShard::change, "ALTER TABLE %s ADD c%d INT FIRST".formatted(table, serial));
            case 2 ->
                vitess.everywhere(
                        StandInShard::ddl, "ALTER TABLE %s MODIFY e ENUM('n%d', 'y', 'x')".formatted(table, serial));
            case 3 -> vitess.everywhere(StandInShard::ddl, "RENAME TABLE a TO old, b TO a, old TO b");
            case 4 -> shard.ddl("TRUNCATE TABLE c");
            case 5, 6, 7 -> vitess.reparents.incrementAndGet();
            default ->
                shard.change(
                        switch (random.nextInt(5)) {
                            case 0 ->
                                "DELETE FROM %s WHERE id DIV 1000 %% 40 = %d".formatted(table, random.nextInt(40));
                            case 1 ->
                                "INSERT INTO %s (id, v, e, f) VALUES (%d, 'new', 'y', 1 / 3)".formatted(table, unused);
                            case 2 ->
                                "UPDATE %s SET v = '%d', e = 'x', f = f / 3 WHERE id DIV 1000 %% 9 = %d"
                                        .formatted(table, serial, random.nextInt(9));
                            default ->
                                "UPDATE %s SET id = %d WHERE id >= %d ORDER BY id LIMIT 1"
                                        .formatted(table, unused, some);
                        });
        }
    }
}
