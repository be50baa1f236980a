package dev.literatim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Server;
import dev.literatim.testbed.Sql;
import dev.literatim.testbed.TcpProxy;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The target is busy, set up oddly, or more than one server. */
class TargetSettingsIT {
    @EachSqlTarget
    @OnlyInFull("MYSQL84")
    void ddlLetsReadersPassWhileItWaitsForALongQuery(Flavor target) {
        try (Rig rig = Rig.into(target);
                Sql report = rig.target.connect();
                Sql reader = rig.target.connect()) {
            rig.fill(1);
            rig.catchUp();
            report.execute(rig.named("BEGIN; SELECT * FROM @DB@.t"));
            rig.sql("ALTER TABLE t ADD x INT; INSERT INTO t VALUES (2, '', 3)");
            AtomicInteger tries = new AtomicInteger();
            rig.proxyToTarget().intercept((request, link) -> {
                if (request.contains("ADD COLUMN")
                        && !request.contains("unfinished_ddl")
                        && tries.incrementAndGet() == 2) {
                    // This would never be answered if the first try still had its place in the queue.
                    reader.execute(rig.named("SELECT * FROM @DB@.t"));
                    report.execute("COMMIT");
                }
                return request;
            });
            assertThat(rig.catchUp()).contains("Waiting for a lock").containsOnlyOnce("WARN");
            assertThat(tries).hasValue(2);
            rig.assertEqual();
        }
    }

