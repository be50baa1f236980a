package dev.literatim.shaping;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.EachSqlTarget;
import dev.literatim.Matrix;
import dev.literatim.Rig;
import dev.literatim.Servers;
import dev.literatim.schema.ShapedColumns;
import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Wait;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;

class HistoryIT {
    private static final String COLUMNS = "SELECT id, v FROM ";

    private static String now() {
        Wait.pause(Duration.ofMillis(5));
        String now = new String(ShapedColumns.cell(System.currentTimeMillis() * 1000), UTF_8);
        Wait.pause(Duration.ofMillis(5));
        return now;
    }

    private static String moment(Rig rig, String time) {
        return rig.target.flavor() == Flavor.POSTGRES
                ? "'" + time + "+00'"
                : "CONVERT_TZ('" + time + "', '+00:00', @@time_zone)";
    }

    private static List<String> asOf(Rig rig, String time) {
        return rig.copy(COLUMNS
                + "@DB@.t_history WHERE _valid_from <= %1$s AND (_valid_to IS NULL OR _valid_to > %1$s) ORDER BY id"
                        .formatted(moment(rig, time)));
    }

    static List<String> snapshot(Rig rig) {
        return rig.source.rows(rig.named(COLUMNS + "@DB@.t ORDER BY id")).stream()
                .map(row -> String.join(",", row))
                .toList();
    }

    @EachSqlTarget
    void readsAsTheTableDidAtEachMoment(Flavor target) {
        try (Shaped pipeline = new Shaped(Rig.of(Flavor.MYSQL84, target), "--history", "t")) {
            Rig rig = pipeline.rig;
            pipeline.after("""
                CREATE TABLE p (id INT PRIMARY KEY); INSERT p VALUES (1), (2), (3);
                CREATE TABLE t (id INT PRIMARY KEY, v INT, p INT, FOREIGN KEY (p) REFERENCES p (id) ON DELETE CASCADE); INSERT t VALUES (1, 1, 1), (2, 2, 2)""");
            Map<String, List<String>> snapshots = new TreeMap<>();
            Random random = new Random(Servers.SEED);
            for (int step = 0; step < 60; step++) {
                snapshots.put(now(), snapshot(rig));
                rig.sql(
                        step == 20
                                ? "REPLACE t (id, v, p) VALUES (1, 1, 1)"
                                : step == 21
                                        ? "TRUNCATE t"
                                        : step == 30
                                                ? "ALTER TABLE t ADD w INT DEFAULT 4, MODIFY v BIGINT"
                                                : transaction(random));
                if (step == 40) {
                    rig.catchUp(pipeline.options());
                }
            }
            pipeline.catchUp();
            snapshots.forEach(
                    (time, rows) -> assertThat(asOf(rig, time)).as(time).isEqualTo(rows));
            assertThat(rig.copy("SELECT id FROM @DB@.t_history WHERE _valid_to <= _valid_from"))
                    .isEmpty();
            assertThat(rig.copy("SELECT gap_to FROM @DB@.t_history_gaps"))
                    .as("only the time before the first copy")
                    .hasSize(1);
        }
    }

    static String transaction(Random random) {
        return Stream.generate(() -> switch (random.nextInt(6)) {
                    case 0 -> "DELETE FROM t WHERE id = " + random.nextInt(6);
                    case 1 ->
                        "UPDATE IGNORE t SET id = %d WHERE id = %d".formatted(random.nextInt(6), random.nextInt(6));
                    case 2 -> "UPDATE t SET v = v + 1";
                    case 3 -> "REPLACE p VALUES (" + (1 + random.nextInt(3)) + ")";
                    default ->
                        "REPLACE t (id, v, p) VALUES (%d, %d, %d)"
                                .formatted(random.nextInt(6), random.nextInt(99), 1 + random.nextInt(3));
                })
                .limit(1 + random.nextInt(4))
                .collect(Collectors.joining("; ", "BEGIN; ", "; COMMIT"));
    }

    @EachSqlTarget
    void recordsTheTimeThatItDoesNotKnowAsAGap(Flavor target) {
        try (Shaped pipeline =
                new Shaped(Rig.of(Flavor.MYSQL84, target), "--history", "t", "--mask", "t.mail=constant:x")) {
            Rig rig = pipeline.rig;
            pipeline.after("CREATE TABLE t (id INT PRIMARY KEY, v INT, mail TEXT); INSERT t VALUES (1, 1, 'secret')");
            String before = now();
            pipeline.after("UPDATE t SET v = 2, mail = 'secret too'");
            rig.sql("SET sql_log_bin = 0; UPDATE t SET v = 3");
            String unknown = now();
            pipeline.command("recopy", "@DB@.t").expect(0);
            pipeline.catchUp();

            assertThat(asOf(rig, before)).containsExactly("1,1");
            assertThat(asOf(rig, unknown)).isEmpty();
            assertThat(asOf(rig, now())).containsExactly("1,3");
            assertThat(rig.copy("SELECT DISTINCT mail FROM @DB@.t_history")).containsExactly("x");
            assertThat(
                            rig.copy(
                                    "SELECT b.v, a.v FROM @DB@.t_history_gaps g JOIN @DB@.t_history b ON b._valid_to = gap_from JOIN @DB@.t_history a ON a._valid_from = gap_to"))
                    .containsExactly("2,3");

            rig.inTarget("UPDATE @DB@.t_history SET v = 9 WHERE _valid_to IS NULL");
            assertThat(pipeline.command("verify").expect(1)).contains("history.v");
        }
    }

