package dev.literatim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Server;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A server that is set up as Amazon RDS describes its own. The service itself is not tried. */
class ManagedServicesIT {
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
            source.execute(
                    "USE mysql",
                    "CREATE TABLE rds_configuration (name VARCHAR(100), value VARCHAR(100), description TEXT)",
                    "INSERT INTO rds_configuration VALUES ('binlog retention hours', NULL, ''), ('source delay', 0, '')",
                    "CREATE PROCEDURE rds_set_configuration(n VARCHAR(100), v INT) UPDATE mysql.rds_configuration SET value = v WHERE name = n",
                    "CREATE TABLE rds_heartbeat2 (id INT PRIMARY KEY, value BIGINT)");
            rig.sql(
                    "CREATE USER reader IDENTIFIED BY 'p'; GRANT SELECT ON @DB@.* TO reader; GRANT REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO reader;"
                            + " GRANT SELECT ON mysql.rds_configuration TO reader; CREATE TABLE log (n INT); INSERT INTO log VALUES (1)");
            rig.sourceUrl = rig.named("mysql://reader:p@127.0.0.1:" + source.port() + "/@DB@");
            String keep = "CALL mysql.rds_set_configuration('binlog retention hours', 168);";

            source.with(
                    List.of("binlog_format=MIXED"),
                    () -> assertThat(rig.refusal())
                            .contains("DB parameter group")
                            .doesNotContain("SET GLOBAL"));
            assertThat(rig.command("check").expect(0))
                    .contains("as soon as a file is closed", keep, "gtid-mode to ON in the DB parameter group")
                    .doesNotContain("SET GLOBAL", "SET PERSIST");
            rig.sql(keep);
            assertThat(rig.command("check").expect(0)).doesNotContain(keep);

            rig.catchUp();
            rig.sql(
                    "INSERT INTO log VALUES (2); SET binlog_format = STATEMENT; USE mysql; INSERT INTO mysql.rds_heartbeat2 VALUES (1, 1) ON DUPLICATE KEY UPDATE value = 1; FLUSH BINARY LOGS");
            rig.catchUpAndCompare();
            assertThat(rig.command("status", "--json")
                            .json(0)
                            .at("/purge/seconds_left")
                            .asLong())
                    .isEqualTo(168 * 3600);
            rig.command("verify").expect(0);
        }
    }
}
