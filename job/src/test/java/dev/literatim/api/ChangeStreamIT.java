package dev.literatim.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.literatim.Rig;
import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Sql;
import dev.literatim.testbed.Wait;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.api.common.state.CheckpointListener;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.CloseableIterator;
import org.apache.flink.util.Collector;
import org.junit.jupiter.api.Test;

class ChangeStreamIT {
    private static final AtomicInteger FAILURES = new AtomicInteger();

    private static StreamExecutionEnvironment flink() {
        return flink(new Configuration());
    }

    static StreamExecutionEnvironment flink(Configuration settings) {
        return StreamExecutionEnvironment.createLocalEnvironment(
                2,
                settings.set(org.apache.flink.configuration.PipelineOptions.GENERIC_TYPES, false)
                        .set(
                                RestartStrategyOptions.RESTART_STRATEGY_EXPONENTIAL_DELAY_MAX_BACKOFF,
                                Duration.ofSeconds(1))
                        .set(RestOptions.BIND_ADDRESS, "127.0.0.1")
                        .set(JobManagerOptions.BIND_HOST, "127.0.0.1")
                        .set(TaskManagerOptions.BIND_HOST, "127.0.0.1"));
    }

    private static List<Change> read(ChangeStream stream) throws Exception {
        return stream.untilCaughtUp()
                .addTo(flink())
                .keyBy(Change::table)
                .filter(change -> true)
                .executeAndCollect(100);
    }

    @Test
    void givesTheSameTypedValuesByTheCopyAndByTheLog() throws Exception {
        try (Rig rig = Rig.toJson(Flavor.MYSQL84)) {
            rig.sql(
                    "CREATE TABLE t (i TINYINT, u BIGINT UNSIGNED, d DECIMAL(6,2), f FLOAT, g DOUBLE, b BIT(9), y YEAR, e ENUM('a','b'), s SET('a','b','c'), x BINARY(2), day DATE,"
                            + " dt DATETIME(3), ts TIMESTAMP NULL, tm TIME(1), j JSON, l TEXT CHARSET latin1, n INT, zero DATE, PRIMARY KEY (u, i))");
            String before = rig.source.value("SELECT @@gtid_executed");
            rig.sql(
                    "SET time_zone = '+02:00', sql_mode = ''; INSERT INTO t VALUES (-1, 18446744073709551615, 1.5, 0.1, 1e300, 257, 2024, 'b', 'a,c', X'FF', '1582-10-10',"
                            + " '0001-01-01 02:03:04.5', '2024-06-01 12:00:00', '-838:00:00.5', '[1, null]', '€', NULL, '2024-00-00')");
            Change copied = read(ChangeStream.of(rig.sourceUrl)).get(0);
            rig.sql("UPDATE t SET n = 2; DELETE FROM t");
            List<Change> logged = read(ChangeStream.of(rig.sourceUrl).changesAfter(before));

            assertThat(copied.kind()).isEqualTo(Change.Kind.READ);
            assertThat(logged)
                    .extracting(Change::kind)
                    .containsExactly(Change.Kind.INSERT, Change.Kind.UPDATE, Change.Kind.DELETE);
            assertThat(logged.get(1).after().get("N", Long.class)).isEqualTo(2);
            assertThat(logged.get(1).gtid()).startsWith(rig.source.value("SELECT @@server_uuid"));
            for (Values row :
                    List.of(copied.after(), logged.get(0).after(), logged.get(1).before())) {
                assertThat(row.names().subList(0, 17).stream().map(row::get))
                        .containsExactly(
                                -1L,
                                new BigInteger("18446744073709551615"),
                                new BigDecimal("1.50"),
                                0.1f,
                                1e300,
                                BigInteger.valueOf(257),
                                2024L,
                                "b",
                                List.of("a", "c"),
                                new byte[] {-1, 0},
                                LocalDate.of(1582, 10, 10),
                                LocalDateTime.parse("0001-01-01T02:03:04.5"),
                                Instant.parse("2024-06-01T10:00:00Z"),
                                Duration.ofHours(-838).minusMillis(500),
                                "[1, null]",
                                "€",
                                null);
                assertThat(row.keyNames()).containsExactly("u", "i");
                assertThat(row.type("u")).isEqualTo("bigint unsigned");
                assertThat(row.get("zero", String.class)).isEqualTo("2024-00-00");
                assertThatThrownBy(() -> row.get("zero")).hasMessageContaining("not in the calendar");
                assertThatThrownBy(() -> row.get("u", Long.class)).hasMessageContaining("read as BigInteger");
                assertThatThrownBy(() -> row.get("nothing")).hasMessageContaining("It has i, u, d");
            }
        }
    }

    @Test
    void aRefusalNamesARemedyThatWorksWithoutTheCommands() throws Exception {
        try (Rig rig = Rig.toJson(Flavor.MYSQL84)) {
            rig.sql("CREATE TABLE t (id INT PRIMARY KEY)");
            String before = rig.source.value("SELECT @@gtid_executed");
            rig.sql("SET binlog_format = STATEMENT; INSERT INTO t VALUES (1)");

            assertThatThrownBy(() -> read(ChangeStream.of(rig.sourceUrl).changesAfter(before)))
                    .hasStackTraceContaining("Then start the job again without its state and without changesAfter.");

            assertThat(read(ChangeStream.of(rig.sourceUrl)))
                    .extracting(Change::kind)
                    .containsExactly(Change.Kind.READ);
        }
    }

