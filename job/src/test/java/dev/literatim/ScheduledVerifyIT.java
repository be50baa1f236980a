package dev.literatim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Sql;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class ScheduledVerifyIT {
    @Test
    void findsRowsAndADefinitionThatChangedBehindTheBinlogAndTheRemediesClearThem() {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            rig.fill(2000);
            rig.sql("CREATE TABLE shirt (id INT PRIMARY KEY, size ENUM('s', 'm')); INSERT INTO shirt VALUES (1, 's');"
                    + "CREATE TABLE old (id INT PRIMARY KEY) ENGINE MyISAM");
            rig.catchUp();
            rig.inTarget("UPDATE @DB@.t SET v = 'private' WHERE id IN (5, 1999)", "DELETE FROM @DB@.t WHERE id = 7");
            rig.sql("SET sql_log_bin = 0; ALTER TABLE shirt MODIFY size ENUM('s', 'm', 's3cr')");

            Served run = Served.by(rig.start("--serve", "0", "--verify-every", "1d"));
            run.awaitUnhealthy(
                    ".t differs: 1 missing row, 2 changed rows (in v)",
                    "verify --repair",
                    ".shirt differs: size has other labels",
                    rig.named("recopy @DB@.shirt"));
            assertThat(Stream.of("differing_tables", "skipped_tables").map(run::metric))
                    .containsExactly("2.0", "1.0");
            assertThat(rig.command("status").expect(0))
                    .contains("2,000 rows in 3 tables: 2 differ, with 1 not compared in full", "size has other labels");

            assertThat(run.status().toString()).doesNotContain("private", "1999-");

            rig.command("verify", "--repair").expect(0);
            assertThat(rig.command("status", "--json")
                            .json(0)
                            .at("/last_verification/mismatches")
                            .findValuesAsText("table"))
                    .containsExactly(rig.named("@DB@.shirt"));
            rig.command("recopy", "shirt").expect(0);
            run.awaitHealthy();
        }
    }

    @ParameterizedTest
    @CsvSource({"MYSQL84, POSTGRES", "MARIADB, MYSQL84"})
    @Tag(Matrix.FULL)
    void writesAndLoggedDdlRaiseNoAlarm(Flavor source, Flavor target) {
        try (Rig rig = Rig.of(source, target)) {
            rig.fill(3000);
            Job job = rig.start("--verify-every", "1s");
            job.awaitEqual(rig);
            AtomicInteger step = new AtomicInteger();
            for (int round = 0; round < 5; round++) {
                long before = verifications(job);
                int last = step.get() + 10;
                job.await("it has verified again", () -> {
                    rig.sql("UPDATE t SET v = UUID() WHERE RAND() < 0.02");
                    // Under DDL without a pause, the job might never stand where the source does.
                    if (step.get() < last) {
                        rig.sql(
                                "ALTER TABLE t MODIFY v VARCHAR(%d); DROP TABLE IF EXISTS n%d; CREATE TABLE n%d (id INT PRIMARY KEY)"
                                        .formatted(201 + step.get(), step.get(), step.incrementAndGet()));
                    }
                    return verifications(job) > before;
                });
            }
            assertThat(job.stop().expect(0)).doesNotContain("differ", "did not end");
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void besideAJobItRestsBetweenPartsWithoutHoldingUpDdl() {
        try (Rig rig = Rig.into(Flavor.POSTGRES)) {
            rig.fill(3000);
            rig.sql("ANALYZE TABLE t");
            Job job = rig.start();
            job.awaitEqual(rig);
            Served status = Served.by(rig.startStatus("--serve", "0", "--verify-every", "1d", "--verify-rate", "10"));
            status.job()
                    .await(
                            "a part has been compared",
                            () -> status.status().at("/verifying/rows").asLong() > 0);
            rig.sql("SET lock_wait_timeout = 60; ALTER TABLE t ADD w INT");
            job.awaitEqual(rig);
            assertThat(status.status().at("/verifying/rows").asLong()).isBetween(1L, 2999L);
            status.job().stop().expect(0);

            Served other =
                    Served.by(rig.startStatus("--serve", "0", "--verify-every", "1d", "--exclude-columns", "t.v"));
            other.awaitUnhealthy("verify: The last verification did not end", "ran with other options");
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void forAStreamItComparesTheDefinitions() {
        try (Rig rig = Rig.toJson(Flavor.MARIADB)) {
            rig.sql(
                    "CREATE TABLE t (id INT PRIMARY KEY, n INT); CREATE TABLE gone (id INT); CREATE SEQUENCE s; CREATE VIEW v AS SELECT 1");
            Served run = Served.by(rig.start("--serve", "0", "--verify-every", "1s"));
            run.job().awaitSaying("Verified the definitions of 2 tables: equal.");
            rig.sql(
                    "SET sql_log_bin = 0; ALTER TABLE t MODIFY n INT UNSIGNED; DROP TABLE gone; CREATE TABLE new (id INT)");
            run.awaitUnhealthy(
                    "n is int unsigned in the source, and int in the pipeline",
                    "the source no longer has it",
                    "the pipeline does not have it");
            Stream.of("t", "gone", "new")
                    .forEach(table -> rig.command("recopy", table).expect(0));
            run.awaitHealthy();
        }
    }

    @ParameterizedTest
    @EnumSource(
            value = Flavor.class,
            names = {"MYSQL84", "MARIADB"})
    @Tag(Matrix.FULL)
    void definitionsThatRandomDdlHasLeftAreTheSources(Flavor flavor) {
        RandomDdl ddl = new RandomDdl(new Random(Servers.SEED), flavor);
        try (Rig rig = Rig.toJson(flavor);
                Sql server = RandomDdlIT.session(rig)) {
            Job job = rig.start("--verify-every", "1s");

            for (int round = 0; round < 5; round++) {
                for (int taken = 0; taken < 30; ) {
                    taken += RandomDdlIT.accepts(server, ddl.statement()) ? 1 : 0;
                }
                long before = verifications(job);
                job.await("it has verified since", () -> verifications(job) > before + 1);
            }
            assertThat(job.stop().expect(0)).doesNotContain(" differs", "not compared", "did not end");
        }
    }

    private static long verifications(Job job) {
        return job.said().lines().filter(line -> line.contains("Verified ")).count();
    }
}
