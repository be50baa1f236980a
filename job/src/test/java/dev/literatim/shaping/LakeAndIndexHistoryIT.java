package dev.literatim.shaping;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.Job;
import dev.literatim.Matrix;
import dev.literatim.Rig;
import dev.literatim.Servers;
import dev.literatim.testbed.Sql;
import dev.literatim.testbed.Wait;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** {@link HistoryIT} for the targets that have no SQL. */
class LakeAndIndexHistoryIT {
    private static final String TABLES = """
            CREATE TABLE p (id INT PRIMARY KEY); INSERT p VALUES (1), (2), (3);
            CREATE TABLE t (id INT PRIMARY KEY, v INT, p INT, FOREIGN KEY (p) REFERENCES p (id) ON DELETE CASCADE); INSERT t VALUES (1, 1, 1), (2, 2, 2)""";

    private static Instant now() {
        Wait.pause(Duration.ofMillis(5));
        Instant now = Instant.now();
        Wait.pause(Duration.ofMillis(5));
        return now;
    }

    private static Instant time(String cell) {
        return cell.equals(Sql.NULL) ? Instant.MAX : OffsetDateTime.parse(cell).toInstant();
    }

    /** Takes rows that end with the times from and to which they held. */
    private static List<String> asOf(List<List<String>> rows, Instant time) {
        return rows.stream()
                .filter(row -> !time(row.get(row.size() - 2)).isAfter(time)
                        && time(row.get(row.size() - 1)).isAfter(time))
                .map(row -> String.join(",", row.subList(0, row.size() - 2)))
                .sorted()
                .toList();
    }

    private static List<List<String>> versions(Keeper target) {
        return target.cells("t_history", "id", "v", "_valid_from", "_valid_to");
    }

    private static void assertReadsAs(Keeper target, Map<Instant, List<String>> snapshots) {
        List<List<String>> versions = versions(target);
        snapshots.forEach((time, rows) ->
                assertThat(asOf(versions, time)).as(time.toString()).isEqualTo(rows));
        assertThat(versions).allMatch(version -> time(version.get(2)).isBefore(time(version.get(3))));
        assertThat(target.rows("t_history_gaps", "gap_to"))
                .as("only the time before the first copy")
                .containsExactly("ended");
    }

    @ParameterizedTest
    @EnumSource(names = {"ICEBERG", "SEARCH"})
    void readsAsTheTableDidAtEachMomentOutsideItsGaps(Keeper.Kind kind) {
        try (Keeper target = Keeper.of(kind, "--history", "t")) {
            Shaped pipeline = target.pipeline();
            Rig rig = target.rig();
            pipeline.after(TABLES);
            Map<Instant, List<String>> snapshots = new TreeMap<>();
            Random random = new Random(Servers.SEED);
            for (int step = 0; step < 60; step++) {
                snapshots.put(now(), HistoryIT.snapshot(rig));
                rig.sql(Map.of(
                                20,
                                "REPLACE t (id, v, p) VALUES (1, 1, 1)",
                                21,
                                "TRUNCATE t",
                                30,
                                "ALTER TABLE t ADD w INT" + (kind == Keeper.Kind.ICEBERG ? ", MODIFY v BIGINT" : ""))
                        .getOrDefault(step, HistoryIT.transaction(random)));
            }
            pipeline.after("DELETE FROM t; INSERT t (id, v) VALUES (1, 2)");
            assertReadsAs(target, snapshots);

            Instant before = now();
            rig.sql("UPDATE t SET w = 1; SET sql_log_bin = 0; UPDATE t SET v = 3");
            Instant unknown = now();
            assertThat(pipeline.command("verify").expect(1)).contains("history.v");
            pipeline.command("recopy", "@DB@.t").expect(0);
            pipeline.catchUp();
            assertThat(asOf(versions(target), before)).containsExactly("1,2");
            assertThat(asOf(versions(target), unknown)).isEmpty();
            assertThat(asOf(target.cells("t_history_gaps", "gap_from", "gap_to"), unknown))
                    .hasSize(1);
            assertThat(asOf(target.cells("t_history_gaps", "gap_from", "gap_to"), before))
                    .isEmpty();
            assertThat(asOf(versions(target), now())).containsExactly("1,3");
        }
    }

    @Tag(Matrix.FULL)
    @ParameterizedTest
    @EnumSource(names = {"ICEBERG", "SEARCH"})
    void killsLeaveEveryMomentAsItWas(Keeper.Kind kind) {
        String[] options = kind == Keeper.Kind.ICEBERG
                ? new String[] {"--history", "t", "--commit-interval", "200ms"}
                : new String[] {"--history", "t"};
        try (Keeper target = Keeper.of(kind, options)) {
            Rig rig = target.rig();
            target.pipeline().after(TABLES);
            Map<Instant, List<String>> snapshots = new TreeMap<>();
            Random random = new Random(Servers.SEED);
            for (int kill = 0; kill < 6; kill++) {
                Job job = rig.launch(target.pipeline().options());
                for (Instant end = Instant.now().plusMillis(6000 + random.nextInt(6000));
                        Instant.now().isBefore(end); ) {
                    rig.sql(HistoryIT.transaction(random));
                    snapshots.put(now(), HistoryIT.snapshot(rig));
                }
                assertThat(job.process().isAlive()).as(job.said()).isTrue();
                rig.kill();
            }
            target.pipeline().catchUp();
            assertReadsAs(target, snapshots);
        }
    }

    @Tag(Matrix.FULL)
    @ParameterizedTest
    @EnumSource(names = {"ICEBERG", "SEARCH"})
    void goesWithEveryOtherRule(Keeper.Kind kind) {
        try (Keeper target = Keeper.of(
                kind,
                "--merge",
                "t_*=@DB@.t",
                "--history",
                "t_*",
                "--soft-delete",
                "t_*",
                "--add-column",
                "t_*.at=time",
                "--where",
                "t_*=v < 100")) {
            target.pipeline()
                    .after(
                            "CREATE TABLE t_1 (id INT PRIMARY KEY, v INT, x INT); CREATE TABLE t_2 LIKE t_1; INSERT t_1 VALUES (1, 1, 0), (2, 100, 0); INSERT t_2 VALUES (1, 2, 0)");
            target.pipeline()
                    .after(
                            "UPDATE t_1 SET v = v + 2; DELETE FROM t_1; INSERT t_1 VALUES (1, 4, 0); ALTER TABLE t_1 DROP x; DROP TABLE t_2");
            assertThat(target.rows("t_history", "_shard", "v", "x", "_valid_to"))
                    .containsExactly("t_1 1 0 ended", "t_1 3 0 ended", "t_1 4 - -", "t_1 4 0 ended", "t_2 2 0 ended");
            assertThat(target.rows("t", "_shard", "_deleted_at")).containsExactly("t_1 -", "t_2 ended");
        }
    }
}
