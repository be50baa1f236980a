package dev.literatim.api;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.Rig;
import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Sql;
import dev.literatim.testbed.Wait;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ResumedCopyIT {
    private static final int ROWS = 30_000;
    private static final Queue<Change> SEEN = new ConcurrentLinkedQueue<>();
    private static final AtomicBoolean MISTAKEN = new AtomicBoolean();

    private static JobClient start(ChangeStream stream, boolean plain, int parallelism, Configuration settings)
            throws Exception {
        StreamExecutionEnvironment flink =
                ChangeStreamIT.flink(settings).setParallelism(parallelism).enableCheckpointing(100);
        stream.parallelism(parallelism);
        (plain
                        ? flink.fromSource(stream.source(), WatermarkStrategy.noWatermarks(), "Changes")
                                .uid("changes")
                        : stream.addTo(flink))
                .keyBy(Change::table)
                .filter(change -> MISTAKEN.getAndSet(false) ? change.after().get("nothing") == null : SEEN.add(change));
        return flink.executeAsync();
    }

    @ParameterizedTest(name = "as a plain source: {0}")
    @ValueSource(booleans = {false, true})
    void aCopyGoesOnInMidTableAtAnotherParallelismWithItsCascadesAndHeldChanges(boolean plain) throws Exception {
        try (Rig rig = Rig.toJson(Flavor.MYSQL84)) {
            rig.sql("CREATE TABLE p (id INT PRIMARY KEY); INSERT INTO p VALUES (0), (1), (2);"
                    + "CREATE TABLE c (id INT PRIMARY KEY, p INT, v TEXT, FOREIGN KEY (p) REFERENCES p (id) ON DELETE CASCADE);"
                    + "INSERT INTO c SELECT -1 - id, id, '' FROM p; CREATE TABLE t (id INT PRIMARY KEY, v TEXT);"
                    + "INSERT INTO t SELECT n, REPEAT('x', 300) FROM " + Sql.numbers(ROWS));
            Configuration stored = new Configuration()
                    .set(
                            CheckpointingOptions.CHECKPOINTS_DIRECTORY,
                            rig.folder.toUri().toString());
            SEEN.clear();
            JobClient first = start(ChangeStream.of(rig.sourceUrl).exclude("p").maxCopyRate(2000), plain, 2, stored);
            await(first, "the copy has begun", () -> SEEN.size() > 3);
            rig.sql("UPDATE t SET v = 'changed' WHERE id % 1000 = 1");
            int before = SEEN.size();
            await(first, "the copy has gone on", () -> SEEN.size() > before);
            String savepoint = first.stopWithSavepoint(
                            false, rig.folder.toUri().toString(), SavepointFormatType.CANONICAL)
                    .get();
            assertThat(SEEN.size()).isLessThan(ROWS);

            JobClient second = start(
                    ChangeStream.of(rig.sourceUrl).exclude("p"),
                    plain,
                    3,
                    stored.set(StateRecoveryOptions.SAVEPOINT_PATH, savepoint));
            try {
                await(
                        second,
                        "the copy has ended",
                        () -> held().size() == ROWS + 3
                                && held().values().stream()
                                                .filter("changed"::equals)
                                                .count()
                                        == ROWS / 1000);
                rig.sql("DELETE FROM p WHERE id > 0");
                await(second, "the cascade has arrived", () -> held().size() == ROWS + 1);
                assertThat(SEEN).noneMatch(change -> change.kind() == Change.Kind.TRUNCATE);
            } finally {
                second.cancel().get();
            }
        }
    }

    private static Map<Object, Object> held() {
        Map<Object, Object> rows = new HashMap<>();
        for (Change change : SEEN) {
            if (change.before() != null) {
                assertThat(rows.remove(change.before().get("id")))
                        .isEqualTo(change.before().get("v"));
            }
            if (change.after() != null) {
                assertThat(rows.put(change.after().get("id"), change.after().get("v")))
                        .isNull();
            }
        }
        return rows;
    }

    @Test
    void aWrongCallInTheUsersCodeLetsTheJobRestart() throws Exception {
        try (Rig rig = Rig.toJson(Flavor.MYSQL84)) {
            rig.sql(
                    "CREATE TABLE t (id INT PRIMARY KEY, v TEXT CHARSET latin1, secret INT); INSERT INTO t VALUES (1, X'C3A9', 2)");
            SEEN.clear();
            MISTAKEN.set(true);
            start(
                            ChangeStream.of(rig.sourceUrl)
                                    .copyOnly()
                                    .encoding("t.v=utf8")
                                    .excludeColumns("t.secret"),
                            false,
                            1,
                            new Configuration())
                    .getJobExecutionResult()
                    .get();
            assertThat(MISTAKEN).isFalse();
            assertThat(SEEN)
                    .filteredOn(change -> change.after() != null)
                    .map(change -> change.after().toString())
                    .containsExactly("{id=1, v=é}");
        }
    }

    private static void await(JobClient job, String what, BooleanSupplier condition) {
        Wait.until(what, () -> job.getJobExecutionResult().getNow(null) != null || condition.getAsBoolean());
    }
}
