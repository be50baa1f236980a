package dev.literatim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Server;
import dev.literatim.testbed.Sql;
import dev.literatim.testbed.TcpProxy;
import dev.literatim.testbed.Wait;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The rows are in tables without a key wherever a repeat could otherwise hide. */
class TargetFaultsIT {
    private static final String LOG = "CREATE TABLE log (n INT); INSERT INTO log VALUES (1)";

    @EachSqlTarget
    @OnlyInFull("MYSQL84")
    void ridesOutARestart(Flavor flavor) {
        try (Server target = Servers.own(flavor, Server.Role.TARGET);
                Rig rig = new Rig(Servers.source(Flavor.MYSQL84), target)) {
            rig.sql(LOG);
            Job job = rig.start();
            try (Writers writers =
                    new Writers(rig, 1, Servers.SEED, random -> "INSERT INTO log VALUES (" + random.nextInt(5) + ")")) {
                job.awaitSaying("Following");
                target.kill();
                job.awaitSaying("Cannot connect to the target");
                target.restart();
                assertThat(writers.commits()).isPositive();
            }
            job.awaitEqual(rig);
        }
    }

    @EachSqlTarget
    void triesAgainAfterADeadlock(Flavor target) {
        try (Rig rig = Rig.into(target);
                Sql rival = rig.target.connect()) {
            rig.fill(500);
            rig.sql("CREATE TABLE first (id INT PRIMARY KEY, v TEXT); INSERT INTO first VALUES (1, 0)");
            rig.catchUp();
            // PostgreSQL gives up on whoever looks first, and InnoDB on whoever has changed less.
            rival.execute(rig.named((target == Flavor.POSTGRES ? "SET deadlock_timeout = '1h'; " : "")
                    + "BEGIN; UPDATE @DB@.t SET v = 'rival'"));
            // A small change would share its round trip with the next table's.
            rig.sql("BEGIN; UPDATE first SET v = REPEAT('x', 20000); UPDATE t SET v = 'source' WHERE id = 1; COMMIT");
            Gate gate = new Gate(rig.proxyToTarget(), "DELETE FROM \\S+\\.[`\"]t[`\"]");
            Job job = rig.start();
            job.await("the writer holds one table's row", gate::reached);
            CompletableFuture<Void> waiting = CompletableFuture.runAsync(
                    () -> rival.execute(rig.named("UPDATE @DB@.first SET v = '9'; ROLLBACK")));
            Wait.until(
                    "the rival waits",
                    () -> !rig.copy(
                                    target == Flavor.POSTGRES
                                            ? "SELECT pid FROM pg_locks WHERE NOT granted"
                                            : "SELECT 1 FROM performance_schema.data_lock_waits")
                            .isEmpty());
            gate.open();
            waiting.join();
            job.awaitEqual(rig);
            job.awaitSaying("eadlock");
        }
    }

    @EachSqlTarget
    void stopsAtARejectedWriteAndLosesNothing(Flavor target) {
        try (Rig rig = Rig.into(target)) {
            rig.sql(LOG);
            rig.catchUp();
            rig.inTarget("ALTER TABLE @DB@.log ADD CONSTRAINT @DB@_small CHECK (n < 10)");
            rig.sql("INSERT INTO log VALUES (2), (13)");
            assertThat(rig.refusal()).contains(rig.named("@DB@_small"), "Nothing has been lost");
            assertThat(rig.copy("SELECT n FROM @DB@.log")).containsExactly("1");
            rig.inTarget("ALTER TABLE @DB@.log DROP CONSTRAINT @DB@_small");
            rig.catchUpAndCompare();
        }
    }

