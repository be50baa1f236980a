package dev.literatim.events;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.literatim.Job;
import dev.literatim.Matrix;
import dev.literatim.Rig;
import dev.literatim.testbed.Commands;
import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Sql;
import dev.literatim.testbed.Wait;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Kafka Connect's own JsonConverter reads every key and value of {@code --format connect}. */
class ConnectFormatIT {
    private static final String FORMAT = "--format=connect";

    private static List<JsonNode> lines(Rig rig) {
        return rig.lines().stream().map(ConnectConverter::read).toList();
    }

    private static String brief(JsonNode event) {
        return (event.path("op").asText("s") + " " + event.get("before") + " " + event.get("after")).replace("\"", "");
    }

    private static List<String> history(List<ConsumerRecord<String, String>> messages) {
        return messages.stream()
                .map(message -> (message.key() == null
                                ? ""
                                : ConnectConverter.read(message.key())
                                                .toString()
                                                .replace("\"", "") + " ")
                        + (message.value() == null ? "tombstone" : brief(ConnectConverter.read(message.value()))))
                .toList();
    }

    private static List<String> history(Rig rig, String table) {
        return history(Kafka.settled(rig.named("@DB@." + table)));
    }

    @Test
    void everyTypeIsReadAtItsEdgesByTheCopyAndTheLog() {
        try (Rig rig = Rig.toJson(Flavor.MYSQL84)) {
            rig.sql(ConnectEdges.TABLE + ConnectEdges.inserts(0));
            rig.catchUp(FORMAT);
            rig.sql(ConnectEdges.inserts(ConnectEdges.ROWS));
            rig.catchUp(FORMAT);

            List<JsonNode> events = lines(rig);
            assertThat(events)
                    .map(event -> event.get("after"))
                    .containsExactlyElementsOf(IntStream.range(0, 2 * ConnectEdges.ROWS)
                            .mapToObj(ConnectEdges::row)
                            .toList());
            assertThat(events.stream()
                            .map(event -> event.get("op").asText()
                                    + (event.get("last").asBoolean() ? "!" : "")))
                    .containsExactly("r", "r", "r", "r", "c", "c", "c", "c!");
        }
    }

