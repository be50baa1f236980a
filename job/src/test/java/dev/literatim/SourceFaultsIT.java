package dev.literatim;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.position.Position;
import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Server;
import dev.literatim.testbed.Sql;
import dev.literatim.testbed.TcpProxy;
import dev.literatim.testbed.Wait;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SourceFaultsIT {
    private static final String LOG = "CREATE TABLE log (n INT); INSERT INTO log VALUES (1)";

    @ParameterizedTest
    @EnumSource(
            value = Flavor.class,
            names = {"MYSQL84", "MARIADB"})
    @OnlyInFull("MYSQL84")
    void ridesOutARestartWithRetriesThatShowInTheLog(Flavor flavor) {
        try (Server source = Servers.own(flavor, Server.Role.SOURCE);
                Rig rig = new Rig(source, Servers.target(Flavor.POSTGRES))) {
            rig.sql(LOG);
            Job job = rig.start();
            job.awaitEqual(rig);
            source.kill();
            job.awaitSaying("Cannot connect to the source");
            source.restart();
            rig.sql("INSERT INTO log VALUES (2)");
            job.awaitEqual(rig);
            assertThat(job.stop().expect(0)).contains("Trying again.");
        }
    }

    @ParameterizedTest
    @EnumSource(
            value = Flavor.class,
            names = {"MYSQL84", "MARIADB"})
    @OnlyInFull("MARIADB")
    void followsAPromotedReplicaAndRefusesOneThatIsBehindOrAStranger(Flavor flavor) {
        try (Server primary = Servers.own(flavor, Server.Role.SOURCE);
                Server replica = Servers.own(flavor, Server.Role.SOURCE);
                Rig rig = new Rig(primary, Servers.target(Flavor.POSTGRES))) {
            rig.sql(LOG);
            rig.catchUp();

            rig.sourceUrl = replica.url(rig.database);
            assertThat(rig.refusal())
                    .contains("transactions that the source does not have", "a replica that is behind");
            try (Server stranger = Servers.own(flavor, Server.Role.SOURCE)) {
                stranger.script(
                        "",
                        rig.named("CREATE DATABASE @DB@; USE @DB@; " + LOG
                                + "; INSERT INTO log VALUES (666)".repeat(10)));
                rig.sourceUrl = stranger.url(rig.database);
                assertThat(rig.refusal()).contains("another database");
            }

            replica.follow(primary);
            rig.sql("INSERT INTO log VALUES (2)");
            Wait.until(
                    "the replica has both rows",
                    () -> replica.value(rig.named("SELECT COUNT(*) FROM @DB@.log"))
                            .equals("2"));
            primary.kill();
            replica.execute("STOP REPLICA");
            rig.source = replica;
            rig.sourceUrl = replica.url(rig.database);
            rig.sql("INSERT INTO log VALUES (3)");
            assertThat(rig.catchUp()).doesNotContain("again");
            rig.assertEqual();
        }
    }

    @ParameterizedTest
    @EnumSource(
            value = Flavor.class,
            names = {"MYSQL84", "MARIADB"})
    void refusesOnceAfterAPurgeOrCopiesAgainOnRequest(Flavor flavor) {
        try (Rig rig = Rig.of(flavor, Flavor.POSTGRES)) {
            rig.sql(LOG);
            rig.catchUp();
            rig.sql("INSERT INTO log VALUES (2); CREATE TABLE unseen (n INT); INSERT INTO unseen VALUES (1)");
            purge(rig.source);
            assertThat(rig.refusal())
                    .containsOnlyOnce("has purged binlog")
                    .contains("--on-purge recopy")
                    .doesNotContain("Trying again");
            rig.catchUpAndCompare("--on-purge", "recopy");
        }
    }

    @Test
    void aQuietPipelineKeepsAheadOfThePurge() {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            rig.sql(LOG + "; CREATE TABLE busy (n INT)");
            Job job = rig.launch("--include", "log");
            job.awaitSaying("up to date");
            rig.sql("INSERT INTO busy VALUES (1); DROP TABLE busy");
            awaitPosition(rig, job);
            rig.kill();
            purge(rig.source);
            rig.sql("INSERT INTO log VALUES (2)");
            rig.catchUpAndCompare("--include", "log");
        }
    }

    @EachSqlTarget
    void aCopyOutlastsTheBinlog(Flavor target) {
        try (Rig rig = Rig.into(target)) {
            rig.fill(5000);
            Gate gate = new Gate(rig.proxyToSource(), "OFFSET (?!999$)");
            Job job = rig.launch();
            job.await(
                    "the first chunk is in",
                    () -> rig.copy("SELECT COUNT(*) FROM @DB@.t").contains("1000"));
            rig.sql("UPDATE t SET v = 'only in the purged log' WHERE id % 100 = 0");
            awaitPosition(rig, job);
            rig.kill();
            purge(rig.source);
            gate.open();
            assertThat(rig.catchUp()).doesNotContain("again");
            rig.assertEqual();
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void noticesThatTheLogHasGoneSilent() {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            rig.sql(LOG);
            TcpProxy proxy = rig.proxyToSource();
            Job job = rig.start();
            job.awaitSaying("up to date");
            proxy.silence();
            rig.sql("INSERT INTO log VALUES (2)");
            job.awaitEqual(rig);
            job.awaitSaying("was lost");
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void noticesThatAChunksConnectionHasGoneSilent() {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            rig.fill(10);
            AtomicBoolean once = new AtomicBoolean();
            rig.proxyToSource().intercept((request, link) -> {
                if (request.contains("SELECT `id`, `v`") && !once.getAndSet(true)) {
                    link.silence();
                }
                return request;
            });
            assertThat(rig.catchUp()).contains("went silent");
            rig.assertEqual();
        }
    }

    @EachSqlTarget
    @Tag(Matrix.FULL)
    void waitsOutABusyTargetForLongerThanTheSourceWouldWait(Flavor target) {
        try (Rig rig = Rig.into(target);
                Sql blocker = rig.target.connect()) {
            rig.sql("CREATE TABLE t (id INT PRIMARY KEY, v LONGTEXT)");
            rig.source.with(List.of("net_write_timeout=1"), () -> {
                Job job = rig.start();
                job.awaitEqual(rig);
                blocker.execute(
                        rig.named(target == Flavor.POSTGRES ? "BEGIN; LOCK TABLE @DB@.t" : "LOCK TABLES @DB@.t WRITE"));
                rig.sql(IntStream.range(0, 100)
                        .mapToObj(id -> "INSERT INTO t VALUES (" + id + ", REPEAT('x', 1000000));")
                        .collect(joining()));
                // Long enough, too, for the job to ask whether the target's silence is work.
                Wait.pause(Duration.ofSeconds(16));
                blocker.execute(target == Flavor.POSTGRES ? "COMMIT" : "UNLOCK TABLES");
                job.await(
                        "every row is in",
                        () -> rig.copy("SELECT COUNT(*), SUM(LENGTH(v)) FROM @DB@.t")
                                .contains("100,100000000"));
                assertThat(job.stop().expect(0)).doesNotContain("Trying again");
            });
        }
    }

    @Test
    void twoPipelinesShareASource() {
        try (Rig one = Rig.into(Flavor.POSTGRES);
                Rig other = Rig.into(Flavor.POSTGRES)) {
            Map<Rig, Job> jobs = Map.of(one, one.start(), other, other.start());
            jobs.values().forEach(job -> job.awaitSaying("up to date"));
            jobs.keySet().forEach(rig -> rig.sql(LOG));
            jobs.forEach((rig, job) -> job.awaitEqual(rig));
            jobs.values().forEach(job -> assertThat(job.stop().expect(0)).doesNotContain("Trying again"));
        }
    }

    private static void awaitPosition(Rig rig, Job job) {
        Position logged = Position.of(rig.source.value("SELECT @@gtid_executed"));
        job.await(
                "the target has the source's position",
                () -> Position.of(rig.copy("SELECT position FROM literatim.literatim_pipelines WHERE pipeline = '@DB@'")
                                .get(0))
                        .contains(logged));
    }

    private static void purge(Server source) {
        source.execute("FLUSH BINARY LOGS");
        Wait.until("one log is left", () -> {
            List<List<String>> logs = source.rows("SHOW BINARY LOGS");
            source.execute("PURGE BINARY LOGS TO '" + logs.get(logs.size() - 1).get(0) + "'");
            return logs.size() == 1;
        });
    }
}
