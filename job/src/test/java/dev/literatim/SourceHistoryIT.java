package dev.literatim;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.testbed.Commands;
import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Server;
import dev.literatim.testbed.TcpProxy;
import dev.literatim.testbed.Wait;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The source's log is not the one that the pipeline followed, or does not hold all that has happened. */
class SourceHistoryIT {
    private static final String TABLE = "CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (0)";

    static void insert(Rig rig, int first, int last) {
        rig.sql(IntStream.rangeClosed(first, last)
                .mapToObj(id -> "INSERT INTO t VALUES (" + id + ");")
                .collect(joining()));
    }

    static void refusesUntilCopiedAgain(Rig rig, String... words) {
        assertThat(rig.command("check", "--skip-values").expect(1)).contains(words);
        assertThat(rig.refusal()).contains(words).contains("--on-purge recopy");
        rig.catchUpAndCompare("--on-purge", "recopy");
        rig.sql("INSERT INTO t SELECT MAX(id) + 1000 FROM t");
        assertThat(rig.catchUp()).doesNotContain("again");
        rig.assertEqual();
    }

    static String reset(Server source) {
        return Set.of(Flavor.MYSQL84, Flavor.MYSQL9).contains(source.flavor())
                ? "RESET BINARY LOGS AND GTIDS"
                : "RESET MASTER";
    }

    static void purge(Server source) {
        Wait.until("one log is left", () -> {
            List<List<String>> logs = source.rows("SHOW BINARY LOGS");
            source.execute("PURGE BINARY LOGS TO '" + logs.get(logs.size() - 1).get(0) + "'");
            return logs.size() == 1;
        });
    }

    private static Rig on(Server source) {
        return new Rig(source, Servers.target(Flavor.POSTGRES));
    }

    private static void awaitReplica(Rig rig, Server replica, int id) {
        Wait.until(
                "the replica has the row",
                () -> !replica.rows(rig.named("SELECT 1 FROM @DB@.t WHERE id = " + id))
                        .isEmpty());
    }

    @EachSource
    @OnlyInFull("MARIADB")
    void recognisesItsGtidsOnOtherTransactions(Flavor flavor) {
        try (Server source = Servers.own(flavor, Server.Role.SOURCE);
                Rig rig = on(source)) {
            rig.sql(TABLE);
            rig.catchUp();
            // No transaction has been read yet, so only the file can tell.
            Wait.pause(Duration.ofSeconds(1));
            rig.sql(reset(source));
            insert(rig, 1, 20);
            refusesUntilCopiedAgain(rig, "history is not the one", "no longer the one that was read");

            rig.sql(reset(source));
            insert(rig, 21, 60);
            rig.sql("FLUSH LOCAL BINARY LOGS; FLUSH LOCAL BINARY LOGS");
            insert(rig, 61, 62);
            assertThat(rig.command("status").expect(0)).contains("history is not the one");
            refusesUntilCopiedAgain(rig, "history is not the one", "to another transaction");

            // The writers' own positions must not outlive the history that they belong to.
            insert(rig, 65, 70);
            rig.catchUp("--writers", "2");
            rig.sql(reset(source));
            insert(rig, 63, 64);
            refusesUntilCopiedAgain(rig, "transactions that the source does not have");
        }
    }

    @ParameterizedTest
    @EnumSource(
            value = Flavor.class,
            names = {"MYSQL57", "MYSQL84", "MYSQL9"})
    void noticesWritesWhileGtidsWereOff(Flavor flavor) {
        try (Server source = Servers.own(flavor, Server.Role.SOURCE);
                Rig rig = on(source)) {
            String off =
                    "SET GLOBAL gtid_mode = ON_PERMISSIVE; SET GLOBAL gtid_mode = OFF_PERMISSIVE; SET GLOBAL gtid_mode = OFF;";
            String on =
                    "SET GLOBAL gtid_mode = OFF_PERMISSIVE; SET GLOBAL gtid_mode = ON_PERMISSIVE; SET GLOBAL gtid_mode = ON;";
            rig.sql(TABLE);
            rig.catchUp();
            if (flavor != Flavor.MYSQL57) {
                rig.sql("FLUSH LOCAL BINARY LOGS;".repeat(3));
                purge(source);
                assertThat(rig.catchUp()).as("only empty files were purged").doesNotContain("again");
            }
            rig.sql(off);
            assertThat(rig.refusal()).contains("gtid_mode is no longer ON");
            rig.sql(on);
            assertThat(rig.catchUp()).as("nothing was written meanwhile").doesNotContain("again");

            rig.sql(off + "INSERT INTO t VALUES (1);" + on);
            refusesUntilCopiedAgain(rig, "without a GTID");

            rig.sql(off + "INSERT INTO t VALUES (2);" + on);
            purge(source);
            assertThat(rig.catchUp()).contains("files that were never read");
            rig.assertEqual();

            Job job = rig.start();
            rig.sql("INSERT INTO t VALUES (3)");
            job.awaitEqual(rig);
            rig.sql(off);
            assertThat(job.end().expect(1)).contains("gtid_mode is no longer ON");
            rig.sql("INSERT INTO t VALUES (4)");
            refusesUntilCopiedAgain(rig, "go on by file and offset");
        }
    }