    @Tag(Matrix.FULL)
    @EachSqlTarget
    void goesWithEveryOtherRule(Flavor target) {
        try (Shaped pipeline = new Shaped(
                Rig.of(Flavor.MARIADB, target),
                "--merge",
                "t_*=@DB@.t",
                "--history",
                "t_*",
                "--soft-delete",
                "t_*",
                "--add-column",
                "t_*.at=time",
                "--writers",
                "2")) {
            pipeline.after(
                    "CREATE TABLE t_1 (id INT PRIMARY KEY, v INT, x INT); CREATE TABLE t_2 LIKE t_1; INSERT t_1 VALUES (1, 1, 0); INSERT t_2 VALUES (1, 2, 0)");
            pipeline.after(
                    "UPDATE t_1 SET v = 3; DELETE FROM t_1; INSERT t_1 VALUES (1, 4, 0); ALTER TABLE t_1 DROP x; DROP TABLE t_2");
            assertThat(
                            pipeline.rows(
                                    "SELECT _shard, v, x, CASE WHEN _valid_to IS NULL THEN 'open' END FROM @DB@.t_history ORDER BY _shard, _valid_from"))
                    .containsExactly("t_1,1,0,NULL", "t_1,3,0,NULL", "t_1,4,0,NULL", "t_1,4,NULL,open", "t_2,2,0,NULL");
            assertThat(pipeline.rows("SELECT _shard FROM @DB@.t WHERE _deleted_at IS NOT NULL"))
                    .containsExactly("t_2");
        }
    }

    @Tag(Matrix.FULL)
    @EachSqlTarget
    void aTransactionOfManyBatchesLeavesOneVersionOfEachRow(Flavor target) {
        try (Shaped pipeline = new Shaped(Rig.into(target), "--history", "t")) {
            pipeline.rig.fill(60_000);
            pipeline.catchUp();
            pipeline.after("BEGIN; UPDATE t SET v = CONCAT(v, 'a'); UPDATE t SET v = CONCAT(v, 'b'); COMMIT");
            assertThat(pipeline.rows("SELECT COUNT(*), COUNT(_valid_to) FROM @DB@.t_history"))
                    .containsExactly("120000,60000");

            pipeline.use();
            pipeline.catchUp();
            assertThat(pipeline.rows("SELECT COUNT(*), COUNT(_valid_to) FROM @DB@.t_history"))
                    .containsExactly("120000,120000");
            assertThat(pipeline.rows("SELECT COUNT(*), COUNT(gap_to) FROM @DB@.t_history_gaps"))
                    .containsExactly("2,1");
        }
    }

    @Tag(Matrix.FULL)
    @EachSqlTarget
    void whatSomeoneDropsOfAHistoryIsAGapOfEveryShard(Flavor target) {
        for (String dropped : List.of("t_history_gaps", "t_history")) {
            try (Shaped pipeline =
                    new Shaped(Rig.of(Flavor.MYSQL84, target), "--merge", "t_?=@DB@.t", "--history", "t_?")) {
                pipeline.after(
                        "CREATE TABLE t_1 (id INT PRIMARY KEY); CREATE TABLE t_2 LIKE t_1; CREATE TABLE t_3 LIKE t_1; INSERT t_1 VALUES (1); INSERT t_3 VALUES (3)");
                String known = now();
                pipeline.after("DROP TABLE t_3");
                pipeline.rig.inTarget("DROP TABLE @DB@." + dropped);
                pipeline.command("recopy", "@DB@.t").expect(0);
                pipeline.catchUp();
                assertThat(pipeline.rows(
                                "SELECT _shard FROM @DB@.t_history_gaps WHERE gap_from < '1971-01-01' AND gap_to >= "
                                        + moment(pipeline.rig, known) + " ORDER BY 1"))
                        .as(dropped)
                        .containsExactly("t_1", "t_2", "t_3");
            }
        }
    }

    @EachSqlTarget
    void checkLooksAtTheHistorysOwnTables(Flavor target) {
        try (Shaped pipeline = new Shaped(Rig.into(target), "--history", "*")) {
            String name = "n".repeat(52);
            pipeline.rig.sql("CREATE TABLE t (id INT PRIMARY KEY); CREATE TABLE " + name + " LIKE t");
            pipeline.rig.inTarget(
                    "CREATE SCHEMA @DB@",
                    "CREATE TABLE @DB@.t_history (id INT)",
                    "INSERT INTO @DB@.t_history VALUES (1)");
            if (target == Flavor.POSTGRES) {
                pipeline.rig.inTarget("GRANT ALL ON SCHEMA @DB@ TO copier", "GRANT ALL ON @DB@.t_history TO copier");
            }
            assertThat(pipeline.command("check").expect(1))
                    .contains(
                            "t_history has rows that this pipeline did not write",
                            name + "_history_gaps has a name of more than");
        }
    }
}