    @Test
    void aLoadThatFailsBehindTheWritersBackIsNotCommitted() {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            rig.fill(3000);
            rig.catchUp();
            rig.inTarget("ALTER TABLE @DB@.t ADD CONSTRAINT @DB@_short CHECK (id <> 2999 OR LENGTH(v) < 99)");
            rig.sql("UPDATE t SET v = CONCAT(v, 'more')");
            assertThat(rig.refusal()).contains(rig.named("@DB@_short"), "Nothing has been lost");
            assertThat(rig.copy("SELECT COUNT(*), MAX(LENGTH(v)) FROM @DB@.t")).containsExactly("3000,96");

            rig.inTarget("ALTER TABLE @DB@.t DROP CONSTRAINT @DB@_short", "DELETE FROM @DB@.t WHERE id = 2");
            assertThat(rig.refusal()).contains("has 2999 of 3000 rows");
        }
    }

    @EachSqlTarget
    void stopsWhenARowHasVanishedFromTheTarget(Flavor target) {
        try (Rig rig = Rig.into(target)) {
            rig.fill(3);
            rig.catchUp();
            rig.inTarget("DELETE FROM @DB@.t WHERE id = 2");
            rig.sql("UPDATE t SET v = 'new'");
            assertThat(rig.refusal()).contains("has 2 of 3 rows", rig.named("literatim recopy @DB@.t"));
            rig.command("recopy", "t").expect(0);
            rig.catchUpAndCompare();
        }
    }

    @EachSqlTarget
    void rewindsToATargetThatWasRestoredFromAnOlderBackup(Flavor target) {
        try (Rig rig = Rig.into(target)) {
            Map<String, String> backups =
                    Map.of("@DB@.log", "@DB@_backup.log", "@DB@_control.literatim_pipelines", "@DB@_backup.pipelines");
            rig.sql(LOG);
            rig.catchUp("--control-schema", "@DB@_control");
            rig.inTarget("CREATE SCHEMA @DB@_backup");
            backups.forEach((table, backup) -> rig.inTarget("CREATE TABLE " + backup + " AS SELECT * FROM " + table));
            rig.sql("INSERT INTO log VALUES (2), (2)");
            Job job = rig.start("--control-schema", "@DB@_control");
            job.awaitEqual(rig);
            job.stop().expect(0);
            backups.forEach((table, backup) ->
                    rig.inTarget("DELETE FROM " + table, "INSERT INTO " + table + " SELECT * FROM " + backup));
            assertThat(rig.catchUp("--control-schema", "@DB@_control"))
                    .contains("The target is behind the last checkpoint");
            rig.assertEqual();
        }
    }

    @ParameterizedTest
    @CsvSource({"POSTGRES, lost", "MYSQL84, lost", "POSTGRES, silent", "MYSQL84, silent"})
    void neitherALostAnswerNorASilentLinkRepeatsACommit(Flavor target, String fault) {
        try (Rig rig = Rig.into(target)) {
            rig.sql(LOG);
            rig.catchUp();
            rig.sql("INSERT INTO log VALUES (2)");
            AtomicReference<TcpProxy.Link> writer = new AtomicReference<>();
            AtomicBoolean staged = new AtomicBoolean();
            rig.proxyToTarget().intercept((request, link) -> {
                if (fault.equals("lost") && link.equals(writer.get()) && !staged.getAndSet(true)) {
                    link.loseAnswer(() -> assertThat(rig.copy("SELECT n FROM @DB@.log"))
                            .as("that was the commit")
                            .hasSize(2));
                } else if (request.contains("SET position")
                        && writer.compareAndSet(null, link)
                        && fault.equals("silent")) {
                    // The server is left with an open transaction, and its lock on the pipeline's row.
                    link.silence();
                }
                return request;
            });
            // A run that only catches up may end on seeing the commit, before its writer misses the answer.
            Job job = rig.start();
            job.awaitSaying(fault.equals("lost") ? "could not commit" : "went silent");
            rig.sql("INSERT INTO log VALUES (3)");
            job.awaitEqual(rig);
            job.stop().expect(0);
            rig.assertEqual();
        }
    }

    @Test
    void theOlderOfTwoJobsWithOneNameIsFencedOff() {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            rig.sql(LOG);
            Job older = rig.start();
            older.awaitSaying("up to date");
            rig.catchUp();
            rig.sql("INSERT INTO log VALUES (2)");
            assertThat(older.end().expect(1)).contains("Another job has taken over");
            rig.catchUp();
            assertThat(rig.copy("SELECT n FROM @DB@.log")).hasSize(2);
        }
    }
}