    @ParameterizedTest
    @EnumSource(
            value = Flavor.class,
            names = {"MARIADB", "MYSQL84"})
    @OnlyInFull("MYSQL84")
    void correctingASettingLeavesNoGap(Flavor flavor) {
        try (Server source = Servers.own(flavor, Server.Role.SOURCE);
                Rig rig = on(source)) {
            rig.sql(
                    TABLE
                            + "; CREATE TABLE kept_in_memory (id INT PRIMARY KEY) ENGINE = MEMORY; INSERT INTO kept_in_memory VALUES (1)");
            rig.sql("CREATE DATABASE other");
            rig.catchUp();
            source.restartWith("--binlog-ignore-db=other");
            assertThat(rig.refusal()).contains("binlog_ignore_db=other", "TRUNCATE", "--trust-binlog-filters");
            rig.catchUp("--trust-binlog-filters");
            assertThat(rig.copy("SELECT COUNT(*) FROM @DB@.kept_in_memory")).containsExactly("0");

            source.script("other", rig.named("TRUNCATE @DB@.t; INSERT INTO @DB@.t VALUES (7)"));
            source.restartWith();
            refusesUntilCopiedAgain(rig, "may lack changes", "binlog_ignore_db=other");

            source.restartWith("--skip-log-bin");
            insert(rig, 1, 2);
            assertThat(rig.command("check", "--skip-values").expect(1))
                    .contains("keeps no binlog", "--on-purge recopy");
            source.restartWith();
            refusesUntilCopiedAgain(rig, "may lack changes", "keeps no binlog");
        }
    }