    @Test
    void aPostgresRolesSettingsChangeNothing() {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            rig.sql(
                    "CREATE TABLE log (a VARCHAR(9), d DATE, f DOUBLE); INSERT INTO log VALUES (NULL, '2020-01-02', 0.1), ('NULL', '2020-01-02', 0.1)");
            rig.inTarget("CREATE USER @DB@ PASSWORD 's3cr' IN ROLE copier");
            Stream.of(
                            "array_nulls = off",
                            "quote_all_identifiers = on",
                            "datestyle = 'SQL, DMY'",
                            "extra_float_digits = -9",
                            "search_path = public, pg_catalog",
                            "idle_session_timeout = 500",
                            "default_transaction_isolation = serializable",
                            "standard_conforming_strings = off")
                    .forEach(setting -> rig.inTarget("ALTER ROLE @DB@ SET " + setting));
            rig.targetUrl = rig.named(rig.targetUrl.replaceFirst("//.*@", "//@DB@:s3cr@"));
            rig.catchUp("--control-schema", "@DB@_control");
            rig.sql("DELETE FROM log WHERE a IS NULL");
            rig.catchUpAndCompare("--control-schema", "@DB@_control");

            rig.inTarget("ALTER ROLE @DB@ SET default_transaction_read_only = on");
            assertThat(rig.refusal("--control-schema", "@DB@_control")).contains("read-only");
        }
    }

    @Test
    void mySqlsSettingsHideNoWarningAndAFailoverIsRiddenOut() {
        try (Rig rig = Rig.into(Flavor.MYSQL84)) {
            rig.sql(
                    "CREATE TABLE t (id INT PRIMARY KEY, n INT); INSERT INTO t VALUES (1, 1); CREATE TABLE log (n INT)");
            rig.inTarget(
                    "CREATE USER @DB@ IDENTIFIED BY 's3cr'",
                    "GRANT SELECT, INSERT, UPDATE, DELETE, CREATE, ALTER, DROP, INDEX ON *.* TO @DB@");
            TcpProxy proxy = rig.proxyToTarget();
            rig.targetUrl = rig.named(rig.targetUrl.replaceFirst("//.*@", "//@DB@:s3cr@"));
            rig.target.with(
                    List.of(
                            "max_error_count=0",
                            "init_connect='SET sql_notes = 0, unique_checks = 0, completion_type = 2, max_join_size = 1, sql_select_limit = 0, autocommit = 0'"),
                    () -> {
                        rig.catchUp();
                        rig.inTarget("CREATE UNIQUE INDEX once ON @DB@.t (n)");
                        rig.sql("INSERT INTO t VALUES (2, 2), (3, 1), (4, 1), (5, 5)");
                        assertThat(rig.refusal()).contains("max_error_count");
                    });
            rig.inTarget("DROP INDEX once ON @DB@.t");

            rig.target.with(
                    List.of("read_only=1"), () -> assertThat(rig.refusal()).contains("read-only"));
            AtomicInteger stage = new AtomicInteger();
            proxy.intercept((request, link) -> {
                if (request.contains("INSERT INTO `" + rig.database) && stage.compareAndSet(0, 1)) {
                    rig.inTarget("SET GLOBAL read_only = 1");
                } else if (request.contains("SET NAMES") && stage.compareAndSet(1, 2)) {
                    rig.inTarget("SET GLOBAL read_only = 0");
                }
                return request;
            });
            rig.target.with(
                    List.of("read_only=0"), () -> assertThat(rig.catchUp()).contains("read-only"));
            rig.assertEqual();
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void aServerThatKeepsItsOwnTimestampDefaultsAddsNone() {
        try (Rig rig = Rig.into(Flavor.MARIADB)) {
            rig.sql(
                    "CREATE TABLE t (id INT PRIMARY KEY, made TIMESTAMP NOT NULL); INSERT INTO t VALUES (1, '2001-01-01')");
            // MariaDB before 10.10 may not let a session turn this on.
            rig.proxyToTarget()
                    .intercept((request, link) -> request.replace(
                            "explicit_defaults_for_timestamp = ON", "explicit_defaults_for_timestamp = 99"));
            rig.target.with(List.of("explicit_defaults_for_timestamp=0"), rig::catchUpAndCompare);
            assertThat(rig.copy("SHOW CREATE TABLE @DB@.t").get(0)).doesNotContainIgnoringCase("current_timestamp");
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void namesThatDifferOnlyInCaseAreNotMerged() {
        try (Server target = Servers.own(Flavor.MARIADB, Server.Role.TARGET, "--lower-case-table-names=1");
                Rig rig = new Rig(Servers.source(Flavor.MYSQL84), target)) {
            rig.sql("CREATE TABLE Item (id INT PRIMARY KEY); INSERT INTO Item VALUES (1)");
            rig.catchUp();
            rig.sql("CREATE TABLE item (id INT PRIMARY KEY); INSERT INTO item VALUES (2); INSERT INTO Item VALUES (3)");
            assertThat(rig.command("check").expect(1)).contains("lower_case_table_names");
            assertThat(rig.refusal()).contains("lower_case_table_names");
            rig.catchUp("--exclude", "@DB@.item");
            assertThat(rig.copy("SELECT id FROM @DB@.item")).containsExactly("1", "3");
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void anAddressThatLeadsToSeveralServersIsRefused() {
        try (Rig rig = Rig.into(Flavor.MYSQL84)) {
            rig.fill(1);
            AtomicInteger connections = new AtomicInteger();
            // Every other connection is answered as by a server with another id.
            rig.proxyToTarget()
                    .intercept(
                            (request, link) -> request.contains("@@server_id") && connections.incrementAndGet() % 2 == 0
                                    ? request.replace("@@server_id", "'another'  ")
                                    : request);
            assertThat(rig.command("check").expect(1)).contains("leads to several servers");
            assertThat(rig.refusal()).contains("leads to several servers");
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void aJobGoesOnWhenTheTargetFailsOverToAStateFromBeforeItsStart() {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            String[] options = {"--control-schema", "@DB@_control"};
            rig.sql("CREATE TABLE log (n INT); INSERT INTO log VALUES (1)");
            rig.catchUp(options);
            rig.inTarget("CREATE TABLE @DB@_control.older AS TABLE @DB@_control.literatim_pipelines");
            rig.sql("INSERT INTO log VALUES (2)");
            AtomicBoolean failedOver = new AtomicBoolean();
            rig.proxyToTarget().intercept((request, link) -> {
                if (request.contains("SET position") && !failedOver.getAndSet(true)) {
                    rig.inTarget(
                            "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE application_name LIKE 'literatim%'",
                            "DELETE FROM @DB@_control.literatim_pipelines; INSERT INTO @DB@_control.literatim_pipelines TABLE @DB@_control.older");
                }
                return request;
            });
            rig.catchUpAndCompare(options);
            assertThat(failedOver).isTrue();
        }
    }
}
