package dev.literatim;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.filter.Filters;
import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Sql;
import dev.literatim.testbed.Wait;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Writers, transactions, DDL, cascades and kills together. {@code bin/test --minutes N} makes it a long run. */
class RandomHistoryIT {
    private static final List<List<Flavor>> PAIRS = List.of(
            List.of(Flavor.MYSQL84, Flavor.POSTGRES),
            List.of(Flavor.MARIADB, Flavor.MYSQL84),
            List.of(Flavor.MYSQL57, Flavor.POSTGRES),
            List.of(Flavor.MYSQL9, Flavor.MARIADB),
            List.of(Flavor.MARIADB, Flavor.POSTGRES),
            List.of(Flavor.MYSQL80, Flavor.MYSQL84));
    private static final String TABLES = """
            CREATE TABLE team (id INT PRIMARY KEY, name VARCHAR(20) UNIQUE, size ENUM('s','l') NOT NULL DEFAULT 's');
            CREATE TABLE player (id INT PRIMARY KEY, team INT, score BIGINT NOT NULL DEFAULT 0, FOREIGN KEY (team) REFERENCES team (id) ON DELETE CASCADE ON UPDATE CASCADE);
            CREATE TABLE goal (player INT, minute INT, FOREIGN KEY (player) REFERENCES player (id) ON DELETE SET NULL ON UPDATE CASCADE);
            CREATE TABLE here (id INT PRIMARY KEY, n INT NOT NULL); CREATE TABLE there LIKE here; CREATE TABLE log (n INT, note VARCHAR(9));
            INSERT INTO team (id, name) SELECT n, n FROM %s; INSERT INTO player (id, team) SELECT n, 1 + n %% 300 FROM %s;
            INSERT INTO goal SELECT id, id %% 90 FROM player; INSERT INTO here SELECT id, 0 FROM player; INSERT INTO there SELECT id, 1 FROM player
            """.formatted(Sql.numbers(300), Sql.numbers(20_000));

    private final AtomicInteger columns = new AtomicInteger();

    @Test
    @Timeout(value = 7, unit = TimeUnit.DAYS)
    void theTargetEndsEqual() {
        rounds(new Filters(Map.of()));
    }

    @Test
    @Tag(Matrix.FULL)
    @Timeout(value = 7, unit = TimeUnit.DAYS)
    void theTargetEndsWithTheRowsThatPassTheirFilters() {
        rounds(new Filters(Map.of(
                "team", "size = 's' OR name LIKE 'n1%'",
                "player", "team < 200 AND score IN (0, 2, 3)",
                "goal", "player IS NULL OR NOT minute BETWEEN 2 AND 60",
                "*ere", "n <> 1",
                "log", "note = 'a' AND n < 4")));
    }

    /** The tables are shaped, so verify is the judge here. {@code RandomShapingIT} compares them for itself. */
    @ParameterizedTest
    @Tag(Matrix.FULL)
    @CsvSource(delimiter = '|', textBlock = """
        POSTGRES | --merge *ere=@DB@.places --merge log=@DB@.logs --merge goal=@DB@.goals --add-column *.region=constant:eu
        MYSQL84  | --soft-delete team,player,*ere --add-column player.changed=time
        POSTGRES | --history team,player,*ere --where player=team<200
        """)
    void theShapedTargetEndsEqual(Flavor target, String rules) {
        try (Rig rig = Rig.into(target)) {
            String[] options = rig.named(rules).split(" ");
            live(rig, new Random(Servers.SEED), options);
            rig.catchUp(options);
            assertThat(rig.command("verify", List.of(options)).expect(0)).contains("every value is equal");
        }
    }

    private void rounds(Filters filters) {
        long end = System.nanoTime()
                + Duration.ofMinutes(Long.getLong("literatim.minutes", 0)).toNanos();
        for (int round = 0; round < (Matrix.IS_FULL ? PAIRS.size() : 1) || System.nanoTime() < end; round++) {
            List<Flavor> pair = PAIRS.get(round % PAIRS.size());
            long seed = Servers.SEED * 1000 + round;
            try (Rig rig = Rig.of(pair.get(0), pair.get(1))) {
                long commits = live(rig, new Random(seed), filters.options());
                rig.catchUp(filters.options());
                filters.prune(rig);
                assertThat(rig.differences()).as("%s in round %d", pair, round).isEmpty();
                System.out.printf("Round %d, %s: equal after %d transactions and 4 kills%n", round, pair, commits);
            }
        }
    }

