package dev.literatim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Server;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Servers that are set up as the services describe their own. The services themselves are not tried. */
class ManagedServicesIT {
    private static final String KEEP = "CALL mysql.rds_set_configuration('binlog retention hours', 168);";
    private static final List<String> COPY = List.of("--mode", "copy-only");

    @ParameterizedTest
    @EnumSource(names = {"MYSQL57", "MYSQL84"})
    @OnlyInFull("MYSQL84")
    void readsTheRetentionOfRdsAndGivesItsRemedies(Flavor flavor) {
        try (Server source = Servers.own(
                        flavor,
                        Server.Role.SOURCE,
                        "--gtid-mode=OFF_PERMISSIVE",
                        "--enforce-gtid-consistency=OFF",
                        "--log-bin=mysql-bin-changelog");
                Rig rig = new Rig(source, Servers.target(Flavor.POSTGRES))) {
            addAmazonsTables(source);
            rig.sql(
                    "CREATE USER reader IDENTIFIED BY 'p'; GRANT SELECT ON @DB@.* TO reader; GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO reader;"
                            + " GRANT SELECT ON mysql.rds_configuration TO reader; CREATE TABLE log (n INT); INSERT INTO log VALUES (1)");
            rig.sourceUrl = rig.named("mysql://reader:p@127.0.0.1:" + source.port() + "/@DB@");

            source.with(
                    List.of("binlog_format=MIXED"),
                    () -> assertThat(rig.refusal())
                            .contains("DB parameter group")
                            .doesNotContain("SET GLOBAL"));
            assertThat(rig.command("check").expect(0))
                    .contains(
                            "as soon as a file is closed",
                            KEEP,
                            "custom DB parameter group",
                            "gtid-mode to ON_PERMISSIVE")
                    .doesNotContain("SET GLOBAL", "SET PERSIST");
            rig.sql(KEEP);
            assertThat(rig.command("check").expect(0)).doesNotContain(KEEP);

            rig.catchUp();
            rig.sql(
                    "INSERT INTO log VALUES (2); SET binlog_format = STATEMENT; USE mysql; INSERT INTO mysql.rds_heartbeat2 VALUES (1, 1) ON DUPLICATE KEY UPDATE value = 1; FLUSH BINARY LOGS");
            rig.catchUpAndCompare();
            assertThat(secondsToThePurge(rig)).isEqualTo(168 * 3600);
            rig.command("verify").expect(0);
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void saysThatRdsHidesItsRetentionFromAUserWithoutTheGrant() {
        try (Server source = Servers.withoutGtids(Flavor.MYSQL84);
                Rig rig = new Rig(source, Servers.target(Flavor.POSTGRES))) {
            addAmazonsTables(source);
            rig.fill(1);
            rig.sql(
                    KEEP
                            + "REVOKE SELECT ON *.* FROM copier; GRANT SELECT ON @DB@.* TO copier; GRANT SELECT ON performance_schema.* TO copier");
            Lookalike.show(rig, Map.of("basedir", "/rdsdbbin/mysql-8.4.5.R2/"));

            assertThat(rig.command("check").expect(0))
                    .contains("may not see how long", "GRANT SELECT ON mysql.rds_configuration", KEEP)
                    .doesNotContain("as soon as a file is closed", "SET GLOBAL", "SET PERSIST");
            rig.catchUpAndCompare();
            assertThat(secondsToThePurge(rig)).isZero();
            assertThat(rig.command("cutover").expect(1)).contains("turn read_only on in a custom DB parameter group");

            rig.sql("GRANT SELECT ON mysql.rds_configuration TO copier");
            assertThat(secondsToThePurge(rig)).isEqualTo(168 * 3600);
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void givesTheRemediesOfAuroraAndDoesNotTakeAReaderForStill() {
        try (Server source = Servers.withoutGtids(Flavor.MYSQL84);
                Rig rig = new Rig(source, Servers.target(Flavor.POSTGRES))) {
            addAmazonsTables(source);
            rig.fill(1);
            Lookalike.show(rig, Map.of("aurora_version", "3.08.0"));
            assertThat(rig.command("check").expect(0))
                    .contains(KEEP, "In a custom DB cluster parameter group")
                    .doesNotContain("SET GLOBAL", "SET PERSIST");

            source.restart("--skip-log-bin", "--skip-log-slave-updates", "--read-only");
            assertThat(rig.refusal())
                    .contains("binlog_format to ROW in a custom DB cluster parameter group", "reboot the writer");
            Lookalike.show(rig, Map.of("aurora_version", "3.08.0", "innodb_read_only", "ON"));
            assertThat(rig.command("run", COPY).expect(1)).contains("takes its cluster's writes");
            rig.command("run", COPY, "--snapshot-per-table").expect(0);
            rig.assertEqual();
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void knowsThatOnAzureZeroKeepsNothing() {
        try (Server source = Servers.withoutGtids(Flavor.MYSQL84);
                Rig rig = new Rig(source, Servers.target(Flavor.POSTGRES))) {
            rig.fill(1);
            source.execute("SET GLOBAL binlog_expire_logs_seconds = 0");
            String keep = "Set binlog_expire_logs_seconds to 604800 in the server parameters";
            Lookalike.show(rig, Map.of("azure_server_name", "shop"));
            assertThat(rig.command("check").expect(0))
                    .contains(
                            "as soon as a file is closed",
                            keep,
                            "OFF_PERMISSIVE, ON_PERMISSIVE, ON",
                            "turned off again")
                    .doesNotContain("SET GLOBAL", "SET PERSIST");
            rig.catchUpAndCompare();
            assertThat(secondsToThePurge(rig)).isZero();

            source.execute("SET GLOBAL binlog_expire_logs_seconds = 604800");
            assertThat(rig.command("check").expect(0)).doesNotContain(keep);
            assertThat(secondsToThePurge(rig)).isEqualTo(604_800);
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void refusesMariaDbsBinlogInInnoDbExceptForACopy() {
        try (Rig rig = Rig.of(Flavor.MARIADB, Flavor.POSTGRES)) {
            rig.fill(1);
            Lookalike.show(rig, Map.of("binlog_storage_engine", ""));
            rig.command("check").expect(0);

            Lookalike.show(rig, Map.of("binlog_storage_engine", "innodb"));
            assertThat(rig.refusal()).contains("keeps its binlog in innodb", "without binlog_storage_engine");
            rig.command("run", COPY, "--snapshot-per-table").expect(0);
            rig.assertEqual();
        }
    }

    private static void addAmazonsTables(Server source) {
        source.execute(
                "USE mysql",
                "CREATE TABLE rds_configuration (name VARCHAR(100), value VARCHAR(100), description TEXT)",
                "INSERT INTO rds_configuration VALUES ('binlog retention hours', NULL, ''), ('source delay', 0, '')",
                "CREATE PROCEDURE rds_set_configuration(n VARCHAR(100), v INT) UPDATE mysql.rds_configuration SET value = v WHERE name = n",
                "CREATE TABLE rds_heartbeat2 (id INT PRIMARY KEY, value BIGINT)");
    }

    /** Negative if the binlog is said never to expire. */
    private static long secondsToThePurge(Rig rig) {
        return rig.command("status", "--json").json(0).at("/purge/seconds_left").asLong(-1);
    }
}
