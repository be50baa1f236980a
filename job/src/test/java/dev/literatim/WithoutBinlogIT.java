package dev.literatim;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.literatim.testbed.Commands;
import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Server;
import dev.literatim.testbed.Sql;
import dev.literatim.testbed.Wait;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Copy-only runs from a source whose binlog cannot be used. */
class WithoutBinlogIT {
    private static final List<String> COPY = List.of("--mode", "copy-only");
    private static final String TABLES =
            "CREATE TABLE c (id INT PRIMARY KEY, t INT, FOREIGN KEY (t) REFERENCES t (id) ON DELETE CASCADE); CREATE TABLE log (n INT) ENGINE = MyISAM;"
                    + " INSERT INTO c VALUES (1, 1); INSERT INTO log VALUES (1), (1)";

    @ParameterizedTest
    @EnumSource(names = {"MYSQL57", "MYSQL84", "MARIADB"})
    @OnlyInFull("MYSQL84")
    void aReadOnlySourceIsCopiedAtOneMomentAndLaterFollowed(Flavor flavor) {
        try (Server source = unlogged(flavor);
                Rig rig = new Rig(source, Servers.target(Flavor.POSTGRES))) {
            rig.fill(3000);
            rig.sql(TABLES);
            assertThat(rig.command("check", COPY).expect(1))
                    .contains("keeps no binlog", "not read-only", "--snapshot-per-table");
            assertThat(rig.command("run", COPY).expect(1)).contains("not read-only", "--snapshot-per-table");

            source.execute("SET GLOBAL read_only = ON");
            Job slow = rig.start("--mode", "copy-only", "--max-copy-rate", "1000");
            slow.awaitSaying("all tables at one moment");
            rig.sql("UPDATE t SET v = 'by an administrator' WHERE id = 1");
            assertThat(slow.end().expect(1)).contains("may not show one moment");

            try (Sql open = source.connect()) {
                // MariaDB dates a commit by the start of its transaction, so these two leave one UPDATE_TIME.
                open.execute(
                        rig.named(
                                "UPDATE @DB@.t SET v = 'just before' WHERE id = 1; BEGIN; UPDATE @DB@.t SET v = 'open' WHERE id IN (1, 3000)"));
                assertThat(rig.command("run", COPY).expect(1))
                        .contains(rig.named("a transaction that writes to @DB@.t is still open"));
                open.execute("COMMIT");
            }

            rig.command("run", COPY).expect(0);
            rig.assertEqual();
            rig.command("verify", COPY).expect(0);
            assertThat(rig.command("status").expect(0)).contains("copied without the source's binlog");
            rig.sql("DELETE FROM t WHERE id = 1");
            assertThat(rig.command("verify", COPY).expect(1)).contains("only in the target");

            source.restartWith();
            assertThat(rig.catchUp()).contains("made without the binlog");
            rig.assertEqual();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL57", "MYSQL84", "MARIADB"})
    @Tag(Matrix.FULL)
    void noWriteFromBeforeTheCopyIsMissed(Flavor flavor) {
        try (Server source = unlogged(flavor);
                Rig rig = new Rig(source, Servers.target(Flavor.POSTGRES));
                Sql admin = source.connect()) {
            rig.fill(3000);
            // The job's own writes, by which it reads such labels, must not count.
            rig.sql("CREATE TABLE e (id INT PRIMARY KEY, e ENUM('why?', '😀')); INSERT INTO e VALUES (1, 1), (2, 2)");
            rig.sql(TABLES + "; CREATE TABLE gate (n INT); INSERT INTO gate VALUES (1); SET GLOBAL read_only = ON");
            admin.execute(rig.named("USE @DB@"));
            List<String> copy = List.of("--mode", "copy-only", "--exclude", "@DB@.gate");

            admin.execute("XA START 'x'; UPDATE t SET v = 'prepared' WHERE id = 2; XA END 'x'; XA PREPARE 'x'");
            assertThat(rig.command("check", copy).expect(1)).contains("is still open", "XA RECOVER");
            admin.execute("XA COMMIT 'x'");

            // The server counts this statement before the copy, and it reaches its table during the copy.
            admin.execute("LOCK TABLES gate WRITE");
            CompletableFuture<Void> late =
                    CompletableFuture.runAsync(() -> rig.sql("UPDATE gate, t SET v = 'late' WHERE id = n"));
            Wait.until(
                    "the update waits",
                    () -> !source.rows(
                                    "SELECT 1 FROM information_schema.processlist WHERE state LIKE 'Waiting for table%'")
                            .isEmpty());
            Job slow = rig.start(Commands.of(copy, "--max-copy-rate", "1000").toArray(String[]::new));
            Wait.until(
                    "the job copies or refuses",
                    () -> slow.said().contains("Copying") || !slow.process().isAlive());
            admin.execute("UNLOCK TABLES");
            late.join();
            assertThat(slow.end().expect(1)).contains("during the copy, so the copy may not show one moment");

            rig.command("run", copy).expect(0);
            admin.execute("BEGIN; DELETE FROM t WHERE id = 3");
            assertThat(rig.command("cutover", copy, "--writes-stopped").expect(1))
                    .contains("is still open", "nothing has been cut over");
            admin.execute("ROLLBACK");
            rig.command("cutover", copy).expect(0);
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void refusesWhereMariaDbCouldHideAWriter() {
        try (Server source = unlogged(Flavor.MARIADB);
                Rig rig = new Rig(source, Servers.target(Flavor.POSTGRES))) {
            rig.fill(1);
            source.execute("SET GLOBAL read_only = ON");
            source.with(
                    List.of("log_output='TABLE'", "general_log=1"),
                    () -> assertThat(rig.command("run", COPY).expect(1)).contains("log_output to FILE"));
            source.execute("REVOKE LOCK TABLES ON *.* FROM " + Server.USER);
            assertThat(rig.command("run", COPY).expect(1)).contains("GRANT LOCK TABLES", "--snapshot-per-table");
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void superReadOnlyExcusesRefusedStatementsUntilItIsLifted() {
        try (Server source = unlogged(Flavor.MYSQL84);
                Rig rig = new Rig(source, Servers.target(Flavor.POSTGRES))) {
            rig.fill(3000);
            source.execute("REVOKE LOCK TABLES ON *.* FROM " + Server.USER, "SET GLOBAL super_read_only = ON");
            Job calm = rig.start("--mode", "copy-only", "--max-copy-rate", "1000");
            calm.awaitSaying("Copying");
            assertThatThrownBy(() -> source.execute(rig.named("DELETE FROM @DB@.t")))
                    .hasMessageContaining("read-only");
            calm.end().expect(0);
            rig.assertEqual();

            Job disturbed = rig.start("--mode", "copy-only", "--max-copy-rate", "1000");
            disturbed.awaitSaying("again: the source may have changed");
            rig.sql("SET GLOBAL super_read_only = OFF; DELETE FROM t WHERE id = 1; SET GLOBAL super_read_only = ON");
            assertThat(disturbed.end().expect(1)).contains("super_read_only changed");
        }
    }

    @Test
    void isCopiedAgainRepairedAndCutOver() {
        try (Server source = Servers.own(
                        Flavor.MYSQL84,
                        Server.Role.SOURCE,
                        "--skip-log-bin",
                        "--skip-log-slave-updates",
                        "--gtid-mode=OFF");
                Rig rig = new Rig(source, Servers.target(Flavor.POSTGRES))) {
            // The job reads such labels through a temporary table, and the source counts that as writes.
            rig.sql(
                    "CREATE TABLE t (id INT PRIMARY KEY, e ENUM('why?', '😀')); CREATE TABLE log (n INT); SET GLOBAL read_only = ON");
            rig.command("run", COPY).expect(0);

            rig.sql("INSERT INTO t VALUES (1, 2); CREATE TABLE u (id INT PRIMARY KEY)");
            rig.command("run", COPY, "--snapshot-per-table").expect(0);
            rig.assertEqual();

            rig.sql("INSERT INTO t VALUES (2, 1); INSERT INTO log VALUES (1)");
            assertThat(rig.command("verify", COPY, "--repair").expect(0)).contains("2 tables have been repaired");
            rig.assertEqual();

            try (Writers writers = new Writers(rig, 4, Servers.SEED, random -> "DELETE FROM t WHERE id = 3")) {
                Wait.until("the writers are at work", () -> writers.commits() > 2);
                assertThat(rig.command("cutover", COPY).expect(1)).contains("has been sent statements that write");
            }
            assertThat(rig.command("cutover", COPY).expect(0)).contains("The pipeline is finished");
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void aCopyThatWasCutOffStartsOverOnceTheBinlogIsInRows() {
        try (Server source = Servers.withoutGtids(Flavor.MYSQL57);
                Rig rig = new Rig(source, Servers.target(Flavor.POSTGRES))) {
            rig.fill(3000);
            source.execute("SET GLOBAL binlog_format = MIXED");
            Job slow = rig.start("--mode", "copy-only", "--snapshot-per-table", "--max-copy-rate", "100");
            slow.awaitSaying("Copying 1 table");
            slow.stop();

            source.execute("SET GLOBAL binlog_format = ROW");
            rig.start().awaitEqual(rig);
        }
    }

    @Test
    void aUserWithoutReplicationRightsCanAcceptASnapshotForEachTable() {
        try (Rig rig = Rig.toJson(Flavor.MYSQL84)) {
            rig.fill(3000);
            rig.sql(
                    TABLES
                            + "; CREATE USER @DB@ IDENTIFIED BY 'p'; GRANT SELECT, LOCK TABLES ON @DB@.* TO @DB@; GRANT REPLICATION CLIENT ON *.* TO @DB@");
            rig.sourceUrl = rig.named("mysql://@DB@:p@127.0.0.1:" + rig.source.port() + "/@DB@");

            try (Writers writers = new Writers(
                    rig,
                    2,
                    Servers.SEED,
                    random -> "UPDATE t SET v = '" + random.nextInt() + "' WHERE id IN (1, 3000)")) {
                Wait.until("the writers are at work", () -> writers.commits() > 2);
                assertThat(rig.command("run", COPY, "--snapshot-per-table", "--max-copy-rate", "3000")
                                .expect(0))
                        .contains("may not read the source's binlog", "each table at a moment of its own");
            }

            List<JsonNode> rows = rig.events().stream()
                    .filter(event -> event.get("op").asText().equals("r"))
                    .map(event -> event.get("after"))
                    .toList();
            assertThat(rows).hasSize(3003);
            assertThat(rows.stream()
                            .filter(row -> row.has("v") && row.get("id").asInt() % 2999 == 1)
                            .map(row -> row.get("v"))
                            .distinct())
                    .hasSize(1);
        }
    }

    private static Server unlogged(Flavor flavor) {
        return Servers.own(flavor, Server.Role.SOURCE, "--skip-log-bin", "--skip-log-slave-updates");
    }
}