    @Test
    void verifyRaisesNoFalseAlarmInTheMiddleOfIt() {
        try (Rig rig = Rig.of(Flavor.MYSQL84, Flavor.POSTGRES)) {
            rig.sql(TABLES);
            rig.start().awaitEqual(rig);
            try (Writers writers = new Writers(rig, 3, Servers.SEED, this::work)) {
                while (writers.commits() < 2000) {
                    assertThat(rig.command("verify").expect(0)).contains("every value is equal");
                }
            }
        }
    }

    private long live(Rig rig, Random random, String... options) {
        rig.sql(TABLES);
        try (Writers writers = new Writers(rig, 3, random.nextLong(), this::work)) {
            for (int kill = 0; kill < 4; kill++) {
                Job job = rig.launch(options);
                Wait.pause(Duration.ofMillis(4000 + random.nextInt(8000)));
                assertThat(job.process().isAlive()).as(job.said()).isTrue();
                rig.kill();
                if (random.nextInt(3) == 0) {
                    rig.loseCheckpoints();
                }
            }
            return writers.commits();
        }
    }

    private String work(Random random) {
        if (random.nextInt(250) == 0) {
            return ddl(random);
        }
        String changes = Stream.generate(() -> change(random))
                .limit(1 + random.nextInt(5))
                .collect(joining("; "));
        return "SET binlog_row_image = " + (random.nextInt(40) == 0 ? "MINIMAL" : "FULL") + "; BEGIN; " + changes + "; "
                + RandomColumn.pick(
                        random,
                        "COMMIT",
                        "COMMIT",
                        "COMMIT",
                        "ROLLBACK",
                        "SAVEPOINT s; " + change(random) + "; ROLLBACK TO s; COMMIT");
    }

    private static String change(Random random) {
        int team = random.nextInt(400);
        int player = random.nextInt(22_000);
        return switch (random.nextInt(14)) {
            case 0 ->
                "INSERT IGNORE INTO team (id, name, size) VALUES (" + team + ", 'n" + random.nextInt(500) + "', 'l')";
            case 1 ->
                random.nextInt(10) == 0
                        ? "DELETE FROM team WHERE id = " + team
                        : "UPDATE team SET name = 'N" + random.nextInt(500) + "' WHERE id = " + team;
            case 2 -> "UPDATE team SET id = " + random.nextInt(400) + " WHERE id = " + team;
            case 3, 4 ->
                "REPLACE INTO player (id, team) SELECT " + player + ", id FROM team WHERE id >= " + team
                        + " ORDER BY id LIMIT 1";
            case 5 -> "UPDATE player SET id = " + random.nextInt(30_000) + ", score = score + 1 WHERE id = " + player;
            case 6 -> "INSERT INTO goal SELECT id, " + random.nextInt(3) + " FROM player WHERE id = " + player;
            case 7 -> "DELETE FROM goal WHERE player = " + player + " LIMIT 1";
            case 8 -> "UPDATE here SET n = n + 1 WHERE id BETWEEN " + player + " AND " + (player + random.nextInt(50));
            case 9 -> "REPLACE INTO there (id, n) VALUES (" + player + ", " + team + ")";
            case 10 -> "DELETE FROM here WHERE id = " + player;
            case 11, 12 ->
                "INSERT INTO log (n, note) VALUES (" + team % 5 + ", '" + RandomColumn.pick(random, "a", "A", "a ")
                        + "')";
            default -> "DELETE FROM log WHERE n = " + team % 5 + " LIMIT 2";
        };
    }

    private String ddl(Random random) {
        String column = "extra" + columns.incrementAndGet();
        return RandomColumn.pick(
                random,
                "RENAME TABLE here TO spare, there TO here, spare TO there",
                "ALTER TABLE log ADD " + column + " INT UNSIGNED DEFAULT 4000000000 FIRST",
                "ALTER TABLE player ADD " + column
                        + " VARCHAR(5) NOT NULL DEFAULT 'x' AFTER id; ALTER TABLE player DROP " + column,
                "ALTER TABLE team MODIFY size " + RandomColumn.pick(random, "ENUM('l','m','s')", "ENUM('s','l')")
                        + " NOT NULL DEFAULT 's'",
                "ALTER TABLE here MODIFY n " + RandomColumn.pick(random, "INT", "BIGINT") + " NOT NULL",
                "ALTER TABLE player MODIFY score " + RandomColumn.pick(random, "INT", "BIGINT") + " NOT NULL DEFAULT 0",
                "TRUNCATE log",
                "CREATE TABLE " + column + " LIKE here; INSERT INTO " + column + " SELECT * FROM here LIMIT 100");
    }
}
