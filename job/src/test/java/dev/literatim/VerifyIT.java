package dev.literatim;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Wait;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class VerifyIT {
    private static final String BANK = """
            CREATE TABLE account (id INT PRIMARY KEY, balance INT NOT NULL);
            INSERT INTO account VALUES (0, 0), (1, 0), (2, 0), (3, 0);
            CREATE TABLE ledger (account INT, note VARCHAR(20)); INSERT INTO ledger VALUES (0, 'opening');
            CREATE TABLE scratch (id INT PRIMARY KEY AUTO_INCREMENT)""";

    private static String trade(Random random) {
        int account = 1 + random.nextInt(3);
        return random.nextInt(40) == 0
                ? "TRUNCATE scratch"
                : "BEGIN; UPDATE account SET balance = balance + 1 WHERE id = %d; INSERT INTO ledger VALUES (%1$d, 'trade'); INSERT INTO scratch VALUES (); COMMIT"
                        .formatted(account);
    }

    @ParameterizedTest
    @CsvSource({"MYSQL84, POSTGRES", "MARIADB, MYSQL84"})
    @OnlyInFull("MARIADB")
    void isQuietUnderWritesAndMendsRowsBesideTheJob(Flavor source, Flavor target) {
        try (Rig rig = Rig.of(source, target)) {
            rig.sql(BANK);
            Job job = rig.start();
            job.awaitEqual(rig);
            try (Writers writers = new Writers(rig, 3, Servers.SEED, VerifyIT::trade)) {
                for (int i = 0; i < 4; i++) {
                    assertThat(rig.command("verify").expect(0))
                            .contains("every value is equal")
                            .doesNotContain("No job is running");
                }
                rig.inTarget(
                        "UPDATE @DB@.account SET balance = 7 WHERE id = 0",
                        "INSERT INTO @DB@.account VALUES (99, 0)",
                        "UPDATE @DB@.ledger SET note = 'Opening' WHERE account = 0");

                assertThat(rig.command("verify").expect(1))
                        .contains(
                                "account (id = 0): balance is 0 in the source, and 7 in the target",
                                        "account (id = 99): only in the target",
                                "note is 'opening' in the source, and 'Opening' in the target",
                                        "differences in 2 tables");

                assertThat(rig.command("verify", "--repair").expect(0)).contains("have been repaired");
                assertThat(writers.commits()).isPositive();
            }
            job.awaitEqual(rig);
            assertThat(job.said())
                    .contains(rig.named("Copying @DB@.ledger again"))
                    .doesNotContain("account again");
        }
    }

    @EachSqlTarget
    void namesTheSmallestChangeToEveryType(Flavor target) {
        String[][] columns = {
            {"BIGINT UNSIGNED", "18446744073709551615", "18446744073709551614"},
            {"DECIMAL(40,30)", "100", "10"},
            {"FLOAT", "1.0000001", "1"},
            {"DOUBLE", "0.30000000000000004", "0.3"},
            {"BIT(3)", "b'101'", "b'100'"},
            {"YEAR", "2000", "2020"},
            {"TIME(3)", "'-00:00:01.5'", "'00:00:01.5'"},
            {"DATETIME(6)", "'2020-01-01 00:00:10'", "'2020-01-01 00:00:10.000001'"},
            {"DATE", "'2020-01-10'", "'2020-01-01'"},
            {"VARCHAR(9)", "'a'", "'a '"},
            {"VARCHAR(9) CHARSET latin1", "'é'", "'e'"},
            {"TEXT", "''", "NULL"},
            {"TEXT", "REPEAT('x', 500)", "REPEAT('x', 499)"},
            {"VARBINARY(9)", "'a'", "'A'"},
            {"ENUM('a','b')", "'a'", "'b'"},
            {"SET('a','b')", "'a,b'", "'a'"},
            {"JSON", "'{\"a\": [1, \"2\"]}'", "'{\"a\": [1, 2]}'"}
        };
        Function<IntFunction<String>, String> each =
                cell -> IntStream.range(0, columns.length).mapToObj(cell).collect(joining(", "));
        try (Rig rig = Rig.into(target)) {
            rig.sql(
                    "CREATE TABLE t (name VARCHAR(9), n INT, %s, PRIMARY KEY (name, n)); INSERT INTO t VALUES ('O''k', 1, %s), ('good', 2, %2$s)"
                            .formatted(each.apply(i -> "c" + i + " " + columns[i][0]), each.apply(i -> columns[i][1])));
            rig.catchUp();
            rig.inTarget("UPDATE @DB@.t SET " + each.apply(i -> "c" + i + " = " + columns[i][2]) + " WHERE n = 1");

            JsonNode differences = rig.command("verify", "--json").json(1).at("/tables/0/differences");

            assertThat(differences).hasSize(1);
            assertThat(differences.at("/0/key/name").asText()).isEqualTo("'O'k'");
            assertThat(String.join(", ", differences.findValuesAsText("column")))
                    .isEqualTo(each.apply(i -> "c" + i));
            assertThat(rig.command("verify", "--repair").expect(0)).doesNotContain("again");
            rig.assertEqual();
        }
    }

    @EachSqlTarget
    void repairsWhatStoppedTheJobAndLeavesItsPlaceToIt(Flavor target) {
        try (Rig rig = Rig.into(target)) {
            rig.fill(50);
            rig.catchUp();
            rig.sql("UPDATE t SET v = 'behind' WHERE id = 1");
            assertThat(rig.command("verify").expect(0)).contains("No job is running");
            rig.inTarget("DELETE FROM @DB@.t WHERE id IN (2, 3)");
            rig.sql("UPDATE t SET v = 'lost' WHERE id = 2");
            assertThat(rig.refusal()).contains("verify --repair");
            List<String> owner = rig.copy("SELECT owner FROM literatim.literatim_pipelines WHERE pipeline = '@DB@'");

            assertThat(rig.command("verify", "--repair").expect(0)).contains("(id = 3): missing from the target");

            assertThat(rig.copy("SELECT owner FROM literatim.literatim_pipelines WHERE pipeline = '@DB@'"))
                    .isEqualTo(owner);
            rig.assertEqual();
        }
    }

    @EachSqlTarget
    void findsAndMendsWhatIsWrongWithWholeTables(Flavor target) {
        try (Rig rig = Rig.into(target)) {
            rig.fill(30);
            rig.sql(
                    "CREATE TABLE gone (id INT PRIMARY KEY); CREATE TABLE altered (id INT PRIMARY KEY); CREATE TABLE old (id INT PRIMARY KEY) ENGINE = MyISAM; INSERT INTO old VALUES (1)");
            rig.catchUp();
            rig.sql(
                    "SET sql_log_bin = 0; CREATE TABLE secret (id INT); ALTER TABLE altered ADD c INT; INSERT INTO old VALUES (2)");
            rig.inTarget("DROP TABLE @DB@.gone", "UPDATE @DB@.t SET v = ''");

            assertThat(rig.command("verify", "--max-differences", 5).expect(1))
                    .contains(
                            "gone: the target has no table",
                            "altered: the source has the columns [id int, c int]",
                            "secret: the source has this table",
                            "old (id = 2): missing",
                            "t has more differences");

            rig.command("verify", "--repair", "--max-differences", 5).expect(0);
            rig.assertEqual();
        }
    }

    @Test
    void theRangesOfALargeTableCoverEveryKey() {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            rig.fill(100);
            rig.catchUp();
            rig.sql(
                    "SET sql_log_bin = 0; ALTER TABLE t STATS_AUTO_RECALC = 0; UPDATE mysql.innodb_table_stats SET n_rows = 9000000 WHERE database_name = '@DB@'; FLUSH LOCAL TABLES t");
            rig.source.with(List.of("information_schema_stats_expiry=0"), () -> {
                assertThat(rig.source.value(rig.named(
                                "SELECT table_rows FROM information_schema.tables WHERE table_schema = '@DB@'")))
                        .isEqualTo("9000000");
                rig.inTarget("UPDATE @DB@.t SET v = ''", "INSERT INTO @DB@.t VALUES (-5, ''), (500, '')");

                JsonNode table = rig.command("verify", "--json").json(1).at("/tables/0");

                assertThat(table.path("rows").asInt()).isEqualTo(100);
                assertThat(table.findValuesAsText("id")).hasSize(102).doesNotHaveDuplicates();
            });
        }
    }

    @Test
    void allowsForTheLossyOptionsAndInsistsOnTheSameOnes() {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            String[] options =
                    ("--zero-dates minus-infinity --nul replace --type tinyint(1)=boolean --type set=text[] --type binary(16)=uuid --type mediumtext=jsonb"
                                    + " --type tinytext=bytea --type float=text --type bit=integer --type datetime=text")
                            .split(" ", -1);
            rig.sql("""
                    SET sql_mode = 'ALLOW_INVALID_DATES';
                    CREATE TABLE t (d DATE, n TEXT, j JSON, yes BOOL, s SET('a','b'), u BINARY(16), m MEDIUMTEXT, b TINYTEXT CHARSET latin1, f FLOAT, bits BIT(9), z DATETIME(2));
                    INSERT INTO t VALUES ('2019-02-31', 'a\\0', JSON_ARRAY('\\0'), 1, 'a,b', 'x', '{"b":1.50,  "aa":1e2}', 'é', 0.1, 300, '0000-00-00')""");
            rig.catchUp(options);

            rig.command("verify", List.of(options)).expect(0);
            assertThat(rig.command("verify").expect(1)).contains("--nul was 'replace', and is 'refuse' here");
        }
    }

    @Test
    void theJobGoesOnWhenAVerifierDiesWhileHoldingIt() {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            rig.fill(1);
            Job job = rig.start();
            job.awaitEqual(rig);
            rig.inTarget(
                    "INSERT INTO literatim.literatim_notes VALUES ('@DB@', 'hold', '{\"position\":\"\",\"beat\":1}')");
            Wait.pause(Duration.ofSeconds(1));
            rig.sql("DELETE FROM t");

            job.awaitEqual(rig);

            assertThat(rig.copy("SELECT note FROM literatim.literatim_notes WHERE pipeline = '@DB@'"))
                    .contains("options")
                    .doesNotContain("hold");
        }
    }
}
