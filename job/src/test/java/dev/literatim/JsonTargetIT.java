package dev.literatim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.testbed.Commands;
import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Sql;
import dev.literatim.testbed.Wait;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class JsonTargetIT {
    @Test
    void spellsEachTypeAsDocumented() {
        try (Rig rig = Rig.toJson(Flavor.MYSQL84)) {
            rig.sql("""
                    SET time_zone = '+02:00', sql_mode = '';
                    CREATE TABLE t (u BIGINT UNSIGNED PRIMARY KEY, d DECIMAL(30,10), f FLOAT, b BIT(10), y YEAR, e ENUM('a','b'), s SET('a','b','c'), x VARBINARY(3),
                      day DATE, dt DATETIME(3), ts TIMESTAMP NULL, tm TIME(1), j JSON, l TEXT CHARSET latin1);
                    INSERT INTO t VALUES (18446744073709551615, 12345678901234567890.5, 0.1, b'1000000001', 0, 'b', 'a,c', X'00FF',
                      '0000-00-00', '0001-01-01 02:03:04.5', '2024-06-01 12:00:00', '-838:00:00.5', '{"k": [1, null]}', '€"')""");
            Job job = rig.start("--until", "caught-up");
            job.end().expect(0);
            assertThat(Commands.read(rig.output().resolve(rig.database + "-000000000001.jsonl")))
                    .startsWith("""
                    {"op":"r","before":null,"after":{"u":18446744073709551615,"d":12345678901234567890.5000000000,"f":0.1,"b":513,"y":0,"e":"b","s":"a,c","x":"AP8=",\
                    "day":"0000-00-00","dt":"0001-01-01T02:03:04.500","ts":"2024-06-01T10:00:00Z","tm":"-838:00:00.5","j":{"k": [1, null]},"l":"€\\""},"source":{"db":"%s","table":"t\"""".formatted(rig.database));
            rig.sql("DELETE FROM t");
            rig.catchUp("--large-numbers", "string");
            assertThat(rig.events().get(1).path("before").toString())
                    .startsWith(
                            "{\"u\":\"18446744073709551615\",\"d\":\"12345678901234567890.5000000000\",\"f\":0.1,\"b\":513");
        }
    }

    @Test
    void aRenamedTableIsForgottenAndCopiedUnderItsNewName() {
        try (Rig rig = Rig.toJson(Flavor.MYSQL84)) {
            rig.fill(1);
            rig.catchUp();
            rig.sql("RENAME TABLE t TO u");
            rig.catchUp();

            assertThat(rig.events())
                    .map(event -> event.path("op").asText() + " "
                            + event.at("/source/table").asText())
                    .containsExactly("r t", "t t", "t u", "r u");
        }
    }

    @Test
    void asTextTheDocumentNullIsNotNull() {
        try (Rig rig = Rig.toJson(Flavor.MYSQL84)) {
            rig.sql(
                    "CREATE TABLE t (id INT PRIMARY KEY, j JSON); INSERT INTO t VALUES (1, NULL), (2, 'null'), (3, '\"null\"')");
            rig.catchUp("--json-as-text");
            rig.sql("DELETE FROM t ORDER BY id");
            rig.catchUp("--json-as-text");

            assertThat(rig.events())
                    .map(event -> event.findValue("j").textValue())
                    .containsExactly(null, "null", "\"null\"", null, "null", "\"null\"");
            rig.targetUrl = Servers.target(Flavor.POSTGRES).url("");
            assertThat(rig.command("run", "--json-as-text").expect(2)).contains("--json-as-text", "applies only to");
        }
    }

    @Test
    void printsEventsAndNothingElseToStandardOutput() {
        try (Rig rig = Rig.toJson(Flavor.MARIADB)) {
            rig.targetUrl = "-";
            rig.fill(2);
            Job job = rig.launch();
            job.awaitSaying("up to date");
            rig.sql(
                    "INSERT INTO t VALUES (3, 'c'); UPDATE t SET v = 'u' WHERE id = 1; DELETE FROM t WHERE id = 2; TRUNCATE t");
            job.await(
                    "the truncation is printed",
                    () -> Commands.read(job.standardOutput()).contains("\"op\":\"t\""));
            job.stop().expect(0);
            assertThat(Commands.read(job.standardOutput())
                            .lines()
                            .map(line -> Rig.json(line).path("op").asText()))
                    .containsExactly("r", "r", "c", "u", "d", "t");
        }
    }

    @Test
    void aFolderHoldsEachEventOnceWhateverIsKilled() {
        Random random = new Random(Servers.SEED);
        try (Rig rig = Rig.toJson(Flavor.MYSQL84)) {
            rig.sql("CREATE TABLE log (n INT); INSERT INTO log SELECT n FROM " + Sql.numbers(50_000));
            rig.fill(1000);
            AtomicInteger last = new AtomicInteger(50_000);
            try (Writers writers = new Writers(
                    rig, 1, Servers.SEED, chance -> "INSERT INTO log VALUES (" + last.incrementAndGet() + ")")) {
                for (int kill = 0; kill < 5; kill++) {
                    Path head = rig.output().resolve(".literatim/" + rig.database + "/head.json");
                    String epoch = "\"epoch\":" + (kill + 1);
                    rig.launch()
                            .await(
                                    "it has taken over",
                                    () -> Files.exists(head)
                                            && Commands.read(head).contains(epoch));
                    Wait.pause(Duration.ofMillis(random.nextInt(600 + 700 * kill)));
                    rig.kill();
                    if (kill == 3) {
                        rig.loseCheckpoints();
                    }
                }
                assertThat(writers.commits()).isPositive();
            }
            rig.catchUp();
            assertThat(rig.events().stream()
                            .filter(event -> event.at("/source/table").asText().equals("log"))
                            .map(event -> event.at("/after/n").asInt())
                            .sorted()
                            .toList())
                    .isEqualTo(IntStream.rangeClosed(1, last.get()).boxed().toList());
            assertThat(rig.events().stream()
                            .filter(event -> event.at("/source/table").asText().equals("t")))
                    .hasSize(1000);
        }
    }
}