    @Test
    void aTopicHasSchemasInAllThatIsSentToIt() {
        try (Rig rig = Kafka.rig()) {
            rig.sql("""
                    CREATE TABLE `9-t` (id INT PRIMARY KEY, `a b` DECIMAL(4,1) DEFAULT 7); INSERT INTO `9-t` VALUES (1, 1.5);
                    CREATE TABLE loose (d DECIMAL(4,1)); INSERT INTO loose VALUES (1.5), (1.5);
                    CREATE TABLE moved (id INT PRIMARY KEY); INSERT INTO moved VALUES (1);
                    """);
            rig.catchUp(FORMAT, "--schema-events");
            rig.sql(
                    "ALTER TABLE `9-t` MODIFY `a b` DECIMAL(6,3), ADD c INT NOT NULL DEFAULT 5; TRUNCATE loose; UPDATE moved SET id = 2");
            rig.catchUp(FORMAT, "--schema-events");
            rig.sql("UPDATE `9-t` SET `a b` = NULL; ALTER TABLE `9-t` ADD later INT; DROP TABLE `9-t`");
            rig.catchUp(FORMAT, "--schema-events");

            assertThat(history(rig, "9-t"))
                    .containsExactly(
                            "{id:1} r null {id:1,a b:1.5}",
                            "{id:1} u {id:1,a b:1.5} {id:1,a b:1.500,c:5}",
                            "{id:1} u {id:1,a b:1.500,c:5} {id:1,a b:null,c:5}",
                            "{id:1} d {id:1,a b:null,c:5} null",
                            "{id:1} tombstone");
            assertThat(Rig.json(Kafka.settled(rig.named("@DB@.9-t")).get(1).value())
                            .at("/schema")
                            .findValuesAsText("name"))
                    .contains(rig.named("@DB@._9_t.Envelope"))
                    .allMatch(name -> name.matches("[A-Za-z_]\\w*(\\.[A-Za-z_]\\w*)+"));
            assertThat(history(rig, "loose"))
                    .containsExactly("r null {d:1.5}", "r null {d:1.5}", "d {d:1.5} null", "d {d:1.5} null");
            assertThat(history(rig, "moved"))
                    .containsExactlyInAnyOrder(
                            "{id:1} r null {id:1}", "{id:1} d {id:1} null", "{id:1} tombstone", "{id:2} c null {id:2}");
            assertThat(Kafka.settled(rig.named("literatim.@DB@.schema")))
                    .filteredOn(message ->
                            ConnectConverter.read(message.key()).asText().endsWith(".9-t"))
                    .map(message -> ConnectConverter.read(message.value()).at("/tableChanges/0"))
                    .map(change -> change.get("type").asText()
                            + change.at("/table/columns").size())
                    .containsExactly("CREATE2", "ALTER3", "ALTER4", "DROP0");
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void aKeyWhoseBytesChangeStaysInItsPartition() {
        List<List<String>> cases = List.of(
                List.of("INT", "n", "BIGINT"),
                List.of("INT", "n * 10", "BIGINT UNSIGNED"),
                List.of("DECIMAL(5,1)", "n / 2", "DECIMAL(9,3)"),
                List.of("DATE", "DATE '2024-01-01' + INTERVAL n DAY", "DATETIME(3)"),
                List.of("FLOAT", "n / 10", "DOUBLE"),
                List.of("BIT(8)", "n", "BIT(16)"),
                List.of("TIMESTAMP", "FROM_UNIXTIME(1e9 + n)", "TIMESTAMP(3)"));
        try (Rig rig = Kafka.rig()) {
            for (int i = 0; i < cases.size(); i++) {
                rig.sql("CREATE TABLE t%d (k %s PRIMARY KEY, v INT) SELECT %s k, n v FROM %s"
                        .formatted(i, cases.get(i).get(0), cases.get(i).get(1), Sql.numbers(20)));
            }
            rig.sql(
                    "CREATE TABLE same (k VARCHAR(5), e ENUM('a'), PRIMARY KEY (k, e)); INSERT INTO same VALUES ('a', 'a')");
            rig.catchUp(FORMAT);
            for (int i = 0; i < cases.size(); i++) {
                rig.sql("ALTER TABLE t%d MODIFY k %s".formatted(i, cases.get(i).get(2)));
            }
            rig.sql("ALTER TABLE same MODIFY k VARCHAR(9), MODIFY e ENUM('a', 'b'); DELETE FROM same");
            rig.catchUp(FORMAT);

            for (int i = 0; i < cases.size(); i++) {
                Map<String, String> byRow = new HashMap<>();
                Map<String, String> byKey = new HashMap<>();
                for (ConsumerRecord<String, String> message : Kafka.settled(rig.named("@DB@.t" + i))) {
                    JsonNode event = message.value() == null ? null : ConnectConverter.read(message.value());
                    byKey.merge(
                            message.key(), event == null ? "-" : event.get("op").asText(), String::concat);
                    if (event != null) {
                        byRow.merge(
                                event.findValue("v").asText() + " in " + message.partition(),
                                event.get("op").asText(),
                                String::concat);
                    }
                }
                assertThat(byRow.values())
                        .as(cases.get(i).toString())
                        .hasSize(20)
                        .containsOnly("rdr");
                assertThat(byKey.values()).hasSize(40).containsOnly("rd-", "r");
            }
            assertThat(Kafka.settled(rig.named("@DB@.same")))
                    .hasSize(3)
                    .map(ConsumerRecord::key)
                    .containsOnly(Kafka.settled(rig.named("@DB@.same")).get(0).key());
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void anotherProducersTopicIsTakenOverOnlyIfItsRowsKeepTheirPartitions() {
        try (Rig rig = Kafka.rig()) {
            rig.sql("CREATE TABLE t (id INT PRIMARY KEY) SELECT n id FROM " + Sql.numbers(20));
            String topic = rig.named("@DB@.t");
            fillAsAnotherProducer(topic, 3);

            assertThat(rig.command("check", FORMAT, "--overwrite").toString()).contains("in other partitions");
            assertThat(rig.refusal(FORMAT, "--overwrite")).contains(topic, "in other partitions", "Delete the topic");
            assertThat(Kafka.settled(topic)).hasSize(20);

            Kafka.delete(topic);
            Wait.until("the topic is gone", () -> !Kafka.exists(topic));
            fillAsAnotherProducer(topic, 1);
            rig.catchUp(FORMAT, "--overwrite");

            assertThat(history(rig, "t"))
                    .hasSize(80)
                    .filteredOn(message -> message.startsWith("{id:7}"))
                    .containsExactly(
                            "{id:7} c null {id:7}", "{id:7} d {id:7} null", "{id:7} tombstone", "{id:7} r null {id:7}");
        }
    }

    /** Its schemas have no names, and Kafka's own partitioner places its keys. */
    private static void fillAsAnotherProducer(String topic, int partitions) {
        String row = "'type':'struct','fields':[{'type':'int32','field':'id'}]";
        String envelope =
                "'type':'struct','fields':[{%s,'optional':true,'field':'before'},{%<s,'field':'after'},{'type':'string','field':'op'}]"
                        .formatted(row);
        Kafka.create(topic, partitions, Map.of());
        try (KafkaProducer<String, String> producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", Kafka.SERVER.address()), new StringSerializer(), new StringSerializer())) {
            for (int id = 1; id <= 20; id++) {
                var unused = producer.send(new ProducerRecord<>(
                        topic,
                        "{'schema':{%s},'payload':{'id':%d}}".formatted(row, id).replace('\'', '"'),
                        "{'schema':{%s},'payload':{'before':null,'after':{'id':%d},'op':'c'}}"
                                .formatted(envelope, id)
                                .replace('\'', '"')));
            }
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void aDateOutsideTheCalendarStopsTheJobUntilDatesAreText() {
        try (Rig rig = Kafka.rig()) {
            rig.sql(
                    "CREATE TABLE t (id INT PRIMARY KEY, d DATE, at DATETIME(1), ts TIMESTAMP NULL); CREATE TABLE dateless (id INT PRIMARY KEY); INSERT INTO dateless VALUES (1); INSERT INTO t (id, d) VALUES (1, '1970-01-02')");
            rig.catchUp(FORMAT);
            rig.sql("SET sql_mode = 'ALLOW_INVALID_DATES'; UPDATE t SET d = '2019-02-31', at = 0, ts = 0");

            assertThat(rig.refusal(FORMAT)).contains(".t.d", "2019-02-31", "--dates-as-text");
            rig.catchUp(FORMAT, "--dates-as-text");

            assertThat(history(rig, "t"))
                    .containsExactly(
                            "{id:1} r null {id:1,d:1,at:null,ts:null}",
                            "{id:1} u {id:1,d:1,at:null,ts:null} {id:1,d:2019-02-31,at:0000-00-00T00:00:00.0,ts:0000-00-00T00:00:00Z}");
            assertThat(history(rig, "dateless")).hasSize(1);
            assertThat(rig.command("run", "--format=debezium", "--dates-as-text")
                            .expect(2))
                    .contains("only to --format connect");
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void aChangeOfFormatTakesEachRowBackAsItWasSent() {
        try (Rig rig = Kafka.rig()) {
            rig.sql(
                    "CREATE TABLE t (id BIGINT UNSIGNED PRIMARY KEY, d DECIMAL(4,1), mail TEXT); INSERT INTO t VALUES (1, 1.5, 'private')");
            rig.catchUp("--format=debezium");
            rig.catchUp(FORMAT);
            rig.catchUp(FORMAT, "--large-numbers=string", "--exclude-columns=t.mail");
            rig.catchUp("--exclude-columns=t.mail");

            Map<Boolean, List<ConsumerRecord<String, String>>> withSchemas = Kafka.settled(rig.named("@DB@.t")).stream()
                    .collect(Collectors.partitioningBy(message -> message.key().startsWith("{\"schema\"")));
            assertThat(withSchemas.get(false)).map(Kafka::kind).containsExactly("r", "d", "tombstone", "r");
            assertThat(history(requireNonNull(withSchemas.get(true))))
                    .containsExactly(
                            "{id:1} r null {id:1,d:1.5,mail:private}",
                            "{id:1} d {id:1} null",
                            "{id:1} tombstone",
                            "{id:1} r null {id:1,d:1.5}",
                            "{id:1} d {id:1,d:1.5} null",
                            "{id:1} tombstone");
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void rowsThatRetentionHasTakenGetDeletesThatCanBeRead() {
        try (Rig rig = Kafka.rig()) {
            rig.sql(
                    "CREATE TABLE t (id DECIMAL(4,1) PRIMARY KEY, v INT NOT NULL); INSERT INTO t VALUES (1.5, 1); CREATE TABLE loose SELECT v FROM t");
            rig.catchUp(FORMAT);
            Stream.of("@DB@.t", "@DB@.loose").map(rig::named).forEach(Kafka::expire);
            rig.sql("TRUNCATE t; TRUNCATE loose; INSERT INTO loose VALUES (2); TRUNCATE loose");
            rig.catchUp(FORMAT);

            assertThat(history(rig, "t")).containsExactly("{id:1.5} d {id:1.5} null", "{id:1.5} tombstone");
            assertThat(history(rig, "loose")).containsExactly("{} t null null", "c null {v:2}", "d {v:2} null");
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void standardOutputHasTheSchemaOfTheMappedTable() {
        try (Rig rig = Rig.toJson(Flavor.MYSQL84)) {
            rig.targetUrl = "-";
            rig.sql(
                    "CREATE TABLE t (id INT PRIMARY KEY, n INT, gone DATE, d DECIMAL(4,1)); INSERT INTO t VALUES (1, 5, NOW(), 1.5), (2, NULL, NULL, 2)");
            Job job = rig.launch(
                    FORMAT,
                    "--until=caught-up",
                    "--mask=t.n=constant:x",
                    "--exclude-columns=t.gone",
                    rig.named("--rename=@DB@.t.d=e"));
            job.end().expect(0);

            assertThat(Commands.read(job.standardOutput()).lines().map(ConnectConverter::read))
                    .map(ConnectFormatIT::brief)
                    .containsExactly("r null {id:1,n:x,e:1.5}", "r null {id:2,n:null,e:2.0}");
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void aPartialRowImageLeavesNoColumnToBeReadAsNull() {
        try (Rig rig = Rig.toJson(Flavor.MYSQL84)) {
            rig.source.with(List.of("binlog_row_image=MINIMAL"), () -> {
                rig.sql("CREATE TABLE t (id INT PRIMARY KEY, a INT, b INT DEFAULT 7); INSERT INTO t VALUES (1, 2, 3)");
                rig.catchUp(FORMAT);
                rig.sql(
                        "UPDATE t SET a = 4; DELETE FROM t; INSERT INTO t (id) VALUES (2); ALTER TABLE t RENAME COLUMN b TO c");
                rig.catchUp(FORMAT);
            });

            assertThat(lines(rig))
                    .map(ConnectFormatIT::brief)
                    .containsExactly(
                            "r null {id:1,a:2,b:3}",
                            "u {id:1,a:2,b:3} {id:1,a:4,b:3}",
                            "d {id:1,a:4,b:3} null",
                            "c null {id:2,a:null,b:7}",
                            "t null null",
                            "r null {id:2,a:null,c:7}");
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void changesThatWaitedForACopyHaveTheirSchemas() {
        try (Rig rig = Rig.toJson(Flavor.MYSQL84)) {
            rig.fill(3000);
            Job job = rig.start(FORMAT, "--max-copy-rate=1000");
            job.await("a change has waited for the copy", () -> {
                rig.sql("UPDATE t SET v = UUID_SHORT() WHERE id % 500 = 0; UPDATE t SET id = -id WHERE ABS(id) = 7");
                return !rig.events().isEmpty();
            });
            job.stop().expect(0);
            rig.catchUp(FORMAT);

            Map<String, String> held = new HashMap<>();
            for (JsonNode event : lines(rig)) {
                assertThat(held.remove(event.at("/before/id").asText()))
                        .isEqualTo(event.at("/before/v").textValue());
                if (event.hasNonNull("after")) {
                    held.put(
                            event.at("/after/id").asText(), event.at("/after/v").asText());
                }
            }
            assertThat(held.values()).containsExactlyInAnyOrderElementsOf(Kafka.rowsOf(rig, "t"));
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            MYSQL9|VECTOR(2)|STRING_TO_VECTOR('[1.5,-2]')|[1.5,-2.0]
            MARIADB|UUID|CAST('123e4567-e89b-12d3-a456-426655440000' AS UUID)|123e4567-e89b-12d3-a456-426655440000
            MARIADB|INET6|CAST('::1' AS INET6)|::1
            """)
    @Tag(Matrix.FULL)
    void theOtherServersTypesAreRead(Flavor source, String type, String value, String read) {
        try (Rig rig = Rig.toJson(source)) {
            rig.sql("CREATE TABLE t (v %s); INSERT INTO t VALUES (%s)".formatted(type, value));
            rig.catchUp(FORMAT);

            assertThat(lines(rig)).map(ConnectFormatIT::brief).containsExactly("r null {v:" + read + "}");
        }
    }
}