    @Test
    void afterASwapEachNameHasTheRightRowsAndTheDocumentNullIsNotNull() throws Exception {
        try (Rig rig = Rig.toJson(Flavor.MYSQL84)) {
            rig.sql("CREATE TABLE a (id INT PRIMARY KEY, j JSON); CREATE TABLE b LIKE a");
            String before = rig.source.value("SELECT @@gtid_executed");
            rig.sql("INSERT INTO a VALUES (1, NULL), (2, 'null'); INSERT INTO b VALUES (3, 'null')");
            try (CloseableIterator<Change> changes = ChangeStream.of(rig.sourceUrl)
                    .changesAfter(before)
                    .addTo(flink().enableCheckpointing(50))
                    .executeAndCollect()) {
                List<String> held = new ArrayList<>();
                for (int rows = 0; rows < 6; ) {
                    Change change = changes.next();
                    if (change.kind() == Change.Kind.TRUNCATE) {
                        held.removeIf(row -> row.startsWith(change.table()));
                        continue;
                    }
                    held.add(change.table() + change.after().get("id") + " "
                            + Objects.requireNonNullElse(change.after().get("j"), "NULL"));
                    if (++rows == 3) {
                        assertThat(held).containsExactly("a1 NULL", "a2 null", "b3 null");
                        rig.sql("RENAME TABLE a TO c, b TO a");
                    }
                }
                assertThat(held).containsExactlyInAnyOrder("c1 NULL", "c2 null", "a3 null");
            }
        }
    }

    @Test
    void aCascadedRowIsAChangeOfItsOwnAndTheLastOfATransactionSaysSo() throws Exception {
        try (Rig rig = Rig.toJson(Flavor.MYSQL84)) {
            rig.sql(
                    "CREATE TABLE p (k CHAR(2) PRIMARY KEY); CREATE TABLE c (id INT PRIMARY KEY, k CHAR(2), FOREIGN KEY (k) REFERENCES p (k) ON DELETE CASCADE);"
                            + "INSERT INTO p VALUES ('e'); INSERT INTO c VALUES (1, 'É')");
            try (CloseableIterator<Change> changes = ChangeStream.of(rig.sourceUrl)
                    .addTo(flink().enableCheckpointing(50))
                    .executeAndCollect()) {
                assertThat(List.of(changes.next(), changes.next()))
                        .allMatch(change -> change.kind() == Change.Kind.READ && !change.last());

                rig.sql("DELETE FROM p");

                assertThat(List.of(changes.next(), changes.next()))
                        .map(change -> change.before() + " " + change.cascaded() + " " + change.last())
                        .containsExactly("{k=e} false false", "{id=1, k=É} true true");
            }
        }
    }

    /** Sums a table without a key in Flink's state, and fails shortly after each of some checkpoints. */
    private static final class Summing extends RichFlatMapFunction<Change, Long> implements CheckpointListener {
        private transient ValueState<Long> sum;
        private transient boolean seenRows;

        @Override
        public void open(OpenContext context) {
            sum = getRuntimeContext().getState(new ValueStateDescriptor<>("sum", Long.class));
        }

        @Override
        public void flatMap(Change change, Collector<Long> out) throws IOException {
            seenRows = true;
            long now = sum.value() == null || change.kind() == Change.Kind.TRUNCATE ? 0 : sum.value();
            sum.update(now
                    + (change.after() == null ? 0 : change.after().get("n", Long.class))
                    - (change.before() == null ? 0 : change.before().get("n", Long.class)));
            if (change.after() != null && change.after().get("n", Long.class) == 0) {
                out.collect(sum.value());
            }
        }

        @Override
        public void notifyCheckpointComplete(long checkpoint) {
            if (seenRows && FAILURES.getAndUpdate(left -> Math.max(0, left - 1)) > 0) {
                throw new IllegalStateException("staged");
            }
        }
    }

    @Test
    void stateStaysExactThroughFailuresInTheCopyAndInsideLargeTransactions() throws Exception {
        try (Rig rig = Rig.toJson(Flavor.MYSQL84)) {
            rig.sql("CREATE TABLE log (n INT, v TEXT); INSERT INTO log SELECT n, REPEAT('x', 500) FROM "
                    + Sql.numbers(80_000));
            StreamExecutionEnvironment flink = flink().enableCheckpointing(20);
            FAILURES.set(2);
            try (CloseableIterator<Long> sums = ChangeStream.of(rig.sourceUrl)
                    .addTo(flink)
                    .keyBy(Change::table)
                    .flatMap(new Summing())
                    .executeAndCollect()) {
                Wait.until("it has failed during the copy", () -> FAILURES.get() == 0);
                for (String changes : List.of("DO 0", "UPDATE log SET n = n + 1")) {
                    rig.sql(changes + "; INSERT INTO log VALUES (0, '')");
                    assertThat(sums.next())
                            .asString()
                            .isEqualTo(rig.source.value(rig.named("SELECT SUM(n) FROM @DB@.log")));
                    FAILURES.set(2);
                }
            }
        }
    }
}
