package dev.literatim;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Server;
import dev.literatim.testbed.Sql;
import dev.literatim.testbed.Wait;
import java.time.Duration;
import java.util.List;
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
    @OnlyInFull("MARIADB")
    void aReadOnlySourceIsCopiedAtOneMomentAndLaterFollowed(Flavor flavor) {
        try (Server source = Servers.own(flavor, Server.Role.SOURCE, "--skip-log-bin", "--skip-log-slave-updates");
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

            // MariaDB dates a commit by the second in which its transaction began.
            Wait.pause(Duration.ofSeconds(1));
            try (Sql open = source.connect()) {
                open.execute(rig.named("BEGIN; UPDATE @DB@.t SET v = 'begun before' WHERE id = 1"));
                Job next = rig.start("--mode", "copy-only", "--max-copy-rate", "1000");
                next.awaitSaying("again: the source may have changed");
                open.execute("COMMIT");
                assertThat(next.end().expect(1)).contains("has committed a change to", "may not show one moment");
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
}
