package dev.literatim.shaping;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.Job;
import dev.literatim.Matrix;
import dev.literatim.Rig;
import dev.literatim.Servers;
import dev.literatim.Writers;
import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Sql;
import dev.literatim.testbed.Wait;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Writers, cascades, DDL that reaches one shard at a time, and kills, under each rule and under all of them. */
@Tag(Matrix.FULL)
class RandomShapingIT {
    private static final int SHARDS = 3;
    private static final int ROWS = 3000;
    private static final String SHARD =
            "(id INT PRIMARY KEY, v INT NOT NULL DEFAULT 0, u VARCHAR(20) UNIQUE, p INT, FOREIGN KEY (p) REFERENCES p (id) ON DELETE CASCADE ON UPDATE CASCADE)";

    /** A column or an index that is there already, or is not there. */
    private static final Set<Integer> UNFIT_DDL = Set.of(1054, 1060, 1061, 1072, 1091);

    @ParameterizedTest
    @CsvSource({
        "MYSQL84, POSTGRES, merge",
        "MARIADB, MYSQL84, merge",
        "MARIADB, POSTGRES, soft-delete",
        "MYSQL84, MYSQL84, soft-delete",
        "MYSQL84, POSTGRES, history",
        "MYSQL84, MARIADB, history",
        "MARIADB, POSTGRES, merge soft-delete history add-column",
        "MYSQL84, MYSQL84, merge soft-delete history add-column"
    })
    void theTargetEndsWithTheSourcesRows(Flavor source, Flavor target, String rules) {
        try (Shaped pipeline = new Shaped(Rig.of(source, target), optionsFor(rules))) {
            Rig rig = pipeline.rig;
            List<String> first = runUnderKills(pipeline, rules);
            for (int shard = 0; shard < SHARDS; shard++) {
                String table = rules.contains("merge")
                        ? "@DB@.t%s WHERE _shard = '@DB@.t_" + shard + "'"
                        : "@DB@.t_" + shard + "%s WHERE TRUE";
                List<String> expected = sourceRows(rig, "id, v, u, p", shard);
                String rows = "SELECT id, v, u, p FROM " + table;
                assertThat(rig.copy(rows.formatted("") + (rules.contains("soft") ? " AND _deleted_at IS NULL" : "")
                                + " ORDER BY id"))
                        .isEqualTo(expected);
                if (rules.contains("soft")) {
                    assertThat(new HashSet<>(rig.copy("SELECT id FROM " + table.formatted(""))).containsAll(first))
                            .as("no row is lost")
                            .isTrue();
                }
                if (rules.contains("history")) {
                    assertThat(rig.copy(rows.formatted("_history") + " AND _valid_to IS NULL ORDER BY id"))
                            .isEqualTo(expected);
                    assertThat(
                                    rig.copy(
                                            "SELECT id FROM (SELECT id, _valid_from, _valid_to, LEAD(_valid_from) OVER (PARTITION BY id ORDER BY _valid_from) AS later FROM "
                                                    + table.formatted("_history")
                                                    + ") versions WHERE _valid_to <= _valid_from OR later < _valid_to OR (later IS NOT NULL AND _valid_to IS NULL)"))
                            .as("versions that overlap")
                            .isEmpty();
                }
            }
        }
    }

    @ParameterizedTest
    @CsvSource({
        "ICEBERG, merge",
        "SEARCH, merge",
        "ICEBERG, soft-delete",
        "SEARCH, soft-delete",
        "ICEBERG, merge soft-delete history add-column",
        "SEARCH, merge soft-delete history add-column"
    })
    void soDoesALakeOrAnIndex(Keeper.Kind kind, String rules) {
        String[] options = Stream.concat(
                        Stream.of(optionsFor(rules)),
                        kind == Keeper.Kind.ICEBERG ? Stream.of("--commit-interval", "500ms") : Stream.empty())
                .toArray(String[]::new);
        try (Keeper target = Keeper.of(kind, options)) {
            Rig rig = target.rig();
            List<String> first = runUnderKills(target.pipeline(), rules);
            String table = rules.contains("merge") ? "t" : "t_0";
            for (int shard = 0; shard < (rules.contains("merge") ? SHARDS : 1); shard++) {
                List<List<String>> rows = rowsOf(target, table, Set.of(Sql.NULL, rig.database + ".t_" + shard));
                assertLiveRows(rows, rig, shard);
                if (rules.contains("soft")) {
                    assertThat(rows.stream()
                                    .map(row -> row.get(2))
                                    .collect(Collectors.toSet())
                                    .containsAll(first))
                            .as("no row is lost")
                            .isTrue();
                }
            }
        }
    }

    @ParameterizedTest
    @CsvSource({
        "ICEBERG, merge",
        "SEARCH, merge",
        "ICEBERG, merge soft-delete history",
        "SEARCH, merge soft-delete history"
    })
    void soDoTwoPipelinesIntoOne(Keeper.Kind kind, String rules) {
        String[] more = Stream.concat(
                        Stream.of(optionsFor(rules)).skip(2),
                        kind == Keeper.Kind.ICEBERG ? Stream.of("--commit-interval", "500ms") : Stream.empty())
                .toArray(String[]::new);
        try (Keeper eu = Keeper.of(kind);
                Keeper us = eu.beside(kind)) {
            eu.feeds(eu, "t_?", "eu/{table}", more);
            us.feeds(eu, "t_?", "us/{table}", more);
            CompletableFuture<?> other = CompletableFuture.runAsync(
                    () -> runUnderKills(us.pipeline(), "us " + rules), work -> new Thread(work).start());
            try {
                runUnderKills(eu.pipeline(), rules);
            } finally {
                other.join();
            }
            eu.pipeline().catchUp();
            us.pipeline().catchUp();
            for (Map.Entry<String, Keeper> region : Map.of("eu", eu, "us", us).entrySet()) {
                for (int shard = 0; shard < SHARDS; shard++) {
                    assertLiveRows(
                            rowsOf(eu, "t", Set.of(region.getKey() + "/t_" + shard)),
                            region.getValue().rig(),
                            shard);
                }
            }
        }
    }

