package dev.literatim.events;

import static dev.literatim.events.Kafka.assertGives;
import static dev.literatim.events.Kafka.assertInStep;
import static dev.literatim.events.Kafka.kinds;
import static dev.literatim.events.Kafka.rowsOf;
import static dev.literatim.events.Kafka.settled;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.Job;
import dev.literatim.Matrix;
import dev.literatim.Rig;
import dev.literatim.Writers;
import dev.literatim.testbed.Sql;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.api.common.functions.util.ListCollector;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.table.data.RowData;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whatever happens to a table, the last message of each key gives its rows. */
class KafkaRowsIT {
    private static String table(String name, int rows) {
        return "CREATE TABLE %s (id INT PRIMARY KEY, v VARCHAR(20)); INSERT INTO %1$s SELECT n, CONCAT('%1$s', n) FROM %s;"
                .formatted(name, Sql.numbers(rows));
    }

    private static String unlogged(String sql) {
        return "SET sql_log_bin = 0; " + sql + "; SET sql_log_bin = 1;";
    }

    @ParameterizedTest
    @ValueSource(strings = {"debezium", "maxwell", "canal"})
    @Tag(Matrix.FULL)
    void inEveryFormat(String format) {
        rowsThatGoGetDeletes(format);
    }

    @Test
    void inOurOwnFormat() {
        rowsThatGoGetDeletes("literatim");
    }

