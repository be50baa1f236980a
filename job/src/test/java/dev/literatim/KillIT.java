package dev.literatim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.testbed.Commands;
import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Sql;
import dev.literatim.testbed.TcpProxy;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code kill -9} at chosen moments, which a proxy in front of the target finds by the statements that pass it. */
class KillIT {
    private static final String LOAD = "(COPY|INTO TABLE) ";
    private static final String ENDS_A_COPY = "DELETE FROM .literatim...literatim_spool";

    /** Runs a job until the target has answered a request that matches for the given time, and kills it there. */
    private static void killAfter(Rig rig, TcpProxy proxy, String pattern, int times) {
        Pattern wanted = Pattern.compile(rig.named(pattern));
        AtomicInteger seen = new AtomicInteger();
        proxy.intercept((request, link) -> {
            if (wanted.matcher(request).find() && seen.incrementAndGet() == times) {
                link.loseAnswer(rig::kill);
            }
            return request;
        });
        Outcome outcome = rig.launch("--until", "caught-up").end();
        assertThat(outcome.status())
                .as("killed at %s: %s", pattern, outcome.said())
                .isEqualTo(128 + 9);
        proxy.intercept((request, link) -> request);
    }

    @EachSqlTarget
    @OnlyInFull("MYSQL84")
    void duringAChunkAndAtTheHandOverToTheLog(Flavor target) {
        try (Rig rig = Rig.into(target)) {
            rig.fill(80_000);
            TcpProxy proxy = rig.proxyToTarget();
            killAfter(rig, proxy, LOAD, 5);
            assertThat(Integer.parseInt(rig.copy("SELECT COUNT(*) FROM @DB@.t").get(0)))
                    .isBetween(1001, 79_999);
            rig.inTarget("UPDATE @DB@.t SET v = 'stays unless copied again' WHERE id = 1");
            rig.sql("DELETE FROM t WHERE id % 1000 = 2; UPDATE t SET id = -id WHERE id % 1000 = 3");
            killAfter(rig, proxy, ENDS_A_COPY, 1);
            rig.loseCheckpoints();
            rig.catchUp();
            assertThat(rig.copy("SELECT v FROM @DB@.t WHERE id = 1")).containsExactly("stays unless copied again");
            rig.sql("UPDATE t SET v = 'stays unless copied again' WHERE id = 1");
            rig.catchUpAndCompare();
        }
    }

    @Test
    void duringTheCopyIntoATableWhoseTypesCallForConversions() {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            rig.sql("CREATE TABLE t (id INT PRIMARY KEY, odd TINYINT(1)); INSERT INTO t SELECT n, n % 2 FROM "
                    + Sql.numbers(20_000));
            rig.inTarget("SET ROLE copier; CREATE SCHEMA @DB@; CREATE TABLE @DB@.t (id int PRIMARY KEY, odd boolean)");
            killAfter(rig, rig.proxyToTarget(), LOAD + ".@DB@", 1);
            rig.catchUp();
            assertThat(rig.copy("SELECT COUNT(*) FROM @DB@.t GROUP BY odd")).containsExactly("10000", "10000");
        }
    }

    @EachSqlTarget
    @OnlyInFull("MYSQL84")
    void duringTheCopyOfATableWithoutAKeyAndInsideALargeTransaction(Flavor target) {
        try (Rig rig = Rig.into(target)) {
            rig.sql("CREATE TABLE log (n INT, v TEXT); INSERT INTO log SELECT n % 15000, REPEAT('x', 500) FROM "
                    + Sql.numbers(16_000));
            TcpProxy proxy = rig.proxyToTarget();
            killAfter(rig, proxy, LOAD, 2);
            rig.catchUpAndCompare();
            rig.sql("INSERT INTO log SELECT n, v FROM log, (SELECT 1 UNION SELECT 2 UNION SELECT 3) thrice");
            killAfter(rig, proxy, LOAD, 2);
            assertThat(rig.copy("SELECT COUNT(*) FROM @DB@.log")).containsExactly("16000");
            rig.catchUpAndCompare();
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "ALTER TABLE a CHANGE x y INT, CHANGE y x INT  | SET unfinished_ddl",
                "ALTER TABLE a CHANGE x y INT, CHANGE y x INT  | ALTER TABLE `@DB@`.`a` CHANGE",
                "RENAME TABLE a TO c, b TO a, c TO b           | RENAME TABLE",
                "ALTER TABLE a MODIFY x DECIMAL(5,1)           | RENAME TABLE"
            })
    void betweenDdlOnMySqlAndItsRecord(String ddl, String moment) {
        try (Rig rig = Rig.into(Flavor.MYSQL84)) {
            rig.sql(
                    "CREATE TABLE a (x INT, y INT); CREATE TABLE b LIKE a; INSERT INTO a VALUES (1, 2); INSERT INTO b VALUES (3, 4)");
            rig.catchUp();
            rig.sql(ddl + "; INSERT INTO a VALUES (5, 6)");
            killAfter(rig, rig.proxyToTarget(), moment, 1);
            rig.catchUpAndCompare();
        }
    }

    @EachSqlTarget
    @OnlyInFull("POSTGRES")
    void duringARecopy(Flavor target) {
        try (Rig rig = Rig.into(target)) {
            rig.fill(40_000);
            rig.catchUp();
            rig.sql("ALTER TABLE t ADD made DATETIME DEFAULT NOW(); DELETE FROM t WHERE id = 1");
            TcpProxy proxy = rig.proxyToTarget();
            for (String moment : List.of(LOAD, ENDS_A_COPY)) {
                killAfter(rig, proxy, moment, moment.equals(LOAD) ? 3 : 1);
                assertThat(rig.copy("SELECT COUNT(*) FROM @DB@.t")).containsExactly("40000");
            }
            rig.catchUpAndCompare();
        }
    }

    @EachSqlTarget
    void resumesFromACheckpointFromAnOlderOneAndFromTheTargetAlone(Flavor target) {
        try (Rig rig = Rig.into(target)) {
            rig.sql("CREATE TABLE log (n INT); INSERT INTO log VALUES (0)");
            Job job = rig.launch();
            job.awaitEqual(rig);
            job.stop().expect(0);
            Path older = rig.folder.resolve("older");
            Commands.run(Commands.of("cp", "-a", rig.stateFolder(), older));
            assertThat(Commands.run(Commands.of("grep", "-rla", "\"log\"", older)))
                    .contains("_metadata");

            rig.sql("ALTER TABLE log ADD m INT FIRST; INSERT INTO log VALUES (1, 1)");
            rig.catchUpAndCompare();
            Commands.deleteTree(rig.stateFolder());
            Commands.run(Commands.of("cp", "-a", older, rig.stateFolder()));
            rig.sql("INSERT INTO log VALUES (2, 2)");
            rig.catchUpAndCompare("--parallelism", "3");
            rig.loseCheckpoints();
            rig.sql("INSERT INTO log VALUES (3, 3)");
            rig.catchUpAndCompare();
        }
    }
}