    private static List<List<String>> rowsOf(Keeper target, String table, Set<String> shards) {
        return target.cells(table, "_shard", "_deleted_at", "id", "v", "u", "p").stream()
                .filter(row -> shards.contains(row.get(0)))
                .toList();
    }

    private static void assertLiveRows(List<List<String>> rows, Rig source, int shard) {
        assertThat(rows.stream()
                        .filter(row -> row.get(1).equals(Sql.NULL))
                        .map(row -> String.join(",", row.subList(2, row.size())))
                        .sorted()
                        .toList())
                .isEqualTo(sourceRows(source, "id, v, u, p", shard).stream()
                        .sorted()
                        .toList());
    }

    private static String[] optionsFor(String rules) {
        return Stream.of(rules.split(" "))
                .flatMap(rule -> Stream.of(
                        "--" + rule,
                        Map.of("merge", "t_?=@DB@.t", "add-column", "t_?.changed=time")
                                .getOrDefault(rule, "t_?")))
                .toArray(String[]::new);
    }

    /** Ends with a verification, and returns the ids that each shard began with. */
    private static List<String> runUnderKills(Shaped pipeline, String rules) {
        Random random = new Random(Servers.SEED + rules.hashCode());
        Rig rig = pipeline.rig;
        rig.sql("CREATE TABLE p (id INT PRIMARY KEY); INSERT p SELECT n FROM " + Sql.numbers(200));
        for (int shard = 0; shard < SHARDS; shard++) {
            rig.sql("CREATE TABLE t_%d %s; INSERT t_%1$d SELECT n, n, n, 1 + n %% 200 FROM %s"
                    .formatted(shard, SHARD, Sql.numbers(ROWS)));
        }
        List<String> first = sourceRows(rig, "id", 0);
        pipeline.catchUp();
        try (Writers unused = new Writers(rig, 2, random.nextLong(), RandomShapingIT::work, UNFIT_DDL)) {
            for (int kill = 0; kill < 3; kill++) {
                Job job = rig.launch(pipeline.options());
                Wait.pause(Duration.ofMillis(7000 + random.nextInt(6000)));
                assertThat(job.process().isAlive()).as(job.said()).isTrue();
                rig.kill();
            }
        }
        pipeline.catchUp();
        return first;
    }

    private static List<String> sourceRows(Rig rig, String columns, int shard) {
        return rig.source.rows(rig.named("SELECT " + columns + " FROM @DB@.t_" + shard + " ORDER BY id")).stream()
                .map(row -> String.join(",", row))
                .toList();
    }

    private static String work(Random random) {
        if (random.nextInt(300) == 0) {
            return ddl(random);
        }
        return "SET binlog_row_image = " + (random.nextInt(400) == 0 ? "MINIMAL" : "FULL") + "; "
                + Stream.generate(() -> change(random))
                        .limit(1 + random.nextInt(4))
                        .collect(Collectors.joining("; ", "BEGIN; ", "; COMMIT"));
    }

    private static String change(Random random) {
        String table = "t_" + random.nextInt(SHARDS);
        int id = random.nextInt(ROWS);
        int parent = random.nextInt(200);
        return switch (random.nextInt(9)) {
            case 0 -> "DELETE FROM %s WHERE id = %d".formatted(table, id);
            case 1 -> "UPDATE IGNORE %s SET id = %d WHERE id = %d".formatted(table, random.nextInt(ROWS), id);
            case 2 -> "UPDATE %s SET v = v + 1 WHERE id BETWEEN %d AND %d".formatted(table, id, id + 9);
            case 3 -> "UPDATE IGNORE %s SET u = '%d' WHERE id = %d".formatted(table, random.nextInt(ROWS), id);
            case 4 ->
                random.nextInt(10) == 0
                        ? "REPLACE p VALUES (" + parent + ")"
                        : "UPDATE IGNORE p SET id = %d WHERE id = %d".formatted(random.nextInt(220), parent);
            default ->
                "REPLACE %s (id, v, u, p) SELECT %d, %d, '%d', id FROM p WHERE id >= %3$d LIMIT 1"
                        .formatted(table, id, parent, random.nextInt(ROWS));
        };
    }

    private static String ddl(Random random) {
        String table = "t_" + random.nextInt(SHARDS);
        String column = "c" + random.nextInt(3);
        List<String> statements = List.of(
                "ALTER TABLE %s ADD %s INT NOT NULL DEFAULT %d FIRST".formatted(table, column, random.nextInt(9)),
                "ALTER TABLE %s ADD %s INT".formatted(table, column),
                "ALTER TABLE %s DROP %s".formatted(table, column),
                "ALTER TABLE %s CHANGE %s c%d INT".formatted(table, column, random.nextInt(3)),
                "ALTER TABLE %s MODIFY v %s NOT NULL DEFAULT 0"
                        .formatted(table, random.nextBoolean() ? "BIGINT" : "MEDIUMINT"),
                "ALTER TABLE %s MODIFY u VARCHAR(%d)".formatted(table, 10 + random.nextInt(30)),
                "ALTER TABLE %s ADD KEY k (%s)".formatted(table, column),
                "RENAME TABLE t_0 TO spare, t_1 TO t_0, spare TO t_1",
                "TRUNCATE " + table);
        return statements.get(random.nextInt(statements.size()));
    }
}
