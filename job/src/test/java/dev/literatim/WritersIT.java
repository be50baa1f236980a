package dev.literatim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Sql;
import dev.literatim.testbed.TcpProxy;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** {@code --writers}: several connections apply the log. */
class WritersIT {
    static final String TABLES = """
            CREATE TABLE log (n INT, v INT);
            CREATE TABLE seat (id INT PRIMARY KEY, place INT UNIQUE); INSERT INTO seat SELECT n * 1000, n FROM %1$s;
            CREATE TABLE word (w VARCHAR(9) PRIMARY KEY); INSERT INTO word VALUES ('aaaaa'), ('bbbbb');
            CREATE TABLE parent (id INT PRIMARY KEY); INSERT INTO parent SELECT n FROM %1$s;
            CREATE TABLE child (id INT PRIMARY KEY AUTO_INCREMENT, p INT, FOREIGN KEY (p) REFERENCES parent (id) ON DELETE CASCADE ON UPDATE CASCADE);
            """.formatted(Sql.numbers(20));

    static String change(Random random) {
        int id = 1 + random.nextInt(6000);
        int few = 1 + random.nextInt(19);
        return "BEGIN; INSERT INTO log VALUES (%d, 0);".formatted(few)
                + switch (random.nextInt(7)) {
                    case 0 -> "DELETE FROM log WHERE n = %d LIMIT 2".formatted(few);
                    case 1 ->
                        "DELETE FROM t WHERE id %% 500 = %1$d %% 500; INSERT INTO t VALUES (%1$d, 'again')"
                                .formatted(id);
                    case 2 -> "UPDATE t SET id = id + 7000 WHERE id = %d".formatted(id);
                    case 3 ->
                        "UPDATE seat SET place = NULL WHERE place = %1$d; UPDATE seat SET place = %1$d WHERE id = %2$d000"
                                .formatted(few, 1 + id % 20);
                    case 4 -> "UPDATE word SET w = IF(%d %% 2, UPPER(w), LOWER(w))".formatted(id);
                    case 5 ->
                        "DELETE FROM parent WHERE id = %1$d; INSERT INTO parent (id) VALUES (%1$d); INSERT INTO child (p) VALUES (%1$d), (%1$d + 1)"
                                .formatted(few);
                    default -> "UPDATE t SET v = RAND() WHERE id %% 100 = %d".formatted(few);
                }
                + "; COMMIT";
    }

    @EachSqlTarget
    @OnlyInFull("POSTGRES")
    void eachChangeArrivesOnceWhenKillsLeaveSomeWritersAhead(Flavor target) {
        try (Rig rig = Rig.into(target)) {
            rig.fill(6000);
            rig.sql(TABLES);
            rig.catchUp();
            TcpProxy proxy = rig.proxyToTarget();
            Random random = new Random(Servers.SEED);
            try (Writers unused = new Writers(rig, 2, Servers.SEED, WritersIT::change)) {
                for (int kill = 0; kill < 5; kill++) {
                    // The job dies just after one worker's commit, before the pipeline's position has moved.
                    AtomicInteger commits = new AtomicInteger(1 + random.nextInt(30));
                    Set<TcpProxy.Link> workers = ConcurrentHashMap.newKeySet();
                    proxy.intercept((request, link) -> {
                        if (request.contains("\"lanes\"") || request.contains("\\\"lanes\\\"")) {
                            workers.add(link);
                        } else if (workers.remove(link) && commits.decrementAndGet() == 0) {
                            link.loseAnswer(rig::kill);
                        }
                        return request;
                    });
                    Outcome outcome = rig.launch("--writers", Integer.toString(2 + kill % 3))
                            .end();
                    assertThat(outcome.status()).as(outcome.said()).isEqualTo(128 + 9);
                    assertThat(outcome.said()).doesNotContain("Trying again");
                    if (kill == 2) {
                        rig.loseCheckpoints();
                        rig.sql("ALTER TABLE parent ADD c INT NOT NULL DEFAULT 5");
                    }
                }
                proxy.intercept((request, link) -> request);
                rig.command("verify", "--writers", "3").expect(0);
            }
            rig.catchUpAndCompare();
        }
    }

    @EachSqlTarget
    void aKeyThatChangesWithoutItsRowKeepsItsTableToOneWriter(Flavor target) {
        try (Rig rig = Rig.into(target)) {
            rig.fill(3000);
            rig.catchUp();
            rig.sql(
                    "SET binlog_row_image = MINIMAL; UPDATE t SET v = 'a'; UPDATE t SET id = id + 5000 WHERE id % 3 = 0; UPDATE t SET v = id");
            rig.catchUpAndCompare("--writers", "4");
            assertThat(rig.copy("SELECT note FROM literatim.literatim_notes WHERE pipeline = '@DB@'"))
                    .contains("keptwhole");
        }
    }
}
