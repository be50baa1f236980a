package dev.literatim;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.testbed.Daemon;
import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Server;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CommandLineIT {
    @Test
    void stopsCleanlyOnASignalAndTheNextRunResumes() {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            rig.fill(10);
            Job job = rig.launch();
            job.awaitEqual(rig);
            job.awaitSaying("Following the binlog: up to date.");
            assertThat(job.stop().expect(0)).contains("Stopped.").doesNotContain("org.apache.flink");
            rig.sql("DELETE FROM t WHERE id > 5");
            rig.catchUpAndCompare();
        }
    }

    @Test
    void servesTheWebUiOnRequestWithoutAnyPassword() throws Exception {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            rig.fill(1);
            Job job = rig.launch("--ui", "0");
            job.awaitEqual(rig);
            String address = Pattern.compile("http://127.0.0.1:\\d+")
                    .matcher(job.said())
                    .results()
                    .findFirst()
                    .orElseThrow()
                    .group();
            String id = Rig.json(get(address + "/jobs")).at("/jobs/0/id").asText();
            assertThat(get(address + "/")).contains("Apache Flink");
            assertThat(get(address + "/jobs/" + id)
                            + get(address + "/jobs/" + id + "/config")
                            + get(address + "/jobmanager/config"))
                    .contains("Apply changes to ")
                    .doesNotContain("s3cr");
        }
    }

    private static String get(String address) throws IOException {
        try (InputStream page = URI.create(address).toURL().openStream()) {
            return new String(page.readAllBytes(), UTF_8);
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "--target -                                               | Missing required option",
                "--source http://u:s3cr@h/d --target -                    | must begin with mysql://",
                "--source mysql://h/d --target -                          | names no user",
                "--source mysql://u:s3cr@h --target -                     | Say what to copy",
                "--source mysql://u:s3cr%@h/d --target -                  | %25",
                "--source mysql://u:s3cr@h:99999/d --target -             | is not of the form",
                "--source mysql://u:s3cr@h/d?ssl-mode=on --target -       | ssl-mode must be",
                "--source mysql://u:s3cr@h/d --target /tmp/out            | file:///",
                "--source mysql://u:s3cr@h/d --target - --nul strip       | only to PostgreSQL",
                "--source mysql://u:s3cr@h/d --target - --nest a.b=c      | only to an elasticsearch",
                "--source mysql://u:s3cr@h/d --target opensearch://h/i    | names only the search cluster",
                "--source mysql://u:s3cr@h/d --target opensearch://h --nest a | TABLE.FIELD=OTHER",
                "--source mysql://u:s3cr@h/d --target opensearch://h --format canal | only to Kafka",
                "--source mysql://u:p@h/d --target kafka://u:s3cr@h       | --kafka-property",
                "--source mysql://u:p@h/d --target kafka://h --kafka-property acks=0 | cannot set acks",
                "--source vitess://u:s3cr@h --target -                    | names no keyspace",
                "--source mysql://u:s3cr@h/d --target - --shard-keys unique | only to a vitess",
                "--source mysql://u:s3cr@h/d --target - --until never     | caught-up",
                "--source mysql://u:p@h/d --target - mysql://u:s3cr@h/d   | A URL goes after --source",
                "--source mysql://u:p@h/d --target - a mysql://u:s3cr@h/d | mysql://u:***@h/d"
            })
    void refusesOptionsThatCannotMeanAnything(String options, String words) {
        assertThat(Outcome.of(List.of(("run " + options).split(" ", -1))).expect(2))
                .contains(words);
    }

    @Test
    void listsTheCommandsWhenNoneIsGiven() {
        assertThat(Outcome.of(List.of("--source", "mysql://u:s3cr@h/d")).expect(2))
                .contains("Begin with a command: check, run");
    }

    @Test
    void anIncludeThatMatchesNothingDoesNotLetGoOfTables() {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            rig.sql("CREATE TABLE orders (id INT PRIMARY KEY)");
            rig.catchUp("--include", "orders");
            rig.sql("INSERT INTO orders VALUES (1)");

            assertThat(rig.refusal("--include", "ordres")).contains(rig.named("matches @DB@.ordres"));

            assertThat(rig.catchUp("--include", "orders", "--include", "to_come"))
                    .contains(rig.named("matches @DB@.to_come"));
            assertThat(rig.copy("SELECT id FROM @DB@.orders")).containsExactly("1");
        }
    }

    @EachSqlTarget
    void namesAWrongPortOrPassword(Flavor target) {
        try (Rig rig = Rig.into(target)) {
            int closed = Daemon.freePort();
            rig.targetUrl = rig.target.url(closed, "");
            assertThat(rig.refusal()).contains("Cannot connect to the target", "Check the host and port in --target");
            rig.targetUrl = rig.target.url("").replace("s3cr", "wrong");
            assertThat(rig.refusal()).contains("password", "--target");
            rig.sourceUrl = rig.source.url(closed, rig.database);
            assertThat(rig.refusal()).contains("Cannot connect to the source", "Check the host and port in --source");
            rig.sourceUrl = rig.source.url(rig.database).replace("s3cr", "wrong");
            assertThat(rig.refusal()).contains("refused the login", "--source");
        }
    }

    @ParameterizedTest
    @CsvSource({
        "elasticsearch, Check the host and port in --target, ''",
        "opensearch, Check the host and port in --target, ''",
        "kafka, Check the addresses in --target, --kafka-property=default.api.timeout.ms=500 --kafka-property=request.timeout.ms=500"
    })
    void namesAWrongPortOfASearchClusterOrKafka(String scheme, String remedy, String options) {
        try (Rig rig = Rig.toJson(Flavor.MYSQL84)) {
            rig.fill(1);
            rig.targetUrl = scheme + "://127.0.0.1:" + Daemon.freePort();

            assertThat(rig.refusal(options.isEmpty() ? new String[0] : options.split(" ")))
                    .contains(remedy);
        }
    }

    @EachSource
    void namesTheGrantThatIsMissing(Flavor source) {
        try (Rig rig = Rig.toJson(source)) {
            rig.fill(1);
            rig.sql("CREATE USER @DB@ IDENTIFIED BY 's3cr'");
            rig.sourceUrl = rig.named("mysql://@DB@:s3cr@127.0.0.1:" + rig.source.port() + "/@DB@");
            assertThat(rig.refusal()).contains("SELECT privilege");
            rig.sql("GRANT SELECT ON @DB@.* TO @DB@");
            assertThat(rig.refusal()).contains("GRANT REPLICATION SLAVE");
            rig.sql("GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO @DB@");
            rig.catchUp();
            assertThat(rig.events()).hasSize(1);
        }
    }

    @Test
    void namesEverySettingThatTheSourceLacks() {
        try (Rig rig = new Rig(Servers.target(Flavor.MYSQL84), null)) {
            rig.source.with(
                    List.of("binlog_format=MIXED"),
                    () -> assertThat(rig.refusal()).contains("log_bin", "binlog_format = 'ROW'"));
        }
    }

    @Test
    void refusesAnIncludeThatMatchesNothing() {
        try (Rig rig = Rig.toJson(Flavor.MYSQL84)) {
            assertThat(rig.refusal("--include", "@DB@.ordrs")).contains("matches", "ordrs", "spelling");
        }
    }

    @EachSqlTarget
    void leavesRowsThatAreNotItsOwnUnlessToldToOverwrite(Flavor target) {
        try (Rig rig = Rig.into(target)) {
            rig.fill(3);
            rig.inTarget("CREATE SCHEMA @DB@", "CREATE TABLE @DB@.t (precious INT)", "INSERT INTO @DB@.t VALUES (42)");
            if (target == Flavor.POSTGRES) {
                rig.inTarget("ALTER SCHEMA @DB@ OWNER TO copier", "ALTER TABLE @DB@.t OWNER TO copier");
            }
            assertThat(rig.refusal()).contains(rig.named("@DB@.t has rows"), "--overwrite");
            assertThat(rig.copy("SELECT * FROM @DB@.t")).containsExactly("42");
            rig.catchUpAndCompare("--overwrite");
        }
    }

    @Test
    void takesAPasswordFromAFileAsAnEditorSavesIt() throws IOException {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            rig.fill(1);
            Path file = Files.writeString(rig.folder.resolve("password"), "\uFEFF" + Server.PASSWORD + "\r\n");
            rig.sourceUrl = rig.sourceUrl.replaceFirst(":s3cr[^@]*", "");
            rig.targetUrl = rig.targetUrl.replaceFirst(":s3cr[^@]*", ":" + Server.PASSWORD);
            rig.catchUpAndCompare("--source-password-file", file.toString());
        }
    }
}
