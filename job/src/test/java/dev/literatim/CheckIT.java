package dev.literatim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.testbed.Flavor;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CheckIT {
    @ParameterizedTest
    @EnumSource(
            value = Flavor.class,
            names = {"MYSQL57", "MYSQL84", "MARIADB"})
    void listsEveryProblemAtOnceAndItsFixesWork(Flavor source) {
        try (Rig rig = Rig.of(source, Flavor.POSTGRES)) {
            rig.sql("""
                    SET sql_mode = ''; CREATE TABLE t (id INT PRIMARY KEY, born DATE, bio TEXT, xmin INT, xmax INT); CREATE TABLE log (n INT) ENGINE = MyISAM;
                    INSERT INTO t (id, born, bio) VALUES (1, '0000-00-00', 'a\\0'), (2, '2020-00-01', ''); CREATE VIEW names AS SELECT 1;
                    CREATE TRIGGER stamp BEFORE INSERT ON t FOR EACH ROW SET NEW.xmin = 1;
                    CREATE USER @DB@ IDENTIFIED BY 's3cr'; GRANT SELECT ON @DB@.* TO @DB@""");
            rig.inTarget("CREATE SCHEMA @DB@");
            rig.sourceUrl = rig.named("mysql://@DB@:s3cr@127.0.0.1:" + rig.source.port() + "/@DB@");
            String[] options = {
                "--control-schema", "@DB@_control", "--zero-dates", "null", "--nul", "strip", "--unfit-names", "adapt"
            };

            rig.source.with(
                    List.of("binlog_format=MIXED"),
                    () -> assertThat(rig.command("check").expect(1))
                            .contains(
                                    "SET GLOBAL binlog_format = 'ROW'",
                                    "GRANT REPLICATION SLAVE",
                                    "GRANT LOCK TABLES",
                                    "log has no key",
                                    "t.born holds 0000-00-00",
                                    "Rows like that: 2",
                                    "--nul strip",
                                    "t.xmin has a name",
                                    "t.xmax has a name",
                                    "GRANT USAGE, CREATE ON SCHEMA",
                                    ": names.",
                                    rig.named("Which triggers @DB@ has is unknown"),
                                    "8 problems")
                            .doesNotContain("refused to run"));

            for (String fix :
                    rig.command("check", List.of(options), "--json").json(1).findValuesAsText("fix")) {
                if (fix.startsWith("GRANT")) {
                    (fix.contains("SCHEMA") ? rig.target : rig.source).execute(fix);
                }
            }
            assertThat(rig.command("check", List.of(options)).expect(0))
                    .contains("ready to run", ": stamp.")
                    .doesNotContain("unknown");
            assertThat(rig.copy("SELECT nspname FROM pg_namespace WHERE nspname = '@DB@_control'"))
                    .isEmpty();
            rig.catchUp(options);
        }
    }

    @Test
    void looksAtEachServerWhenTheOtherIsOutOfReach() {
        try (Rig rig = Rig.into(Flavor.MYSQL84)) {
            rig.inTarget("CREATE USER @DB@ IDENTIFIED BY 's3cr'", "GRANT SELECT, INSERT ON `lit%`.* TO @DB@");
            rig.targetUrl = rig.named("mysql://@DB@:s3cr@127.0.0.1:" + rig.target.port());
            rig.sourceUrl = rig.sourceUrl.replace("s3cr", "wrong");

            assertThat(rig.command("check").expect(1))
                    .contains("refused the login", "GRANT UPDATE, DELETE, CREATE, ALTER, DROP ON `literatim`.*");
        }
    }

    @EachSqlTarget
    void itsDdlIsEnoughForAUserWhoMayRunNone(Flavor target) {
        try (Rig rig = Rig.into(target)) {
            rig.sql(
                    "CREATE TABLE t (id INT PRIMARY KEY, u INT UNIQUE, v TEXT, KEY (v(5))); CREATE TABLE log (n INT); INSERT INTO t VALUES (1, 2, '3'); INSERT INTO log VALUES (1)");
            Outcome script = rig.command("check", "--ddl", "--control-schema", "@DB@_control");
            script.expect(0);
            rig.inTarget(script.printed());
            String rights = "GRANT SELECT, INSERT, UPDATE, DELETE ON ";
            rig.inTarget(
                    target == Flavor.POSTGRES
                            ? "CREATE USER @DB@ PASSWORD 's3cr'; GRANT USAGE ON SCHEMA @DB@, @DB@_control TO @DB@;"
                                    + rights + "ALL TABLES IN SCHEMA @DB@, @DB@_control TO @DB@"
                            : "CREATE USER @DB@ IDENTIFIED BY 's3cr';" + rights + "*.* TO @DB@");
            rig.targetUrl = rig.named(rig.targetUrl.replaceFirst("//.*@", "//@DB@:s3cr@"));

            rig.catchUpAndCompare("--control-schema", "@DB@_control");

            assertThat(rig.command("check", "--control-schema", "@DB@_control").expect(0))
                    .doesNotContain("problem");
        }
    }
}
