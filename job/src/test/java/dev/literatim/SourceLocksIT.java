package dev.literatim;

import static org.assertj.core.api.Assertions.assertThat;

import dev.literatim.testbed.Flavor;
import dev.literatim.testbed.Sql;
import dev.literatim.testbed.TcpProxy;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A copy keeps no lock that the source's DDL, and with it the application, would queue behind. */
class SourceLocksIT {
    /** LOCK TABLES … WRITE waits for the same locks as DDL, and is not logged. */
    private static void assertUnlocked(Rig rig, String table) {
        rig.sql("SET lock_wait_timeout = 20; LOCK TABLES " + table + " WRITE; UNLOCK TABLES");
    }

    private static boolean hasBeenRead(Rig rig, String table) {
        return rig.copy("SELECT COUNT(*) > 0 FROM @DB@." + table).equals(List.of("t"));
    }

    @EachSource
    void aThrottledChunkWaitsWithoutItsLock(Flavor source) {
        try (Rig rig = Rig.of(source, Flavor.POSTGRES)) {
            rig.fill(900);
            Gate secondPage = new Gate(rig.proxyToSource(), "`id` > .* LIMIT 1$");
            Job job = rig.start("--max-copy-rate", "2");
            job.await("a second page is asked for", secondPage::reached);
            secondPage.open();

            assertUnlocked(rig, "t");
            assertThat(hasBeenRead(rig, "t")).isFalse();
            job.stop().expect(0);
            rig.catchUpAndCompare("--max-copy-rate", "1000");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL57", "MYSQL80", "MYSQL84"})
    void anExactCopyKeepsItsSnapshotButNotItsLocks(Flavor source) {
        try (Rig rig = Rig.of(source, Flavor.POSTGRES)) {
            rig.sql("""
                    CREATE TABLE p (id INT PRIMARY KEY); INSERT INTO p SELECT n FROM %s;
                    CREATE TABLE c (id INT PRIMARY KEY, p INT, FOREIGN KEY (p) REFERENCES p (id) ON DELETE CASCADE);
                    CREATE TABLE g (id INT PRIMARY KEY, c INT, n INT, FOREIGN KEY (c) REFERENCES c (id) ON DELETE CASCADE);
                    INSERT INTO c SELECT id, id FROM p; INSERT INTO g SELECT id, id, 0 FROM p""".formatted(Sql.numbers(300)));
            TcpProxy proxy = rig.proxyToSource();
            Gate inChunks = new Gate(proxy, "`c` .*LIMIT 50$");
            Job job = rig.start("--max-copy-rate", "400", "--parallelism", "2");
            job.await("c is being read", inChunks::reached);
            // Its 299 rows will be six pages, and the seventh is the first of g.
            Gate betweenPages = new Gate(proxy, "(?<!TO )SAVEPOINT", 7);
            rig.sql("DELETE FROM p WHERE id = 1");
            job.awaitSaying("cannot be replayed");
            inChunks.open();
            job.await("c has been read, and a page of g", betweenPages::reached);

            assertUnlocked(rig, "c");
            assertUnlocked(rig, "g");
            rig.sql("DELETE FROM p WHERE id = 290; UPDATE g SET id = id + 1000 WHERE id IN (2, 280)");
            betweenPages.open();
            job.awaitEqual(rig);
            assertThat(job.stop().expect(0)).doesNotContain("it changed during its copy");
        }
    }

    @EachSource
    void aCopyAddsNothingToTheSourcesBinlog(Flavor source) {
        try (Rig rig = Rig.of(source, Flavor.POSTGRES)) {
            rig.fill(100);
            rig.sql("CREATE TABLE keyless (n INT); INSERT INTO keyless VALUES (1)");
            String position = "SELECT @@global." + (source == Flavor.MARIADB ? "gtid_binlog_pos" : "gtid_executed");
            String before = rig.source.value(position);

            rig.catchUpAndCompare("--max-copy-rate", "400");

            assertThat(rig.source.value(position)).isEqualTo(before);
        }
    }
}