    @ParameterizedTest
    @EnumSource(
            value = Flavor.class,
            names = {"MARIADB", "MYSQL57", "MYSQL84"})
    @Tag(Matrix.FULL)
    void noticesAReplicaThatDoesNotLogWhatItApplies(Flavor flavor) {
        String[] unlogged = {"--log-slave-updates=OFF", "--loose-slave-preserve-commit-order=OFF"};
        try (Server primary = Servers.own(flavor, Server.Role.SOURCE);
                Server replica = Servers.own(flavor, Server.Role.SOURCE);
                Rig rig = on(primary)) {
            rig.sql(TABLE);
            replica.follow(primary);
            awaitReplica(rig, replica, 0);
            rig.sourceUrl = replica.url(rig.database);
            rig.catchUp();

            // No command sees the setting.
            replica.execute("STOP " + replica.replica());
            replica.restartWith(unlogged);
            insert(rig, 1, 2);
            awaitReplica(rig, replica, 2);
            replica.execute("STOP " + replica.replica(), "FLUSH LOCAL LOGS");
            replica.restartWith();
            insert(rig, 3, 3);
            awaitReplica(rig, replica, 3);
            assertThat(List.of(rig.refusal(), rig.refusal())).allMatch(said -> said.contains("without logging them"));
            rig.catchUpAndCompare("--on-purge", "recopy");

            replica.execute("STOP " + replica.replica());
            replica.restartWith(
                    Commands.of(List.of(unlogged), "--skip-slave-start").toArray(String[]::new));
            Job job = rig.start();
            job.awaitSaying("up to date");
            replica.execute("START " + replica.replica());
            assertThat(job.end().expect(1)).contains("does not log what it applies", "--on-purge recopy");
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void noticesAMariaDbReplicaThatWasSeededAfterThePosition() {
        try (Server primary = Servers.own(Flavor.MARIADB, Server.Role.SOURCE);
                Server replica = Servers.own(Flavor.MARIADB, Server.Role.SOURCE);
                Rig rig = on(primary)) {
            rig.sql(TABLE);
            rig.catchUp();
            insert(rig, 1, 2);
            replica.script(
                    "",
                    rig.named("SET sql_log_bin = 0; CREATE DATABASE @DB@; USE @DB@;" + TABLE
                            + ", (1), (2); SET GLOBAL gtid_slave_pos = '" + primary.value("SELECT @@gtid_binlog_pos")
                            + "'"));
            replica.follow(primary);
            insert(rig, 3, 3);
            awaitReplica(rig, replica, 3);
            rig.source = replica;
            rig.sourceUrl = replica.url(rig.database);
            refusesUntilCopiedAgain(rig, "without logging them");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"whole", "gap in the middle", "gap at the end"})
    @Tag(Matrix.FULL)
    void failsOverToAMariaDbReplicaOnlyIfItHasLoggedEverything(String log) {
        try (Server primary = Servers.own(Flavor.MARIADB, Server.Role.SOURCE);
                Server replica = Servers.own(Flavor.MARIADB, Server.Role.SOURCE);
                Rig rig = on(primary)) {
            rig.sql(TABLE);
            replica.follow(primary);
            rig.catchUp();
            if (!log.equals("whole")) {
                insert(rig, 1, 1);
                rig.catchUp();
            }
            insert(rig, 2, 2);
            awaitReplica(rig, replica, 2);
            replica.execute("STOP REPLICA");
            replica.restartWith("--log-slave-updates=" + (log.equals("whole") ? "ON" : "OFF"));
            insert(rig, 3, 4);
            awaitReplica(rig, replica, 4);
            replica.execute("STOP REPLICA");
            replica.restartWith();
            if (!log.equals("gap at the end")) {
                insert(rig, 5, 5);
                awaitReplica(rig, replica, 5);
            }
            replica.execute("STOP REPLICA", "RESET REPLICA ALL");
            rig.source = replica;
            rig.sourceUrl = replica.url(rig.database);
            insert(rig, 6, 6);
            if (log.equals("whole")) {
                assertThat(rig.catchUp()).doesNotContain("again");
                rig.assertEqual();
            } else {
                assertThat(List.of(rig.refusal(), rig.refusal()))
                        .allMatch(said -> said.contains("without logging them"));
                rig.catchUpAndCompare("--on-purge", "recopy");
            }
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void remembersAMariaDbServerThatLostItsIdWithItsBinlog() {
        try (Server source = Servers.own(Flavor.MARIADB, Server.Role.SOURCE);
                Rig rig = on(source)) {
            rig.sql(TABLE);
            rig.catchUp();
            source.restartWith("--skip-log-bin", "--server-id=1");
            insert(rig, 1, 2);
            assertThat(rig.refusal()).contains("keeps no binlog");
            source.restartWith();
            assertThat(rig.command("check", "--skip-values", "--on-purge", "recopy")
                            .expect(0))
                    .contains("Every table will be copied again");
            refusesUntilCopiedAgain(rig, "may lack changes", "keeps no binlog");
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void tryingOutADatabaseThatIsNotLoggedCostsNoCopy() {
        try (Server source = Servers.own(Flavor.MARIADB, Server.Role.SOURCE, "--binlog-ignore-db=other");
                Rig rig = on(source)) {
            rig.sql(TABLE + "; CREATE DATABASE other");
            rig.catchUp("--trust-binlog-filters");
            assertThat(rig.refusal("--trust-binlog-filters", "--include", "@DB@.*,other.*"))
                    .contains("leaves other out of its binlog");
            assertThat(rig.catchUp("--trust-binlog-filters")).doesNotContain("again");
        }
    }

    @Test
    void followsMariaDbWhereNumbersFallBetweenServers() {
        try (Server source = Servers.own(Flavor.MARIADB, Server.Role.SOURCE);
                Rig rig = on(source)) {
            rig.sql(
                    "SET server_id = 1; CREATE TABLE t (id INT); INSERT INTO t VALUES (0); CREATE TABLE early (id INT)");
            insert(rig, 1, 40);
            rig.sql("SET server_id = 1, gtid_seq_no = 5; INSERT INTO t VALUES (-5)");
            insert(rig, 41, 42);
            Gate gate = new Gate(rig.proxyToSource(), "SELECT `id` FROM \\S+`t`");
            Job job = rig.launch();
            job.await("the snapshot of t is open", gate::reached);
            rig.sql(
                    "SET server_id = 1, gtid_seq_no = 6; INSERT INTO t VALUES (-6); SET server_id = 2, gtid_seq_no = 1; INSERT INTO t VALUES (-1)");
            gate.open();
            job.awaitEqual(rig);
            rig.kill();

            rig.sql("SET server_id = 1, gtid_seq_no = 7; INSERT INTO t VALUES (-7)");
            assertThat(rig.catchUp()).doesNotContain("again");
            rig.assertEqual();
            rig.command("verify").expect(0);

            rig.sql(
                    "SET server_id = 1, gtid_seq_no = 7; INSERT INTO t VALUES (-77); SET gtid_seq_no = 8; INSERT INTO t VALUES (-8)");
            assertThat(rig.refusal()).contains("0-1-7", "gtid_strict_mode");
            rig.catchUpAndCompare("--on-purge", "recopy");
        }
    }

    @ParameterizedTest
    @EnumSource(
            value = Flavor.class,
            names = {"MARIADB", "MYSQL57", "MYSQL84"})
    @OnlyInFull("MYSQL84")
    void doesNotCutOverFromAReplicaThatLags(Flavor flavor) {
        try (Server primary = Servers.own(flavor, Server.Role.SOURCE);
                Server replica = Servers.own(flavor, Server.Role.SOURCE);
                Rig rig = on(primary)) {
            rig.sql(TABLE);
            replica.follow(primary);
            awaitReplica(rig, replica, 0);
            replica.execute("SET GLOBAL read_only = ON");
            rig.sourceUrl = replica.url(rig.database);
            rig.catchUp();
            if (flavor == Flavor.MARIADB) {
                assertThat(rig.command("cutover").expect(1)).contains("replica", "GRANT SLAVE MONITOR");
                replica.execute("SET sql_log_bin = 0", "GRANT SLAVE MONITOR ON *.* TO " + Server.USER);
            }
            String delay = flavor == Flavor.MYSQL84
                    ? "CHANGE REPLICATION SOURCE TO SOURCE_DELAY = "
                    : "CHANGE MASTER TO MASTER_DELAY = ";
            replica.execute("STOP " + replica.replica(), delay + 3600, "START " + replica.replica());
            rig.sql("SET timestamp = UNIX_TIMESTAMP() - 100; INSERT INTO t VALUES (1)");
            Wait.until(
                    "status shows the replica's lag",
                    () -> rig.command("status", "--json")
                                    .json(0)
                                    .at("/replica/seconds")
                                    .asInt()
                            > 0);
            assertThat(rig.command("cutover", "--writes-stopped").expect(1)).contains("is a replica of", "behind it");

            replica.execute("STOP " + replica.replica(), delay + 0);
            assertThat(rig.command("cutover", "--writes-stopped").expect(1)).contains("replication is stopped");
            assertThat(rig.command("check", "--skip-values").expect(0)).contains("replication is stopped");
            replica.execute("START " + replica.replica());
            Wait.until(
                    "the replica is level",
                    () -> rig.command("status").printed().contains("has applied all"));
            assertThat(rig.command("cutover").expect(1)).contains("at the primary", "--writes-stopped");
            replica.execute("CREATE DATABASE only_here");
            assertThat(rig.command("cutover").expect(1)).doesNotContain("at the primary");
            rig.command("cutover", "--writes-stopped").expect(0);
            assertThat(rig.copy("SELECT id FROM @DB@.t")).containsExactlyInAnyOrder("0", "1");
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void keepsToOneServerBehindAnAddressThatLeadsToTwo() {
        try (Server primary = Servers.own(Flavor.MARIADB, Server.Role.SOURCE);
                Server replica = Servers.own(Flavor.MARIADB, Server.Role.SOURCE);
                Rig rig = on(primary);
                TcpProxy both = new TcpProxy(primary.port(), replica.port())) {
            rig.fill(3000);
            replica.follow(primary);
            awaitReplica(rig, replica, 3000);
            replica.execute("STOP REPLICA");
            rig.sql("UPDATE t SET v = 'later'");
            rig.sourceUrl = primary.url(both.port(), rig.database);
            rig.catchUp();
            // It holds what one of them holds, and then catches up with the primary.
            assertThat(rig.copy("SELECT COUNT(*) FROM @DB@.t WHERE v = 'later'").get(0))
                    .isIn("0", "3000");
            rig.sourceUrl = primary.url(rig.database);
            rig.catchUpAndCompare();
        }
    }
}