    private static void rowsThatGoGetDeletes(String format) {
        try (Rig rig = Kafka.rig()) {
            String[] options = {"--format", format, "--large-numbers", "string"};
            rig.sql(table("emptied", 100) + table("dropped", 9) + table("copied", 9) + table("blue", 9)
                    + table("green", 4) + table("wide", 9) + table("unkeyed", 9)
                    + "CREATE TABLE loose (v VARCHAR(20)); INSERT INTO loose VALUES ('a'), ('a'), ('b'), ('c');"
                    + "CREATE TABLE keyed (v VARCHAR(20)); INSERT INTO keyed VALUES ('a'), ('b'), ('c'), ('d')");
            rig.catchUp(options);
            rig.sql("DELETE FROM emptied WHERE id = 7; TRUNCATE emptied; INSERT INTO emptied SELECT n, 'new' FROM "
                    + Sql.numbers(5) + "; DROP TABLE dropped;"
                    + unlogged("DELETE FROM copied WHERE id > 5") + "ALTER TABLE copied MODIFY v VARCHAR(10);"
                    + "RENAME TABLE blue TO spare, green TO blue, spare TO teal;"
                    + "ALTER TABLE wide MODIFY id BIGINT; UPDATE wide SET v = 'later' WHERE id = 1; DELETE FROM wide WHERE id = 2;"
                    + "UPDATE loose SET v = 'e' WHERE v = 'b'; DELETE FROM loose WHERE v = 'c'; TRUNCATE loose; INSERT INTO loose VALUES ('a');"
                    + "ALTER TABLE unkeyed DROP PRIMARY KEY; ALTER TABLE keyed ADD PRIMARY KEY (v)");
            rig.catchUp(options);

            assertInStep(rig, "emptied", "copied", "blue", "teal", "wide", "loose", "keyed", "unkeyed");
            assertGives(settled(rig.named("@DB@.dropped")), List.of());
            assertGives(settled(rig.named("@DB@.green")), List.of());
            assertThat(settled(rig.named("@DB@.emptied")))
                    .filteredOn(message -> Kafka.kind(message).equals("d"))
                    .map(message -> Kafka.row(message).get("v").asText())
                    .hasSize(100)
                    .doesNotHaveDuplicates()
                    .contains("emptied100");
            assertThat(settled(rig.named("@DB@.copied")))
                    .as("a row that stays is never missing")
                    .filteredOn(message -> Kafka.kind(message).equals("d"))
                    .map(message -> Kafka.row(message).get("id").asInt())
                    .containsExactlyInAnyOrder(6, 7, 8, 9);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"debezium", "maxwell", "canal"})
    @Tag(Matrix.FULL)
    void flinksOwnReaderTakesBackEachRowOfATruncatedTable(String format) throws Exception {
        try (Rig rig = Kafka.rig()) {
            String[] options = {"--format", format, "--large-numbers", format.equals("debezium") ? "string" : "number"};
            rig.sql(
                    "CREATE TABLE t (id INT PRIMARY KEY, name TEXT, price DECIMAL(20,2)); INSERT INTO t VALUES (1, 'é\"', 123456789012345678.90), (2, NULL, 0);"
                            + "CREATE TABLE loose AS SELECT * FROM t");
            rig.catchUp(options);
            rig.sql("TRUNCATE t; TRUNCATE loose");
            rig.catchUp(options);

            DeserializationSchema<RowData> reader = FormatsIT.reader(format);
            reader.open(null);
            for (String table : List.of("@DB@.t", "@DB@.loose")) {
                List<RowData> rows = new ArrayList<>();
                for (ConsumerRecord<String, String> message : settled(rig.named(table))) {
                    reader.deserialize(
                            message.value() == null ? null : message.value().getBytes(UTF_8),
                            new ListCollector<>(rows));
                }
                assertThat(rows)
                        .map(Object::toString)
                        .containsExactlyInAnyOrder(
                                "+I(1,é\",123456789012345678.90)",
                                "-D(1,é\",123456789012345678.90)",
                                "+I(2,null,0.00)",
                                "-D(2,null,0.00)");
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"literatim", "debezium", "maxwell", "canal"})
    @Tag(Matrix.FULL)
    void noAlterLeavesARowUnderTwoKeys(String format) {
        List<String> cases = List.of(
                "INT|1|MODIFY k BIGINT",
                "INT UNSIGNED|1|MODIFY k BIGINT",
                "BIT(1)|1|MODIFY k BIT(2)",
                "BIT(8)|1|MODIFY k BIT(9)",
                "BIT(53)|1|MODIFY k BIT(54)",
                "DECIMAL(5,1)|1|MODIFY k DECIMAL(9,3)",
                "DATETIME(3)|'2024-01-01'|MODIFY k DATETIME(6)",
                "TIME|1|MODIFY k TIME(2)",
                "INT|1|MODIFY k VARCHAR(9)",
                "BINARY(2)|'a'|MODIFY k BINARY(3)",
                "CHAR(2) CHARSET latin1|'é'|MODIFY k VARCHAR(9) CHARSET utf8mb4",
                "ENUM('a','b')|'b'|MODIFY k ENUM('b','a','c')",
                "INT|1|RENAME COLUMN k TO Other",
                "INT|1|DROP PRIMARY KEY, ADD PRIMARY KEY (n, k)",
                "INT|1|ADD UNIQUE (n), DROP PRIMARY KEY");
        try (Rig rig = Kafka.rig()) {
            String[] options = {"--format", format, "--large-numbers", "string"};
            StringBuilder before = new StringBuilder(table("same", 1));
            StringBuilder after = new StringBuilder("ALTER TABLE same MODIFY v VARCHAR(30), ADD c INT;");
            String[] tables = new String[cases.size()];
            for (int i = 0; i < tables.length; i++) {
                String[] parts = cases.get(i).split("\\|", -1);
                tables[i] = "t" + i;
                before.append(
                        "CREATE TABLE %s (k %s PRIMARY KEY, n INT NOT NULL, v TEXT); INSERT INTO %1$s VALUES (%s, 5, 'old');"
                                .formatted(tables[i], parts[0], parts[1]));
                after.append("ALTER TABLE %s %s; UPDATE %1$s SET v = 'new';".formatted(tables[i], parts[2]));
            }
            rig.sql(before.toString());
            rig.catchUp(options);
            rig.sql(after.toString());

            assertThat(rig.catchUp(options)).doesNotContain(rig.named("@DB@.same again"));
            assertInStep(rig, tables);
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void noOptionLeavesARowUnderTwoKeysOrRepeatsWhatItHides() {
        try (Rig rig = Kafka.rig()) {
            String topic = rig.named("@DB@.t");
            rig.sql(
                    "CREATE TABLE t (ID BIGINT PRIMARY KEY, v TEXT, mail TEXT); INSERT INTO t SELECT n, n, 'private' FROM "
                            + Sql.numbers(20));
            List<String> maxwell = List.of("--format", "maxwell");
            for (List<String> options : List.of(
                    List.<String>of(), List.of("--large-numbers", "string"), List.of("--format", "canal"), maxwell)) {
                rig.catchUp(options.toArray(String[]::new));
                assertInStep(rig, "t");
            }
            long shown = settled(topic).stream()
                    .filter(message -> String.valueOf(message.value()).contains("private"))
                    .count();
            for (String key : List.of("one", "two")) {
                rig.catchUp("--format=maxwell", "--mask=t.id=hash", "--exclude-columns=t.mail", "--mask-key=" + key);
                assertInStep(rig, "t");
            }
            assertThat(settled(topic))
                    .filteredOn(message -> String.valueOf(message.value()).contains("private"))
                    .hasSize((int) shown);
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void rowsThatRetentionHasTakenFromTheTopicStillGetTheirDeletes() {
        try (Rig rig = Kafka.rig()) {
            rig.sql(table("emptied", 30) + table("copied", 30)
                    + "CREATE TABLE loose (v TEXT); INSERT INTO loose VALUES ('a')");
            rig.catchUp("--format", "maxwell");
            Map<String, List<ConsumerRecord<String, String>>> consumed = new HashMap<>();
            for (String table : List.of("emptied", "copied", "loose")) {
                consumed.put(table, settled(rig.named("@DB@." + table)));
                Kafka.expire(rig.named("@DB@." + table));
            }
            rig.sql("UPDATE emptied SET v = 'recent' WHERE id = 1; DELETE FROM emptied WHERE id = 2; TRUNCATE emptied;"
                    + unlogged("DELETE FROM copied WHERE id > 5") + "ALTER TABLE copied MODIFY v VARCHAR(10);"
                    + "TRUNCATE loose; INSERT INTO loose VALUES ('b')");
            assertThat(rig.catchUp("--format", "maxwell")).containsOnlyOnce("forget this table");

            consumed.forEach((table, messages) -> messages.addAll(settled(rig.named("@DB@." + table))));
            assertGives(consumed.get("emptied"), List.of());
            assertGives(consumed.get("copied"), rowsOf(rig, "copied"));
            assertThat(consumed.get("emptied"))
                    .filteredOn(message -> Kafka.kind(message).equals("d"))
                    .map(message -> Kafka.row(message).toString())
                    .hasSize(30)
                    .contains("{\"id\":1,\"v\":\"recent\"}", "{\"id\":3}");
            assertThat(consumed.get("loose"))
                    .map(message -> message.partition() + Kafka.kind(message))
                    .containsExactly("0c", "0t", "0c");
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void aCompactedTopicEndsWithJustTheTablesRows() {
        try (Rig rig = Kafka.rig()) {
            String topic = rig.named("@DB@.t");
            Map<String, String> eager =
                    Map.of("cleanup.policy", "compact", "segment.ms", "100", "min.cleanable.dirty.ratio", "0");
            List<String> compacted = List.of(topic, rig.named("literatim.@DB@.control"));
            compacted.forEach(name -> Kafka.create(name, 2, eager));
            rig.sql(table("t", 40));
            Job job = rig.start();
            job.awaitSaying("up to date");
            job.await("the first rows are compacted away", () -> {
                rig.sql("UPDATE t SET v = UUID_SHORT() WHERE id <= 10");
                return !kinds(Kafka.messages(topic), "{\"id\":1}").contains("r")
                        && Kafka.messages(compacted.get(1)).get(0).offset() < 5
                        && Kafka.messages(compacted.get(1)).stream()
                                .filter(message -> message.key().equals("head"))
                                .allMatch(message -> message.offset() > 20);
            });
            job.stop().expect(0);
            rig.sql("TRUNCATE t; INSERT INTO t VALUES (1, 'new')");
            rig.catchUp();

            assertInStep(rig, "t");
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void rowsThatWentWhileATableWasExcludedOrAnotherPipelinesGetDeletes() {
        try (Rig rig = Kafka.rig()) {
            rig.sql(table("t", 9) + table("other", 1));
            rig.catchUp();
            rig.sql("DELETE FROM t WHERE id > 6");
            rig.catchUp("--exclude", "t");
            rig.catchUp();
            assertInStep(rig, "t");

            Kafka.delete(rig.named("literatim.@DB@.control"));
            rig.sql("DELETE FROM t WHERE id > 3");
            assertThat(rig.refusal()).contains("did not write", "--overwrite");
            rig.catchUp("--overwrite");
            assertInStep(rig, "t", "other");
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void aPipelineWithoutACopyLeavesTheRowsThatItFinds() {
        try (Rig rig = Kafka.rig()) {
            rig.sql(table("t", 9));
            rig.catchUp();
            Kafka.delete(rig.named("literatim.@DB@.control"));
            rig.catchUp("--mode", "stream-only", "--overwrite");
            assertInStep(rig, "t");

            rig.sql("TRUNCATE t; INSERT INTO t VALUES (1, 'new')");
            rig.catchUp("--mode", "stream-only");
            assertInStep(rig, "t");
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void newCopiesThatAreKilledUnderWritesEndRight() {
        try (Rig rig = Kafka.rig()) {
            String topic = rig.named("@DB@.t");
            rig.sql(table("t", 20_000) + "CREATE TABLE loose AS SELECT id, v FROM t LIMIT 3000");
            rig.catchUp();
            try (Writers unused =
                    Kafka.writers(rig, 2, 21_000, "UPDATE loose SET v = UUID_SHORT() WHERE id = %d DIV 7")) {
                for (int round = 0; round < 3; round++) {
                    rig.sql(unlogged("DELETE FROM t WHERE id % 7 = " + round + "; DELETE FROM loose LIMIT 100"));
                    rig.command("recopy", "t", "loose").expect(0);
                    long before = Kafka.committedEnd(topic);
                    rig.launch("--max-copy-rate", "4000")
                            .await("some rows are in", () -> Kafka.committedEnd(topic) > before + 1000);
                    rig.kill();
                }
                rig.catchUp();
            }
            rig.catchUp();

            assertInStep(rig, "t", "loose");
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void eachKeyOfALargeTableGetsOneDeleteInASmallHeapAcrossKills() {
        int rows = 400_000;
        try (Rig rig = Kafka.rig()) {
            String topic = rig.named("@DB@.t");
            rig.sql(
                    "CREATE TABLE t (id VARCHAR(200) PRIMARY KEY, v INT); INSERT INTO t SELECT LPAD(n, 200, '-'), n FROM "
                            + Sql.numbers(rows) + ";" + table("a", 3) + table("z", 3));
            rig.catchUp("--schema-events");
            rig.sql("DROP TABLE a, t, z");
            rig.javaOptions = "-Xmx160m";
            for (int kill = 0; kill < 2; kill++) {
                long before = Kafka.committedEnd(topic);
                rig.launch("--schema-events")
                        .await("deletes are committed", () -> Kafka.committedEnd(topic) > before + 70_000);
                rig.kill();
            }
            assertThat(Kafka.committedEnd(topic))
                    .as("it was killed in the middle")
                    .isLessThan(3L * rows);
            Job last = rig.launch("--schema-events", "--until", "caught-up");
            last.end().expect(0);

            assertThat(settled(topic).stream()
                            .collect(Collectors.groupingBy(
                                    ConsumerRecord::key, Collectors.mapping(Kafka::kind, Collectors.joining(" "))))
                            .values()
                            .stream()
                            .collect(Collectors.groupingBy(history -> history, Collectors.counting())))
                    .isEqualTo(Map.of("r d tombstone", (long) rows));
            assertThat(settled(rig.named("literatim.@DB@.schema")))
                    .filteredOn(message -> message.value().contains("DROP"))
                    .map(ConsumerRecord::key)
                    .containsExactlyElementsOf(Stream.of("@DB@.a", "@DB@.t", "@DB@.z")
                            .map(rig::named)
                            .toList());
        }
    }
}
