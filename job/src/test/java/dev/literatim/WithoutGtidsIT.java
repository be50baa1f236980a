package dev.literatim;

import static dev.literatim.SourceHistoryIT.insert;
import static dev.literatim.SourceHistoryIT.purge;
import static dev.literatim.SourceHistoryIT.refusesUntilCopiedAgain;
import static dev.literatim.SourceHistoryIT.reset;
import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Server;
import dev.literatim.testbed.Wait;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** MySQL as it comes, whose binlog is followed by file and offset. */
class WithoutGtidsIT {
    private static final String TABLES =
            "CREATE TABLE t (id INT PRIMARY KEY); CREATE TABLE log (n INT); INSERT INTO t VALUES (0); INSERT INTO log VALUES (0)";
    private static final List<String> MODES = List.of("OFF_PERMISSIVE", "ON_PERMISSIVE", "ON");

    private static Rig on(Server source) {
        return new Rig(source, Servers.target(Flavor.POSTGRES));
    }

    private static String position(Rig rig) {
        return rig.command("status", "--json").json(0).get("position").asText();
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL57", "MYSQL84"})
    void isFollowedAndVerifiedUnderWritesAndGoesOverToGtids(Flavor flavor) {
        try (Server source = Servers.withoutGtids(flavor);
                Rig rig = on(source)) {
            rig.sql(TABLES);
            assertThat(rig.command("check").expect(0))
                    .contains("by file and offset", "SET GLOBAL gtid_mode = OFF_PERMISSIVE;");
            rig.catchUp();
            rig.sql("XA START 'x'; INSERT INTO log VALUES (-1); XA END 'x'; XA PREPARE 'x'");
            rig.sql("INSERT INTO t VALUES (1); FLUSH BINARY LOGS");
            assertThat(rig.command("status").expect(0)).containsPattern("Lag +[\\d,]+ bytes");
            rig.catchUp();
            rig.sql("XA COMMIT 'x'");
            assertThat(position(rig)).matches("binlog\\.\\d+:\\d+");

            Job job = rig.start("--writers", "2");
            job.awaitEqual(rig);
            try (Writers writers = new Writers(
                    rig,
                    4,
                    Servers.SEED,
                    random -> "INSERT INTO log VALUES (1); REPLACE INTO t VALUES (" + random.nextInt(99) + ")")) {
                rig.command("verify").expect(0);
                source.execute("SET GLOBAL enforce_gtid_consistency = ON");
                for (String mode : MODES) {
                    long before = writers.commits();
                    job.await("more is written", () -> writers.commits() > before + 20);
                    source.execute("SET GLOBAL gtid_mode = " + mode);
                }
                rig.command("verify").expect(0);
            }
            job.awaitEqual(rig);
            assertThat(job.stop().said()).contains("has turned GTIDs on").doesNotContain("again");
            assertThat(position(rig)).isEqualTo(source.value("SELECT @@global.gtid_executed"));
            assertThat(rig.catchUp()).doesNotContain("again");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL57", "MYSQL84"})
    void aStreamHasEachChangeOnceWhenGtidsComeWhileItIsStopped(Flavor flavor) {
        try (Server source = Servers.withoutGtids(flavor);
                Rig rig = Rig.toJson(source)) {
            rig.sql(
                    TABLES
                            + "; CREATE TABLE c (id INT PRIMARY KEY, t INT, FOREIGN KEY (t) REFERENCES t (id) ON DELETE CASCADE); INSERT INTO c VALUES (1, 0)");
            rig.catchUp();
            source.execute("SET GLOBAL enforce_gtid_consistency = ON");
            MODES.forEach(mode -> rig.sql(
                    "INSERT INTO log VALUES (1); SET GLOBAL gtid_mode = " + mode + "; INSERT INTO log VALUES (2)"));
            rig.sql("FLUSH BINARY LOGS; DELETE FROM t");

            assertThat(rig.catchUp()).doesNotContain("again");
            assertThat(position(rig)).isEqualTo(source.value("SELECT @@global.gtid_executed"));
            assertThat(StrictConsumer.differences(rig)).isEmpty();
        }
    }

    @Test
    @Tag(Matrix.FULL)
    void aCopyThatWasCutOffStartsOverAfterAReset() {
        try (Server source = Servers.withoutGtids(Flavor.MYSQL57);
                Rig rig = on(source)) {
            rig.fill(3000);
            Job slow = rig.start("--max-copy-rate", "100");
            slow.awaitSaying("Copying 1 table");
            slow.stop();

            rig.sql(reset(source) + "; DELETE FROM t WHERE id = 1");
            rig.start("--on-purge", "recopy").awaitEqual(rig);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL57", "MYSQL84"})
    @OnlyInFull("MYSQL84")
    void recognisesAnotherLogUnderTheSameNames(Flavor flavor) {
        try (Server source = Servers.withoutGtids(flavor);
                Rig rig = on(source)) {
            rig.sql(reset(source) + "; " + TABLES);
            rig.catchUp();
            insert(rig, 1, 2);
            rig.catchUp();
            Wait.pause(Duration.ofSeconds(1));
            rig.sql(reset(source));
            insert(rig, 3, 40);
            refusesUntilCopiedAgain(rig, "no longer the one that this pipeline has read");

            rig.sql("INSERT INTO t VALUES (41); FLUSH BINARY LOGS");
            purge(source);
            refusesUntilCopiedAgain(rig, "has purged binlog");

            for (String after : List.of("", "; INSERT INTO log VALUES (7); FLUSH BINARY LOGS")) {
                rig.sql(reset(source));
                Job job = rig.start("--on-purge", "recopy");
                rig.sql("INSERT INTO log VALUES (5)");
                job.awaitEqual(rig);
                Wait.pause(Duration.ofSeconds(1));
                rig.sql(reset(source) + after + "; INSERT INTO log VALUES (6), (6)");
                job.awaitEqual(rig);
                job.stop();
            }

            try (Server other = Servers.withoutGtids(flavor)) {
                other.execute("CREATE DATABASE " + rig.database);
                rig.source = other;
                rig.sourceUrl = other.url(rig.database);
                rig.sql(TABLES);
                insert(rig, 1, 99);
                refusesUntilCopiedAgain(rig, "means nothing on another server");
            }
        }
    }
}
