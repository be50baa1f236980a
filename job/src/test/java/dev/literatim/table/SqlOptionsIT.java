package dev.literatim.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.literatim.Rig;
import dev.literatim.testbed.Commands;
import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Server;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.apache.flink.table.api.PlanReference;
import org.apache.flink.table.api.TableEnvironment;
import org.junit.jupiter.api.Test;

class SqlOptionsIT {
    @Test
    void aMistakeIsNamedInTheWordsOfSqlAndWithoutThePassword() {
        try (Rig rig = Rig.toJson(Flavor.MYSQL84)) {
            rig.sql("CREATE TABLE t (id INT PRIMARY KEY)");
            Map.of(
                            "'table' = 't', 'tabel' = 't'",
                                    "There is no option 'tabel' here. The options are connector, table, source,",
                            "'until' = 'caught-up'", "Say which table to read",
                            "'table' = 't', 'until' = 'now'", "'until' takes 'caught-up'.",
                            "'table' = 't', 'from' = 'then'", "'from'",
                            "'table' = 't', 'parallelism' = '0'", "'parallelism' takes a number from 1 to 64.",
                            "'table' = 't', 'changelog' = 'append'", "Declare the table without PRIMARY KEY",
                            "'table' = 't', 'source-password-command' = 'true'",
                                    "'source' must name a user and no password",
                            "'table' = 'T'", "can see on the source matches")
                    .forEach((options, message) -> assertThat(SqlJobs.refusal(
                                    SqlJobs.declare(rig, "id INT PRIMARY KEY NOT ENFORCED", options),
                                    "SELECT * FROM d"))
                            .contains(message)
                            .doesNotContain("--"));
            assertThat(SqlJobs.refusal(SqlJobs.declare(rig, "id INT", "'table' = 't'"), "INSERT INTO d VALUES (1)"))
                    .contains("can only be read");
            assertThat(Answer.reason(catchThrowable(() -> SqlJobs.of(rig, "'mode' = 'fast',"))))
                    .startsWith("'mode' takes");
            assertThat(Answer.reason(catchThrowable(() -> SqlJobs.of(rig, "'encoding' = 't.nothing=utf8',"))))
                    .contains("t.nothing, which names no column");
            assertThat(SqlJobs.refusal(SqlJobs.of(rig, ""), "DROP TABLE t")).contains("cannot be changed");
            rig.sourceUrl += "x";
            assertThat(Answer.reason(catchThrowable(() -> SqlJobs.of(rig, ""))))
                    .contains("sees no database " + rig.database + "x");
        }
    }

    @Test
    void aCatalogsPasswordIsInNoPlanAndGoesToNoOtherUrl() {
        try (Rig rig = Rig.toJson(Flavor.MYSQL84)) {
            rig.sql("CREATE TABLE t (id INT PRIMARY KEY, v INT); INSERT INTO t VALUES (1, 2)");
            TableEnvironment flink = SqlJobs.of(rig, "'until' = 'caught-up',");
            flink.executeSql("CREATE TEMPORARY TABLE sink (n INT) WITH ('connector' = 'blackhole')");
            flink.executeSql(
                    "CREATE TEMPORARY TABLE made (a INT, b INT) WITH ('connector' = 'datagen', 'number-of-rows' = '1')");
            assertThat(SqlJobs.rows(flink, "SHOW CREATE TABLE t").get(0))
                    .contains("mysql://copier@")
                    .doesNotContain("s3cr");
            String plan = flink.compilePlanSql(
                            "INSERT INTO sink SELECT id FROM t UNION ALL SELECT v FROM t UNION ALL SELECT a FROM made")
                    .asJsonString();
            assertThat(plan).contains("mysql://copier@").doesNotContain("s3cr");
            assertThat(flink.loadPlan(PlanReference.fromJsonString(plan))
                            .execute()
                            .getJobClient()
                            .orElseThrow()
                            .getJobExecutionResult())
                    .succeedsWithin(Duration.ofMinutes(2));

            String elsewhere =
                    "SELECT v FROM t /*+ OPTIONS('source' = 'mysql://copier@127.0.0.1:" + rig.source.port() + "'%s) */";
            assertThat(SqlJobs.refusal(flink, elsewhere.formatted(""))).contains("using password: NO");
            assertThat(SqlJobs.refusal(
                            flink, "EXPLAIN SELECT v FROM t /*+ OPTIONS('source' = '" + rig.sourceUrl + "') */"))
                    .contains("Leave the password out");
            Path file = Commands.write(rig.folder.resolve("password"), Server.PASSWORD);
            assertThat(SqlJobs.rows(flink, elsewhere.formatted(", 'source-password-file' = '" + file + "'")))
                    .containsExactly("2");
        }
    }
}
